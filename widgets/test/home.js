// A throwaway home. Everything that the tests start runs in one, with nothing else in its environment.
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export const FEED = ".local/state/burgee/widget/feed.json";
export const CARD = ".local/state/burgee/widget/card.html";
export const BIN_PATH = ".local/state/burgee/bin-path";

export class Home {
  path = mkdtempSync(join(tmpdir(), "burgee home "));
  env = { HOME: this.path, PATH: "/usr/bin:/bin", BURGEE_AUTOSTART: "0" };

  write(name, text, mode = 0o644) {
    const file = join(this.path, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { mode });
    return file;
  }

  exec(program, args, input = "") {
    return execFileSync(program, args, { env: this.env, cwd: this.path, input, encoding: "utf8" });
  }

  /** As Übersicht runs a script: on bash's standard input, and a failure if standard error speaks first. */
  shell(script) {
    const bash = spawn("bash", { env: this.env, cwd: this.path });
    const result = { text: "", failed: undefined };
    for (const stream of [bash.stdout, bash.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        result.failed ??= stream === bash.stderr;
        result.text += text;
      });
    }
    bash.stdin.end(`${script}\n`);
    return new Promise((resolve, reject) => bash.on("error", reject).on("close", () => resolve(result)));
  }

  remove() {
    rmSync(this.path, { recursive: true, force: true });
  }
}
