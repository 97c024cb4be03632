// @ts-check
// Serves a folder of tarballs as an npm registry on loopback, and prints its address.
// usage: node registry.js FOLDER
"use strict";
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");

const folder = process.argv[2] ?? ".";
/** @type {Map<string, string | Buffer>} */
const pages = new Map();

const server = http.createServer((request, response) => {
  const page = pages.get(decodeURIComponent(request.url ?? ""));
  response.writeHead(page ? 200 : 404).end(page);
});
server.listen(0, "127.0.0.1", () => {
  const address = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  for (const file of fs.readdirSync(folder)) {
    const tarball = path.join(folder, file);
    const fields = JSON.parse(execFileSync("tar", ["-xzOf", tarball, "package/package.json"], { encoding: "utf8" }));
    const versions = { [fields.version]: { ...fields, dist: { tarball: `${address}/${file}` } } };
    pages.set(`/${fields.name}`, JSON.stringify({ name: fields.name, "dist-tags": { latest: fields.version }, versions }));
    pages.set(`/${file}`, fs.readFileSync(tarball));
  }
  console.log(address);
});
