#!/usr/bin/env node
// @ts-check
// Runs the native program from this platform's package. Hooks never come through here: `burgee install`
// copies that program to a lasting place and names the copy.
"use strict";
const { spawn } = require("node:child_process");

const platform = `${process.platform}-${process.arch}`;
const programs = `${require("../package.json").name}-${platform}`;

/** @param {string} message */
function fail(message) {
  console.error(`burgee: ${message}`);
  process.exit(1);
}

function locate() {
  try {
    return require.resolve(`${programs}/bin/burgee`);
  } catch {
    return fail(
      /^(darwin|linux)-(arm64|x64)$/.test(platform)
        ? `the package ${programs} is missing; install again, without --omit=optional`
        : `there is no build for ${platform}; it runs on macOS and Linux, on x64 and arm64`,
    );
  }
}

const child = spawn(String(locate()), process.argv.slice(2), { stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => fail(`cannot start: ${error.message}`));
child.on("exit", (code, signal) => {
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
  process.exitCode = code ?? 1;
});
