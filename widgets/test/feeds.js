// The feeds that write-feeds.js left in BURGEE_FEEDS.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

const folder = process.env.BURGEE_FEEDS;
if (!folder) throw new Error("set BURGEE_FEEDS to a folder filled by test/write-feeds.js");

export const feedNames = readdirSync(folder).map((file) => basename(file, ".json"));
export const loadFeed = (name) => JSON.parse(readFileSync(join(folder, `${name}.json`), "utf8"));
