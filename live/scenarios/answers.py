"""Answering Claude Code's permission prompts from outside its terminal, and being told of them."""

import json
import os
import signal

from rig import Call, Run, Say, Session, World, scenario, wait_for
from rig.script import Json

WATCHER_LOCK = ".local/state/burgee/watcher.lock"
CONFIG = """
[answers]
enabled = true
[alerts]
desktop = false
sound = false
command = ["sh", "-c", "cat >> alerts.jsonl"]
"""


def start(world: World) -> Session:
    world.add_claude()
    world.install(CONFIG)
    session = world.claude("shop")
    session.becomes("idle")
    wait_for("the watcher runs", lambda: world.home.read(WATCHER_LOCK), bool)
    return session


def ask(session: Session, prompt: str) -> Json:
    """Submits a prompt, and returns its request once the dialog is on the screen too."""
    session.submit(prompt)
    session.asks()
    request: Json = wait_for("it can be answered", lambda: session.row()["request"], bool)
    return request


def waiting_hooks(world: World) -> list[int]:
    return [pid for pid, words in world.home.processes().items() if words[1:] == ["hook", "claude"]]


def no_hook_waits(world: World) -> None:
    wait_for("no hook is left", lambda: waiting_hooks(world), lambda hooks: not hooks)


def is_refused(world: World, request: Json) -> bool:
    outcome = world.home.run("burgee", "allow", request["id"], check=False)
    return outcome.returncode != 0 and "is waiting" in outcome.stderr


def told(world: World, kinds: list[str]) -> None:
    def so_far() -> list[str]:
        return [json.loads(line)["kind"] for line in world.home.read("alerts.jsonl").splitlines()]

    wait_for(f"the alerts are {kinds}", so_far, lambda seen: seen == kinds)


@scenario
def allow_runs_the_tool_once(world: World) -> None:
    session = start(world)
    world.model.on("build it", [Run("touch built")], [Say("All built.")])
    request = ask(session, "build it")
    assert request["can_allow"]
    assert "command: touch built" in request["input"]
    told(world, ["permission"])
    world.burgee("allow", request["id"])
    session.shows("All built")
    assert (session.folder / "built").exists()
    told(world, ["permission", "done"])

    world.model.on("once more", [Run("touch built")])
    assert ask(session, "once more")["id"] != request["id"], "no rule was saved, so it asks again"
    assert is_refused(world, request)
    assert not (session.folder / ".claude/settings.local.json").exists()


@scenario
def deny_refuses_the_tool(world: World) -> None:
    session = start(world)
    world.model.on("wreck it", [Run("touch wrecked")], [Say("Left alone.")])
    world.burgee("deny", ask(session, "wreck it")["id"])
    session.shows("Left alone")
    session.becomes("done")
    assert not (session.folder / "wrecked").exists()


@scenario
def the_terminal_answers_first(world: World) -> None:
    session = start(world)
    # The tool runs on, so only the answer itself can have released the hook.
    world.model.on("build it", [Run("touch began; until [ -e finish ]; do sleep 0.1; done")], [Say("Built.")])
    request = ask(session, "build it")
    assert waiting_hooks(world)
    session.press("Enter")
    wait_for("the tool runs", (session.folder / "began").exists, bool)
    no_hook_waits(world)
    assert is_refused(world, request)
    (session.folder / "finish").touch()
    session.becomes("done")

    world.model.on("wreck it", [Run("touch wrecked")])
    request = ask(session, "wreck it")
    session.press("Escape")
    no_hook_waits(world)
    assert is_refused(world, request)
    assert not (session.folder / "wrecked").exists()


@scenario
def the_dialog_outlives_the_watcher(world: World) -> None:
    session = start(world)
    world.model.on("build it", [Run("touch built")], [Say("All built.")])
    request = ask(session, "build it")
    os.kill(json.loads(world.home.read(WATCHER_LOCK))["process"]["pid"], signal.SIGKILL)
    no_hook_waits(world)
    assert is_refused(world, request)
    session.asks()
    assert not (session.folder / "built").exists()
    session.press("Enter")
    session.shows("All built")
    assert (session.folder / "built").exists()


@scenario
def two_prompts_at_once_can_only_be_denied(world: World) -> None:
    session = start(world)
    notes = [str(world.home.path / name) for name in ("a.txt", "b.txt")]
    for name in ("a.txt", "b.txt"):
        world.home.write(name, "a note")
    world.model.on("read both", [Call("Read", {"file_path": path}) for path in notes], [Say("Read one.")])
    session.submit("read both")
    wait_for("both hooks wait", lambda: waiting_hooks(world), lambda hooks: len(hooks) >= len(notes))
    first = wait_for(
        "both ask", lambda: session.row()["request"], lambda seen: seen and not seen["can_allow"]
    )
    assert "more than one prompt" in world.home.run("burgee", "allow", first["id"], check=False).stderr
    world.burgee("deny", first["id"])
    second = wait_for(
        "one is left", lambda: session.row()["request"], lambda seen: seen and seen["can_allow"]
    )
    assert second["input"] != first["input"]
    world.burgee("allow", second["id"])
    session.shows("Read one")
