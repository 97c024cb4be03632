"""Each agent through a session's whole life, and all of them in one tmux server."""

import os
import signal
from functools import partial

from rig import AGENTS, SCENARIOS, Agent, Pause, Run, Say, Session, World, scenario, wait_for
from rig.windows import glyphs, in_pane, marks, shown_pane

# Every agent asks about this.
BUILD = "rm -rf dist; sh build.sh"
# Waits, so that the scenario decides when the command ends.
SCRIPT = "until [ -e go ]; do sleep 0.1; done; rm go\n"


def ask(session: Session) -> None:
    (session.folder / "build.sh").write_text(SCRIPT)
    session.submit("build the site")
    session.asks()


def finish(session: Session) -> None:
    (session.folder / "go").touch()
    session.shows("All built")
    session.becomes("done")


def pid_of(world: World, conversation: str) -> int:
    def stored() -> list[int]:
        sessions = world.stored()["data"]["board"]["sessions"]
        return [it["facts"]["process"]["pid"] for it in sessions if it["key"]["id"] == conversation]

    [pid] = wait_for("its process is stored", stored, lambda pids: set(pids) & set(world.home.processes()))
    return pid


def whole_life(agent: Agent, world: World) -> None:
    world.add(agent)
    world.install()
    thinking = Pause()
    world.model.on("build the site", [thinking, Run(BUILD)], [Say("All built.")])
    world.model.on("wreck the site", [Run("rm -rf wrecked")])
    first = world.open(agent, "shop")
    (first.folder / "build.sh").write_text(SCRIPT)
    first.submit("build the site")
    first.becomes("working")
    thinking.release()
    assert BUILD in first.asks()["detail"]
    first.press(agent.yes)
    first.becomes("working")
    finish(first)
    row = wait_for("the row has its figures", first.row, lambda row: row["context_percent"] and row["model"])
    assert (row["reply"], row["tmux"]["pane"]) == ("All built.", first.id), row
    world.tmux.run("run-shell", "burgee tmux setup")
    world.burgee("doctor")

    world.tmux.attach()
    world.burgee("jump", row["id"])
    assert shown_pane(world) == first.id
    first.becomes("idle")
    world.burgee("close", row["id"])
    assert first.becomes("ended")["error"] is None

    world.burgee("resume", row["id"])
    second = in_pane(world, first, shown_pane(world))
    second.shows("All built")
    second.shows(agent.ready)
    world.model.rejection = "The script rejects that."
    second.submit("try something")
    second.becomes("error")
    world.model.rejection = None
    second.submit("wreck the site")
    assert second.asks()["id"] == row["id"]
    os.kill(pid_of(world, row["id"]), signal.SIGKILL)
    assert second.becomes("ended")["error"] == "died"

    world.burgee("new", "shop", "--folder", "Work")
    third = in_pane(world, first, shown_pane(world))
    third.shows(agent.ready)
    third.submit("say something")
    [filed] = wait_for("the new session is filed", lambda: world.view()["folders"][0]["sessions"])
    assert filed["agent"] == agent.name and filed["id"] != row["id"]


# Claude Code and Codex have scenarios of their own for all of that.
for name in ("gemini", "copilot", "opencode", "pi", "qwen"):
    SCENARIOS[f"every_agent.{name}.whole_life"] = partial(whole_life, AGENTS[name])


@scenario
def seven_side_by_side(world: World) -> None:
    for agent in AGENTS.values():
        world.add(agent)
    world.install()
    world.model.on("build the site", [Run(BUILD)], [Say("All built.")])
    # Each has a project, and so a window, of its own name.
    sessions = {name: world.open(agent, name) for name, agent in AGENTS.items()}

    def like(window: str) -> set[str]:
        shown = glyphs(world)
        return {name for name, glyph in shown.items() if glyph == shown.get(window)}

    # One moves at a time, so that a mark on another's window would show.
    waiting, done = set[str](), set[str]()
    for name, session in sessions.items():
        ask(session)
        waiting.add(name)
        wait_for(f"exactly {waiting} have its glyph", partial(like, name), waiting.__eq__)
    asking = glyphs(world)["claude"]
    for name, session in sessions.items():
        waiting.remove(name)
        session.press(AGENTS[name].yes)
        session.becomes("working")
        marks(world, *filter(None, (waiting, {name}, done)))
        assert {window for window, glyph in glyphs(world).items() if glyph == asking} == waiting
        finish(session)
        done.add(name)
        marks(world, *filter(None, (waiting, done)))
    view = world.view()
    assert (view["counts"]["total"], view["counts"]["done"], view["problems"]) == (7, 7, []), view


@scenario
def copilot_with_nothing_installed_keeps_what_new_left_running(world: World) -> None:
    world.add(AGENTS["copilot"])
    world.tmux.run("new-window", "-d", "burgee watch")
    thinking = Pause()
    world.model.on("build the site", [thinking, Run(BUILD)])
    session = world.open(AGENTS["copilot"], "shop")
    session.submit("build the site")
    old = session.becomes("working")["id"]
    session.submit("/new")
    wait_for("there are two rows", world.view, lambda view: view["counts"]["total"] == 2)
    thinking.release()
    assert session.becomes("permission")["id"] == old
    marks(world, {"shop"})
    assert "another session" in world.home.run("burgee", "close", old, check=False).stderr
