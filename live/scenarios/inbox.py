"""Answering and replying with no keys typed, judged by the screen and by what the model was sent."""

import json
import time

from rig import AGENTS, Call, Run, Say, Session, World, scenario, wait_for
from rig.script import Json

CONFIG = "[answers]\nenabled = true\n[alerts]\ndesktop = false\nsound = false\n"
DRAFT = "half typed zebra"
STAMP = "echo x >> stamps"


def question(text: str, *labels: str, **more: object) -> Json:
    options = [{"label": label, "description": f"About {label}"} for label in labels]
    return {"question": text, "header": "Choice", "options": options, **more}


def start(world: World, name: str, *arguments: str) -> Session:
    world.add(AGENTS[name])
    world.install(CONFIG)
    return world.open(AGENTS[name], "shop", *arguments)


def request(session: Session, prompt: str, dialog: str) -> Json:
    session.submit(prompt)
    session.shows(dialog)
    found: Json = wait_for("it can be answered", lambda: session.row().get("request") or {}, bool)
    return found


def was_sent(world: World, text: str) -> bool:
    """Tools' results are JSON within JSON, so quotes' escapes are left out."""
    return any(text in body.replace("\\", "") for body in world.model.requests)


def refusal(world: World, *arguments: str) -> str:
    outcome = world.home.run("burgee", *arguments, check=False)
    assert outcome.returncode != 0, outcome.stdout
    return outcome.stderr


def commands(world: World, name: str) -> None:
    session = start(world, name)
    stamps = session.folder / "stamps"
    for number in range(4):
        world.model.on(f"stamp {number}", [Run(STAMP)], [Say(f"Over {number}.")])
    world.model.on("Use make instead", [Say("Over 0.")])

    denied = request(session, "stamp 0", session.dialog)
    world.burgee("deny", denied["id"], "--message", "Use make instead")
    session.shows("Over 0")
    assert was_sent(world, "Use make instead")
    assert not stamps.exists()
    session.becomes("done")

    once = request(session, "stamp 1", session.dialog)
    assert f"command: {STAMP}" in once["input"]
    assert "is waiting" in refusal(world, "allow", denied["id"])
    world.burgee("allow", once["id"])
    session.shows("Over 1")
    session.becomes("done")

    always = request(session, "stamp 2", session.dialog)
    assert always["always"] in world.burgee("show", "shop")
    world.burgee("allow", always["id"], "--always")
    session.shows("Over 2")
    session.becomes("done")
    session.submit("stamp 3")
    session.shows("Over 3")
    assert stamps.read_text() == "x\nx\nx\n"

    # The rule was saved nowhere.
    world.tmux.run("kill-pane", "-t", session.id)
    later = world.open(AGENTS[name], "shop")
    later.submit("stamp 3")
    later.shows(later.dialog)


def questions(world: World, session: Session, call: Call, choices: list[str], expected: list[str]) -> None:
    world.model.on("choose", [call], [Say("Noted.")])
    asked = request(session, "choose", "Which database")
    assert [len(it["options"]) for it in asked["questions"]] == [2, 3]
    assert "About Browser" in world.burgee("show", "shop")
    world.burgee("answer", asked["id"], *choices)
    session.shows("Noted")
    assert all(was_sent(world, words) for words in expected), world.model.requests[-1][-2000:]
    session.becomes("done")


def replies(world: World, session: Session) -> None:
    """The same words twice, under a draft; then to a session whose terminal has gone."""
    world.model.on("say hello", [Say("Hello.")])
    world.model.on("Carry on", [Say("Carried on.")])
    session.submit("say hello")
    session.shows(r"Hello\.")
    session.becomes("done")
    session.tmux.run("send-keys", "-t", session.id, "-l", DRAFT)
    session.shows(DRAFT)
    for count in (1, 2):
        world.burgee("reply", "shop", "Carry on, café\nand stop")
        session.shows("(?s)" + ".*".join(["Carried on"] * count))
        session.becomes("done")
    assert DRAFT in session.screen()
    assert not was_sent(world, "zebra")

    name = session.row()["ref"]
    world.tmux.run("kill-pane", "-t", session.id)
    time.sleep(0.5)
    assert refusal(world, "reply", name, "Nobody is there").endswith("Nobody is there\n")
    assert not was_sent(world, "Nobody is there")


@scenario
def codex_commands(world: World) -> None:
    commands(world, "codex")


@scenario
def opencode_commands(world: World) -> None:
    commands(world, "opencode")


@scenario
def codex_questions(world: World) -> None:
    session = start(world, "codex")
    world.model.on("say hello", [Say("Hello.")])
    session.submit("say hello")
    session.becomes("done")
    session.press("BTab")
    session.shows("Plan mode")
    asked = [
        question("Which database?", "Postgres", "SQLite", id="db"),
        question("Which check?", "Lint", "Unit", "Browser", id="check"),
    ]
    expected = ['"db":{"answers":["SQLite"]}', '"check":{"answers":["None, thanks"]}']
    questions(
        world, session, Call("request_user_input", {"questions": asked}), ["2", "None, thanks"], expected
    )

    # Only Plan mode may ask, so a reply that leads to a question has kept it.
    world.model.on("Ask again", [Call("request_user_input", {"questions": asked})])
    world.burgee("reply", "shop", "Ask again")
    wait_for("it asks again", lambda: session.row()["request"], bool)
    session.shows("Question 1/2")


@scenario
def opencode_questions(world: World) -> None:
    asked = [
        question("Which database?", "Postgres", "SQLite"),
        question("Which checks?", "Lint", "Unit", "Browser", multiple=True),
    ]
    expected = ['"Which database?"="DuckDB"', '"Which checks?"="Lint, Browser"']
    questions(
        world, start(world, "opencode"), Call("question", {"questions": asked}), ["DuckDB", "1,3"], expected
    )


@scenario
def codex_replies(world: World) -> None:
    replies(world, start(world, "codex"))


@scenario
def codex_patches_and_replies_outside_tmux(world: World) -> None:
    """burgee finds no pane for it, and cannot tell at once that its terminal has gone."""
    world.add_codex()
    world.install(CONFIG)
    config = world.home.read(".codex/config.toml")
    world.home.write(".codex/config.toml", f'sandbox_mode = "read-only"\n{config}')
    program = (world.home.bin / "codex").resolve()
    (world.home.bin / "codex").unlink()
    world.home.write(".local/bin/codex", f'#!/bin/sh\nunset TMUX TMUX_PANE\nexec {program} "$@"\n')
    (world.home.bin / "codex").chmod(0o755)
    session = world.codex("shop")
    patch = json.dumps("*** Begin Patch\n*** Add File: notes.md\n+A note\n*** End Patch")
    world.model.on("note it", [Call("exec", {"code": f"await tools.apply_patch({patch})"})], [Say("Noted.")])
    asked = request(session, "note it", "Would you like to make")
    assert "+ A note" in asked["input"]
    world.burgee("allow", asked["id"])
    assert session.becomes("done")["tmux"] is None
    assert (session.folder / "notes.md").read_text() == "A note\n"
    replies(world, session)


@scenario
def opencode_replies(world: World) -> None:
    replies(world, start(world, "opencode", "--agent", "plan"))
    last = json.loads(world.model.requests[-1])["messages"][-1]
    assert "plan mode" in json.dumps(last).lower(), last


@scenario
def pi_replies(world: World) -> None:
    replies(world, start(world, "pi"))


@scenario
def claude_replies(world: World) -> None:
    replies(world, start(world, "claude"))


@scenario
def claude_may_refuse_or_hold_a_reply(world: World) -> None:
    world.add_claude()
    world.install(CONFIG)
    world.model.on("say hello", [Say("Hello.")])
    for project, inbound in (("shop", "refuse"), ("blog", "hold")):
        session = world.claude(project, "--settings", json.dumps({"crossSessionInbound": inbound}))
        session.submit("say hello")
        session.becomes("done")
        complaint = refusal(world, "reply", project, "Carry on")
        assert "did not arrive" in complaint
        assert complaint.endswith("Carry on\n")
    assert not was_sent(world, "Carry on")
