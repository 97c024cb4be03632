// install.sh against stand-ins for Apple's tools: this checks its decisions, not Xcode's.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse } from "yaml";
import { FEED, Home } from "./home.js";

const source = (name) => readFileSync(new URL(`../macos/${name}`, import.meta.url), "utf8");
const { Burgee, BurgeeExtension } = parse(source("project.yml")).targets;
const readable =
  BurgeeExtension.entitlements.properties[
    "com.apple.security.temporary-exception.files.home-relative-path.read-only"
  ];
const APP = "Applications/Burgee.app";

function install(t, args, tools = {}) {
  const home = new Home();
  t.after(() => home.remove());
  const scripts = {
    uname: "echo Darwin",
    sw_vers: "echo 14.5",
    xcodegen: "",
    xcodebuild: '[ "$1" = -version ] || mkdir -p build/Build/Products/Release/Burgee.app/new',
    codesign: `echo ${readable}`,
    ditto: 'cp -R "$1" "$2"',
    ps: "",
    pluginkit: "",
    open: "",
    ...tools,
  };
  home.write("calls", "");
  home.write(`${APP}/old`, "");
  for (const [name, body] of Object.entries(scripts)) {
    if (body !== null)
      home.write(`bin/${name}`, `#!/bin/sh\necho "${name} $*" >> "$HOME/calls"\n${body}\n`, 0o755);
  }
  const env = { ...home.env, PATH: `${home.path}/bin:${home.env.PATH}` };
  const script = home.write("macos/install.sh", source("install.sh"), 0o755);
  const { status, stderr } = spawnSync(script, args, { env, encoding: "utf8" });
  const has = (name) => existsSync(join(home.path, name));
  return { status, stderr, has, calls: readFileSync(join(home.path, "calls"), "utf8") };
}

test("the project grants the feed's folder alone, and claims the model's URL scheme", () => {
  assert.deepEqual(readable, [`/${FEED.replace("feed.json", "")}`]);
  const [scheme] = Burgee.info.properties.CFBundleURLTypes[0].CFBundleURLSchemes;
  assert.ok(source("Model/Click.swift").includes(`scheme = "${scheme}"`));
});

test("an ad hoc build replaces the old app and leaves one copy", (t) => {
  const { status, has, calls } = install(t, []);
  assert.equal(status, 0);
  assert.deepEqual([`${APP}/new`, `${APP}/old`, "macos/build/Build/Products/Release/Burgee.app"].map(has), [
    true,
    false,
    false,
  ]);
  assert.match(calls, /^open .*Burgee.app --args --open-at-login$/m);
  assert.doesNotMatch(calls, /DEVELOPMENT_TEAM/);
});

test("a team signs the build", (t) => {
  const { status, calls } = install(t, ["--team", "ABCDE12345"]);
  assert.equal(status, 0);
  assert.match(calls, /^xcodebuild .*-allowProvisioningUpdates .*DEVELOPMENT_TEAM=ABCDE12345 /m);
});

test("--uninstall removes the app without Xcode", (t) => {
  const { status, has } = install(t, ["--uninstall"], { xcodebuild: null, xcodegen: null });
  assert.deepEqual([status, has(APP)], [0, false]);
});

test("a failure names its cause and keeps the installed app", (t) => {
  for (const [args, tools, message] of [
    [["--team"], {}, /usage:/],
    [["--team", "me"], {}, /'me' is not a team id/],
    [[], { uname: "echo Linux" }, /needs macOS 14/],
    [[], { sw_vers: "echo 13.6.1" }, /this is 13.6.1/],
    [[], { xcodebuild: "exit 1" }, /xcode-select/],
    [[], { xcodegen: null }, /brew install xcodegen/],
    [[], { xcodebuild: '[ "$1" = -version ] || { echo no build >&2; exit 65; }' }, /no build/],
    [[], { codesign: "" }, /not entitled/],
  ]) {
    const { status, stderr, has } = install(t, args, tools);
    assert.match(stderr, message);
    assert.ok(status > 0 && has(`${APP}/old`), String(message));
  }
});
