"""Plan limits, from the model's response headers through each agent to the outputs."""

import re

from rig import FIVE_HOURS, SEVEN_DAYS, Say, Session, World, scenario, wait_for

WINDOWS = {"5h": FIVE_HOURS, "7d": SEVEN_DAYS}


def limits_reach_the_outputs(world: World, session: Session, agent: str) -> None:
    assert world.view()["usage"] == []
    world.model.on("count the stock", [Say("Counted.")])
    session.submit("count the stock")
    session.shows("Counted")

    (account,) = wait_for("the feed has limits", world.feed, lambda feed: bool(feed.get("usage")))["usage"]
    assert (account["agent"], account["account"]) == (agent, "default"), account
    fed = {window["name"]: (window["percent"], window["resets_at"]) for window in account["windows"]}
    assert fed == {name: (limit.percent, limit.resets_at) for name, limit in WINDOWS.items()}, fed

    menu = world.burgee("render", "swiftbar")
    for name, limit in WINDOWS.items():
        assert re.search(rf"{limit.percent}% +{name} +resets in", menu), menu


@scenario
def claude_limits(world: World) -> None:
    world.add_claude(subscription=True)
    world.install()
    session = world.claude("shop")
    limits_reach_the_outputs(world, session, "claude")
    session.shows(f"5h {FIVE_HOURS.percent}%")


@scenario
def codex_limits(world: World) -> None:
    world.add_codex()
    world.install()
    limits_reach_the_outputs(world, world.codex("blog"), "codex")
