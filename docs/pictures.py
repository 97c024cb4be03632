#!/usr/bin/env python3
"""Draws the pictures in docs/images from burgee's real output on sample data.

usage: docs/pictures.py path/to/burgee    (needs chromium, tmux, fzf, git, and the Inter and DejaVu fonts)
"""

import contextlib
import html
import json
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

IMAGES = Path(__file__).resolve().parent / "images"
ANSI = ["#1b1d23", "#d75f5f", "#5faf5f", "#d7af5f", "#5f87d7", "#af87d7", "#5fafaf", "#d0d0d0"]

STYLE = """
* { box-sizing: border-box; margin: 0 }
body { display: flex; height: 100vh; font: 13px Inter, sans-serif }
.dark { --ink: #e5e7eb; --paper: #1b1d23; --menu: #2a2c33; --rule: #ffffff1f; --desk: #39415a }
.light { --ink: #1f2937; --paper: #fafafa; --menu: #f4f4f6; --rule: #0000001a; --desk: #c5d0e6 }
section { flex: 1; color: var(--ink); min-width: 0 }
.terminal { background: var(--paper); padding: 18px 22px }
.stack { flex: 1; display: flex; flex-direction: column }
.line { font: 13.5px/22px "DejaVu Sans Mono"; white-space: pre; height: 22px }
.line span, .line svg { display: inline-block; height: 22px; vertical-align: top }
h2 { font-size: 11px; font-weight: 500; opacity: .55; margin: 14px 0 4px }
h2:first-child { margin-top: 0 }
.desk { background: var(--desk) }
.bar { background: var(--menu); height: 28px; padding: 3px 22px }
.bar span { background: var(--rule); padding: 3px 9px; border-radius: 5px; white-space: pre;
  display: inline-block }
.menu { background: var(--menu); border-radius: 9px; padding: 5px; width: max-content; margin: 5px 22px;
  box-shadow: 0 0 0 .5px #0005, 0 8px 24px #0004; color: var(--ink) }
.item { display: flex; align-items: center; gap: 7px; padding: 3px 9px;
  white-space: pre; position: relative; border-radius: 5px }
.item > svg { width: 15px; height: 15px; flex: none }
.item > i { margin-left: auto; padding-left: 16px; font-style: normal }
.item.small { font-size: 11px; padding-block: 1px 3px }
.item.open { background: #2f6fed; color: white }
.item .menu { position: absolute; z-index: 1; left: 100%; top: -5px; margin: 0 4px }
hr { border: 0; border-top: 1px solid var(--rule); margin: 5px 9px }
"""

# Stand-ins for SF Symbols, which only Apple's systems have, and for a Nerd Font's glyphs.
RING = '<circle cx="8" cy="8" r="6"/>'
SYMBOLS = {
    "hand.raised.fill": '<path d="M8 2l6 6-6 6-6-6z" fill="currentColor"/>',
    "questionmark.circle.fill": RING + '<path d="M6.2 6.6a1.8 1.8 0 1 1 1.8 1.9M8 10.9v.1"/>',
    "circle.dotted": '<circle cx="8" cy="8" r="6" stroke-dasharray=".1 3.04" stroke-width="1.7"/>',
    "checkmark.circle.fill": RING + '<path d="M5.3 8.2l2 2 3.5-4.2"/>',
    "moon.zzz": '<path d="M13.5 9.5A6 6 0 1 1 6.5 2.5a5.2 5.2 0 0 0 7 7z"/>',
    "arrow.up.forward.app": '<rect x="2.5" y="2.5" width="11" height="11" rx="2.5"/>'
    '<path d="M6 10l4-4M7 6h3v3"/>',
    "ellipsis.circle": RING + '<path d="M5.3 8h.1M8 8h.1M10.6 8h.1"/>',
    "plus": '<path d="M8 3v10M3 8h10"/>',
    "clock.arrow.circlepath": RING + '<path d="M8 5v3l2 1.5"/>',
    "gearshape": '<circle cx="8" cy="8" r="4"/>'
    '<circle cx="8" cy="8" r="5.5" stroke-dasharray=".1 4.22" stroke-width="2"/>',
}
OTHER_SYMBOL = '<rect x="3.5" y="3.5" width="9" height="9" rx="2.5" opacity=".45"/>'
NERD_GLYPHS = {
    "\ue0b0": '<path d="M0 0l8 11-8 11z" fill="currentColor" stroke="none"/>',
    "\ue0b1": '<path d="M0 0l7.5 11-7.5 11"/>',
    "\ue0a0": '<path d="M2 4v14m0-4c0-3 4.5-2 4.5-8"/>',
    "\uf0ae": '<path d="M0 7h8M0 11h8M0 15h8"/>',
}


@dataclass
class Studio:
    """Runs every program in a throwaway home."""

    binary: Path
    home: Path

    def run(self, *words: str | Path, **variables: str) -> str:
        environment = {
            "HOME": str(self.home),
            "PATH": "/usr/bin:/bin:/opt/homebrew/bin",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
        }
        return subprocess.run(
            words, env=environment | variables, cwd=self.home, check=True, capture_output=True, text=True
        ).stdout

    def render(self, name: str, *options: str, columns: int = 132) -> str:
        command = ("render", name, "--sample", "typical", *options)
        return self.run(self.binary, *command, COLUMNS=str(columns), CLICOLOR_FORCE="1").rstrip("\n")

    def draw(self, name: str, width: int, height: int, body: str) -> None:
        page = self.home / "page.html"
        page.write_text(
            f"<!doctype html><meta charset=utf-8><style>{STYLE}</style><body style=height:{height}px>{body}"
        )
        options = ["--headless", "--hide-scrollbars", "--force-device-scale-factor=2"]
        options += ["--no-sandbox"] * (os.geteuid() == 0)
        self.run(
            "chromium",
            *options,
            f"--window-size={width},{height}",
            f"--screenshot={IMAGES / name}.png",
            page.as_uri(),
        )


def svg(shapes: str, width: int, height: int) -> str:
    return (
        f'<svg viewBox="0 0 {width} {height}" width="1ch" preserveAspectRatio="none" fill="none"'
        f' stroke="currentColor" stroke-width="1.3" stroke-linecap="round" stroke-linejoin="round">'
        f"{shapes}</svg>"
    )


def palette(index: int) -> str:
    if index < 16:
        return ANSI[index % 8]
    cube = [(index - 16) // step % 6 for step in (36, 6, 1)]
    parts = [level and level * 40 + 55 for level in cube] if index < 232 else [(index - 232) * 10 + 8] * 3
    return "rgb({} {} {})".format(*parts)


def restyle(style: dict[str, str], sequence: str) -> None:
    codes = iter(int(code or 0) for code in sequence.split(";"))
    for code in codes:
        key = "color" if code < 40 else "background"
        if code == 0:
            style.clear()
        elif code == 1:
            style["font-weight"] = "bold"
        elif 90 <= code < 98:
            style["color"] = palette(code % 10)
        elif code in (38, 48):
            exact = next(codes) == 2
            style[key] = f"rgb({next(codes)} {next(codes)} {next(codes)})" if exact else palette(next(codes))
        elif code in (39, 49):
            style.pop(key, None)
        elif 30 <= code < 48:
            style[key] = palette(code % 10)


def terminal(output: str) -> str:
    style: dict[str, str] = {}
    lines = []
    for line in output.split("\n"):
        spans = ""
        for index, part in enumerate(re.split(r"\x1b\[([\d;]*)m", line)):
            if index % 2:
                restyle(style, part)
                continue
            text = "".join(svg(NERD_GLYPHS[c], 8, 22) if c in NERD_GLYPHS else html.escape(c) for c in part)
            spans += f'<span style="{";".join(map(":".join, style.items()))}">{text}</span>'
        lines.append(f"<div class=line>{spans}</div>")
    return "".join(lines)


def panel(scheme: str, parts: dict[str, str]) -> str:
    body = "".join(f"<h2>{caption}</h2>{terminal(output)}" for caption, output in parts.items())
    return f'<section class="terminal {scheme}" style="flex-basis:auto">{body}</section>'


@dataclass
class Item:
    title: str
    parameters: dict[str, str]
    children: list["Item"] = field(default_factory=list)


def read_menu(output: str) -> list[Item]:
    levels: list[list[Item]] = [[]]
    for line in output.replace("\u200b", "").split("\n"):
        depth = (len(line) - 3) // 2 if set(line) == {"-"} else (len(line) - len(line.lstrip("-"))) // 2
        title, _, parameters = line[depth * 2 :].partition(" | ")
        item = Item(title, dict(pair.split("=", 1) for pair in shlex.split(parameters)))
        levels[depth].append(item)
        levels[depth + 1 :] = [item.children]
    return levels[0]


def color(item: Item, scheme: str) -> str:
    return item.parameters.get("color", "").split(",")[0 if scheme == "light" else -1]


def menu(items: list[Item], scheme: str, opened: str | None) -> str:
    rows = ""
    for item in items:
        given = item.parameters
        is_open = bool(opened and item.title.startswith(opened))
        classes = f"item {'small' * (given.get('size') == '11')} {'open' * is_open}"
        font = "font-family:'DejaVu Sans Mono'" if given.get("font") == "Menlo" else ""
        icon = svg(SYMBOLS.get(given["sfimage"], OTHER_SYMBOL), 16, 16) if "sfimage" in given else ""
        more = "<i>&rsaquo;</i>" * bool(item.children) + (
            menu(item.children, scheme, None) if is_open else ""
        )
        content = icon + html.escape(item.title) + more
        row = f'<div class="{classes}" style="color:{color(item, scheme)};{font}">{content}</div>'
        rows += "<hr>" if item.title == "---" else row
    return f"<div class=menu>{rows}</div>"


def desktop(output: str, scheme: str, opened: str | None, share: int) -> str:
    title, _, *items = read_menu(output)
    bar = f'<div class=bar><span style="color:{color(title, scheme)}">{html.escape(title.title)}</span></div>'
    return f'<section class="desk {scheme}" style="flex:{share}">{bar}{menu(items, scheme, opened)}</section>'


def tmux_bar(studio: Studio, style: str) -> str:
    """The last line that a real client shows, attached inside a second server."""

    def tmux(socket: str, *words: str) -> str:
        return studio.run("tmux", "-u", "-f", "/dev/null", "-S", studio.home / socket, *words)

    try:
        tmux("inner", "new", "-d", "-s", "work", "-n", "api", "cat")
        tmux("inner", "new-window", "-n", "shop", "cat", ";", "new-window", "-n", "notes", "cat")
        tmux("inner", "set", "-w", "-t", ":api", "@burgee_window", studio.render("tmux-window"))
        window = "#I:#W#F#{@burgee_window}"
        options = {"@burgee": studio.render("tmux"), "status-right": "#{@burgee} ", "status-style": style}
        for name, value in (
            options | {"window-status-format": window, "window-status-current-format": window}
        ).items():
            tmux("inner", "set", "-g", name, value)
        tmux(
            "outer", "new", "-d", "-x", "130", "-y", "4", "TERM=xterm-256color TMUX= tmux -u -S inner attach"
        )
        for _ in range(100):
            if "notes" in (screen := tmux("outer", "capture-pane", "-peN")):
                return screen.rstrip("\n").split("\n")[-1] + "\x1b[0m"
            time.sleep(0.1)
        raise SystemExit("tmux drew no status bar")
    finally:
        for socket in filter(lambda name: (studio.home / name).exists(), ["outer", "inner"]):
            tmux(socket, "kill-server")
            (studio.home / socket).unlink(missing_ok=True)


def stats(studio: Studio) -> str:
    """`burgee stats` on a made-up week."""
    day, chance = 86_400_000, random.Random(4)
    today = int(time.time()) * 1000 // day * day

    def store(name: str, data: object) -> None:
        path = studio.home / ".local/state/burgee" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"version": 1, "data": data}))

    for start in range(today - 4 * day, today + 1, day):
        projects: dict[str, Counter[str]] = {}
        strips = {}
        for label in ("api", "shop/coupons", "shop/checkout", "blog", "docs"):
            totals = projects.setdefault(label.split("/")[0], Counter())
            at, spans = start + chance.randint(540, 780) * 60_000, []
            for _ in range(chance.randint(2, 8)):
                for state, figure, most in (("working", "working", 25), ("permission", "waiting", 9)):
                    length = chance.randint(1, most) * 60_000
                    spans.append((at, at := at + length, state))
                    totals[figure] += length
                totals.update(turns=1, cost_usd=chance.randint(0, 2))
                at += chance.randint(0, 40) * 60_000
            strips[label] = {"label": label, "spans": spans}
        name = time.strftime("journal/%F.json", time.gmtime(start / 1000)) if start < today else "today.json"
        store(name, {"starts_at": start, "ends_at": start + day, "projects": projects})
        store("timeline.json", {"strips": strips})
    return studio.run(studio.binary, "stats", COLUMNS="120", CLICOLOR_FORCE="1").rstrip("\n")


def stage_sessions(studio: Studio) -> subprocess.Popen[bytes]:
    """Sends made-up sessions through the real hook. Returns the one that waits for an answer."""

    def hook(folder: str, event: str, **fields: object) -> subprocess.Popen[bytes]:
        session = uuid.uuid5(uuid.NAMESPACE_URL, folder)
        payload = {"session_id": str(session), "cwd": str(studio.home / folder), "hook_event_name": event}
        command = [str(studio.binary), "hook", "codex" if folder == "docs" else "claude"]
        environment = {"HOME": str(studio.home), "PATH": "/usr/bin:/bin"}
        process = subprocess.Popen(command, env=environment, cwd=studio.home, stdin=subprocess.PIPE)
        assert process.stdin
        with process.stdin:
            process.stdin.write(json.dumps(payload | fields).encode())
        return process

    studio.run("git", "init", "-b", "main", "shop")
    git = ("git", "-C", "shop", "-c", "user.name=Dev", "-c", "user.email=dev@example.com")
    studio.run(*git, "commit", "--allow-empty", "-m", "Start")
    for name in ("coupons", "refunds", "tax"):
        studio.run(*git, "worktree", "add", f"../{name}")
    for key, value in {"answers.enabled": "true", "alerts.desktop": "false", "alerts.sound": "false"}.items():
        studio.run(studio.binary, "config", "set", key, value)
    titles = {"docs": "Rewrite the install guide", "coupons": "Add coupon codes", "tax": "Add Norwegian VAT"}
    for folder, title in (titles | {"refunds": "Refund to the card"}).items():
        hook(folder, "UserPromptSubmit", prompt=title).wait()
    hook("docs", "Stop", last_assistant_message="Rewritten. It is half as long.").wait()
    hook("coupons", "Stop", last_assistant_message="Added. 3 tests FAIL, shall I mock it?").wait()
    hook("refunds", "PreToolUse", tool_name="Bash", tool_input={"command": "go test ./..."}).wait()
    # A hook waits only once the watcher that the first one started is up.
    time.sleep(2)
    rate = 'func Rate(country string) int {\n\tswitch country {\n\tcase "SE"%s:\n\t\treturn 25\n\t}\n%s\n}'
    edit = {
        "file_path": "/home/dev/tax/rates.go",
        "old_string": rate % ("", "\treturn 0"),
        "new_string": rate % (', "NO"', "\treturn defaultRate"),
    }
    return hook("tax", "PermissionRequest", tool_name="Edit", tool_input=edit)


def picker(binary: Path) -> str:
    """What a real client shows after `prefix G`."""
    with tempfile.TemporaryDirectory() as home, contextlib.ExitStack() as cleanup:
        studio = Studio(binary, Path(home))

        def tmux(socket: str, *words: str) -> str:
            return studio.run("tmux", "-u", "-f", "/dev/null", "-S", studio.home / socket, *words)

        def wait(socket: str, words: tuple[str, ...], text: str) -> str:
            for _ in range(300):
                if text in (output := tmux(socket, *words)):
                    return output
                time.sleep(0.1)
            raise SystemExit(f"tmux never showed {text}:\n{output}")

        cleanup.callback(studio.run, binary, "watch", "--stop")
        cleanup.callback(stage_sessions(studio).kill)
        tmux("inner", "new", "-d", "-s", "work", "-n", "shell", "cat")
        cleanup.callback(tmux, "inner", "kill-server")
        tmux("inner", "set", "-g", "status-style", "bg=colour236,fg=colour250")
        tmux("inner", "set", "-g", "status-right", "")
        tmux("inner", "run-shell", f"{shlex.quote(str(binary))} tmux setup")
        client = "TERM=xterm-256color TMUX= tmux -u -S inner attach"
        tmux("outer", "new", "-d", "-x", "130", "-y", "33", client)
        cleanup.callback(tmux, "outer", "kill-server")
        wait("inner", ("list-clients",), "work")
        tmux("outer", "send-keys", "C-b", "G")
        return wait("outer", ("capture-pane", "-peN"), "burgee allow").rstrip("\n")


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as home:
        studio = Studio(Path(sys.argv[1]).resolve(), Path(home))
        output = studio.render("swiftbar")
        studio.draw(
            "swiftbar", 1270, 580, desktop(output, "light", "shop@", 62) + desktop(output, "dark", None, 38)
        )

        widths = {
            f"{columns} columns": studio.render("statusline", columns=columns) for columns in (132, 80, 44)
        }
        themes = {
            name: studio.render("statusline", "--theme", name)
            for name in ("powerline", "catppuccin", "gruvbox", "ascii")
        }
        studio.draw(
            "statusline", 1100, 590, f"<div class=stack>{panel('light', widths)}{panel('dark', themes)}</div>"
        )

        bars = {"tmux's own style": "bg=green,fg=black", "a dark bar": "bg=colour236,fg=colour250"}
        studio.draw(
            "tmux",
            1100,
            130,
            panel("dark", {caption: tmux_bar(studio, style) for caption, style in bars.items()}),
        )
        studio.draw("stats", 1100, 520, panel("dark", {"burgee stats": stats(studio)}))
        tight = "<style>.line, .line span { height: 16px; line-height: 16px }</style>"
        studio.draw("picker", 1100, 582, tight + panel("dark", {"prefix G": picker(studio.binary)}))


if __name__ == "__main__":
    main()
