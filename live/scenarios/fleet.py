"""Claude Code and Codex in one tmux server, and what only Codex's shared server shows."""

from rig import Pause, Run, Say, Session, World, scenario, wait_for
from rig.windows import marks

# Waits, so that the scenario decides when the command ends.
HELD = "until [ -e go ]; do sleep 0.1; done; touch built"


def approve_and_finish(session: Session) -> None:
    session.press("y")
    session.becomes("working")
    assert not (session.folder / "built").exists()
    (session.folder / "go").touch()
    session.shows("All built")
    session.becomes("done")


@scenario
def side_by_side(world: World) -> None:
    world.add_claude()
    world.add_codex()
    world.install()
    thinking = Pause()
    world.model.on("build it", [Run(HELD)], [Say("All built.")])
    world.model.on("touch it", [Run("touch touched")])
    world.model.on("think it over", [thinking, Say("Thought over.")])

    # The first Codex starts the server, so every Codex hook carries this window's TMUX_PANE.
    first = world.codex("docs")
    second = world.codex("blog")
    claude = world.claude("shop")
    second.submit("build it")
    second.asks()
    claude.submit("think it over")
    claude.becomes("working")
    marks(world, {"blog"}, {"shop"})

    thinking.release()
    claude.becomes("done")
    claude.submit("touch it")
    claude.asks()
    first.submit("say something")
    first.becomes("done")
    marks(world, {"blog", "shop"}, {"docs"})

    approve_and_finish(second)
    marks(world, {"shop"}, {"blog", "docs"})
    assert claude.row()["state"] == "permission"

    first.submit("/quit")
    first.becomes("ended")
    marks(world, {"shop"}, {"blog"})
    assert world.view()["problems"] == []


@scenario
def codex_with_no_hooks(world: World) -> None:
    world.add_codex()
    world.model.on("build it", [Run(HELD)], [Say("All built.")])
    world.tmux.run("new-window", "-d", "burgee watch")
    session = world.codex("shop")
    session.becomes("idle")
    session.submit("build it")
    session.asks()
    wait_for("the row names the command", session.row, lambda row: HELD in (row["detail"] or ""))
    approve_and_finish(session)
    wait_for("the row has its name", session.row, lambda row: row["title"] == "A scripted task")

    # The server names its latest client on model requests. A watcher that joins late must not become that.
    world.burgee("watch", "--stop")
    world.tmux.run("new-window", "-d", "burgee watch")
    before = set(world.model.user_agents)
    thinking = Pause()
    world.model.on("think it over", [thinking, Run("true")], [Say("Thought over.")])
    session.submit("think it over")
    session.becomes("working")
    thinking.release()
    session.asks()
    session.press("y")
    session.shows("Thought over")
    assert world.model.user_agents == before, world.model.user_agents


@scenario
def codex_with_no_server(world: World) -> None:
    world.add_codex()
    world.install()
    world.model.on("touch it", [Run("touch touched")])
    session = world.codex("shop", "--no-daemon")
    session.submit("touch it")
    session.asks()
    marks(world, {"shop"})
    world.tmux.run("kill-pane", "-t", session.id)
    session.becomes("ended")
