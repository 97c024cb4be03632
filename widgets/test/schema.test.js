import Ajv from "ajv/dist/2020.js";
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { feedNames, loadFeed } from "./feeds.js";

const schema = JSON.parse(readFileSync(new URL("../feed.schema.json", import.meta.url), "utf8"));
const validate = new Ajv({ allErrors: true, strict: true }).compile(schema);

for (const name of feedNames) {
  test(`the ${name} feed meets the schema`, () => {
    const feed = loadFeed(name);
    assert.ok(validate(feed), JSON.stringify(validate.errors));
    assert.equal(feed.sessions.length + feed.more, feed.counts.total);
    assert.equal(feed.stale_at, feed.counts.total ? feed.generated_at + 900 : null);
  });
}

test("the schema refuses what would break a reader", () => {
  for (const damage of [
    (feed) => (feed.generated_at += 0.5),
    (feed) => (feed.sessions[0].id = "--help"),
    (feed) => (feed.sessions[0].ref = "claude/a; b"),
    (feed) => (feed.sessions = Array(21).fill(feed.sessions[0])),
    (feed) => (feed.colors.permission.dark = "amber"),
    (feed) => delete feed.counts,
  ]) {
    const feed = loadFeed("typical");
    damage(feed);
    assert.equal(validate(feed), false, String(damage));
  }
});
