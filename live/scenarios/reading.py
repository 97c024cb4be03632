"""Three worktrees of one project and a Codex: what each said, which is which, and the picker."""

import json
import re
import shutil
from pathlib import Path

from rig import Call, Pane, Say, Session, World, scenario, wait_for
from rig.script import Json

CONFIG = """
[answers]
enabled = true
[alerts]
desktop = false
sound = false
command = ["sh", "-c", "cat >> alerts.jsonl"]
"""
WORKTREES = ("coupons", "refunds", "tax")
# The opening and the closing sentence of each one's reply.
REPLIES = {
    "shop/coupons": ("Coupons are in the cart.", "3 tests FAIL, shall I mock it?"),
    "shop/refunds": ("Refunds go to the card.", "All 212 tests pass."),
    "shop/tax": ("Rates come from a table.", "Is Norway in scope?"),
    "docs": ("The guide is rewritten.", "It is half as long."),
}
STEPS = [f"\ttotal += price({line})" for line in range(1, 27)]
GO = "\n".join(["package cart", "func Total() (total int) {", *STEPS, "\treturn", "}", ""])


def add_worktrees(world: World) -> None:
    """On long branches that differ only at the end."""
    git = ("git", "-C", world.projects[0], "-c", "user.name=Dev", "-c", "user.email=dev@example.com")
    world.home.run(*git, "commit", "--allow-empty", "--message", "Start")
    for part, name in enumerate(WORKTREES):
        world.projects.append(world.projects[0].with_name(name))
        world.home.run(*git, "worktree", "add", "-b", f"jsmith/PROJ-1234-refactor-part{part}", f"../{name}")


def on_one_line(label: str, end: str) -> str:
    return f"{re.escape(label)}.*{re.escape(end)}"


def each_reply_is_told(world: World) -> None:
    def alerts() -> list[Json]:
        return [json.loads(line) for line in world.home.read("alerts.jsonl").splitlines()]

    def in_feed() -> dict[str, str]:
        return {row["label"]: row["reply"] for row in world.feed().get("sessions", [])}

    whole = {label: " ".join(reply) for label, reply in REPLIES.items()}
    wait_for("the feed has each reply", in_feed, lambda found: found == whole)
    told = wait_for("each is told", alerts, lambda found: len(found) == len(REPLIES))
    menu, table = world.burgee("render", "swiftbar"), world.burgee()
    top_level = "\n".join(line for line in menu.splitlines() if not line.startswith("--"))
    for label, (_, end) in REPLIES.items():
        assert any(a["title"] == f"{label} is done" and end in a["body"] for a in told), told
        assert re.search(rf"{re.escape(label)}.*\n.*{re.escape(end)}", top_level), top_level
        assert re.search(on_one_line(label, end), table), table


def is_placed(session: Session) -> None:
    name, window = session.folder.name, int(session.format("#I"))
    place = {"session": "main", "window": window, "window_name": name, "pane": session.id}
    row = wait_for(f"{name} is at {place}", session.row, lambda row: row["tmux"] == place)
    assert row["worktree"] == (name if name in WORKTREES else None)


def allow(terminal: Pane) -> None:
    """The key is refused while the request is new."""

    def press() -> bool:
        screen = terminal.screen()
        if not (is_allowed := "Allowed shop/tax" in screen or "shop/tax is not asking" in screen):
            terminal.press("C-y")
        return is_allowed

    wait_for("the picker allows it", press)


@scenario
def three_worktrees_and_codex(world: World) -> None:
    fzf = shutil.which("fzf")
    assert fzf, "this scenario needs fzf on PATH"
    world.home.link("fzf", Path(fzf))
    add_worktrees(world)
    world.add_claude()
    world.add_codex()
    world.install(CONFIG)
    world.tmux.run("run-shell", "burgee tmux setup")
    sessions = {f"shop/{name}": world.claude(name) for name in WORKTREES} | {"docs": world.codex("docs")}
    for label, (start, end) in REPLIES.items():
        world.model.on(f"work on {label}", [Say(f"**{start}**\n\n{end}")])
        sessions[label].submit(f"work on {label}")
        sessions[label].becomes("done")
    each_reply_is_told(world)
    for session in sessions.values():
        is_placed(session)
    assert "fits 3 sessions" in world.home.run("burgee", "show", "shop", check=False).stderr

    terminal = world.tmux.attach()
    terminal.press("C-b", "G")
    terminal.shows("enter go")
    for label, (start, end) in REPLIES.items():
        terminal.press("C-u", label)
        terminal.shows(on_one_line(label, end))
        terminal.shows(re.escape(start))

    tax = sessions["shop/tax"]
    file = tax.folder / "cart.go"
    world.model.on("write it", [Call("Write", {"file_path": str(file), "content": GO})], [Say("Written.")])
    tax.submit("write it")
    tax.asks()
    sessions["shop/coupons"].shows(r"◆ shop/tax")
    terminal.press("C-u", "shop/tax")
    read = terminal.shows("package cart")
    terminal.press("C-f")
    read += terminal.shows("burgee allow")
    assert all(f"+ {line}".replace("\t", "⇥   ") in read for line in GO.splitlines()), read
    assert not file.exists()
    allow(terminal)
    terminal.shows(on_one_line("shop/tax", "Written."))
    assert file.read_text() == GO
    terminal.press("Enter")
    wait_for("it is in view", lambda: world.tmux.run("list-clients", "-F", "#{pane_id}") == tax.id)
    assert world.view()["problems"] == []
