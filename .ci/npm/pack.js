#!/usr/bin/env node
// @ts-check
// Packs the npm tarballs: one for each platform, and `@OWNER/burgee`, which has them as optional dependencies.
// usage: pack.js OUT BINARIES    BINARIES has a folder burgee-TARGET for each target, as the archives unpack.
"use strict";
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const PLATFORMS = {
  "aarch64-apple-darwin": ["darwin", "arm64"],
  "x86_64-apple-darwin": ["darwin", "x64"],
  "aarch64-unknown-linux-musl": ["linux", "arm64"],
  "x86_64-unknown-linux-musl": ["linux", "x64"],
};

const root = path.join(__dirname, "../..");
const [out, binaries] = process.argv.slice(2).map((folder) => path.resolve(folder));
if (!out || !binaries) throw new Error("usage: pack.js OUT BINARIES");

const manifest = fs.readFileSync(path.join(root, "Cargo.toml"), "utf8");
/** @param {string} key */
function field(key) {
  const value = new RegExp(`^${key} = (.+)$`, "m").exec(manifest)?.[1];
  if (!value) throw new Error(`Cargo.toml has no ${key}`);
  return JSON.parse(value);
}
const version = field("version");
// Under the repository owner's scope: the bare name is another project's.
const main = `@${new URL(field("repository")).pathname.split("/")[1]?.toLowerCase()}/burgee`;
const shared = { version, license: field("license"), repository: { type: "git", url: `git+${field("repository")}.git` } };

/**
 * @param {object} fields those of its package.json
 * @param {Record<string, string>} files where each of its files comes from
 */
function pack(fields, files) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "burgee-npm"));
  try {
    fs.mkdirSync(path.join(folder, "bin"));
    for (const [name, source] of Object.entries({ ...files, LICENSE: path.join(root, "LICENSE") })) {
      fs.copyFileSync(source, path.join(folder, name));
      fs.chmodSync(path.join(folder, name), name.startsWith("bin/") ? 0o755 : 0o644);
    }
    fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify({ ...fields, ...shared }, null, 2) + "\n");
    execFileSync("npm", ["pack", "--silent", "--pack-destination", out], { cwd: folder, stdio: "inherit" });
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

fs.mkdirSync(out, { recursive: true });
/** @type {Record<string, string>} */
const optionalDependencies = {};
for (const [target, [system, cpu]] of Object.entries(PLATFORMS)) {
  const name = `${main}-${system}-${cpu}`;
  const programs = ["burgee", "burgee-net", "burgee-tray"].map((file) => [`bin/${file}`, path.join(binaries, `burgee-${target}`, file)]);
  // The Linux programs are static, so `libc` is left out.
  const description = `burgee's programs for ${system} on ${cpu}; install ${main}`;
  pack({ name, description, os: [system], cpu: [cpu], preferUnplugged: true }, Object.fromEntries(programs));
  optionalDependencies[name] = version;
}
pack(
  {
    name: main,
    description: field("description"),
    keywords: field("keywords"),
    bin: { burgee: "bin/burgee.js" },
    engines: { node: ">=18" },
    optionalDependencies,
  },
  { "bin/burgee.js": path.join(__dirname, "burgee.js"), "README.md": path.join(root, "README.md") },
);
