"""Each agent through the states of a turn, on hooks that `burgee install` wrote."""

import json

from rig import Pause, Run, Say, Session, World, scenario, wait_for


def ask_then_finish(world: World, session: Session, yes: str) -> None:
    thinking = Pause()
    world.model.on("build the shop", [thinking, Run("touch built")], [Say("All built.")])
    session.submit("build the shop")
    session.becomes("working")
    thinking.release()
    session.asks()
    wait_for("the row names the command", session.row, lambda row: "touch built" in json.dumps(row))
    session.press(yes)
    session.shows("All built")
    session.becomes("done")
    assert (session.folder / "built").exists()


def refuse(world: World, session: Session) -> None:
    world.model.on("wreck the shop", [Run("touch wrecked")])
    session.submit("wreck the shop")
    session.asks()
    session.press("Escape")
    session.becomes("idle")
    assert not (session.folder / "wrecked").exists()


@scenario
def claude_turns(world: World) -> None:
    world.add_claude()
    world.install()
    session = world.claude("shop")
    session.becomes("idle")
    ask_then_finish(world, session, yes="Enter")
    refuse(world, session)
    session.submit("/exit")
    session.becomes("ended")


@scenario
def codex_turns(world: World) -> None:
    world.add_codex()
    world.install()
    session = world.codex("shop")
    ask_then_finish(world, session, yes="y")
    refuse(world, session)
