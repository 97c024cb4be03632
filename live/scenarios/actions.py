"""Jumping to, closing, resuming and starting the real agents."""

from rig import Run, Say, Session, World, scenario, wait_for
from rig.script import Json
from rig.windows import in_pane, shown_pane


def finish_a_turn(world: World, session: Session) -> Json:
    world.model.on("name the shop", [Say("It is Marigold.")])
    session.submit("name the shop")
    session.shows("It is Marigold")
    return session.becomes("done")


@scenario
def jump_lands_on_the_right_pane_of_three(world: World) -> None:
    world.add_claude()
    world.install()
    shop = world.claude("shop")
    blog = world.claude("blog", beside=shop)
    docs = world.claude("docs")
    world.tmux.attach()
    for session in (blog, docs, shop):
        world.burgee("jump", session.becomes("idle")["id"][:8])
        assert shown_pane(world) == session.id

    world.model.on("build the site", [Run("touch built")])
    for session in (docs, blog):
        session.submit("build the site")
        session.asks()
    finish_a_turn(world, shop)
    for session in (docs, blog, docs):
        world.burgee("jump")
        assert shown_pane(world) == session.id
        assert session.row()["state"] == "permission"
    world.burgee("jump", shop.row()["id"])
    shop.becomes("idle")


@scenario
def close_then_resume_brings_back_the_same_conversation(world: World) -> None:
    world.add_claude()
    world.install()
    first = world.claude("shop")
    world.tmux.attach()
    conversation = finish_a_turn(world, first)["id"]
    world.burgee("close", conversation)
    first.becomes("ended")

    world.burgee("resume", conversation)
    world.burgee("resume", conversation)
    second = in_pane(world, first, shown_pane(world))
    second.shows("It is Marigold")
    assert second.becomes("idle")["id"] == conversation
    world.tmux.run("select-window", "-t", "%0")
    world.burgee("resume", conversation)
    assert shown_pane(world) == second.id
    assert sum("--resume" in line for line in world.home.processes().values()) == 1


@scenario
def new_starts_claude_in_a_folder(world: World) -> None:
    world.add_claude()
    world.install()
    first = world.claude("shop")
    earlier = first.becomes("idle")["id"]
    world.tmux.attach()
    world.burgee("new", "shop", "--folder", "Work")
    [filed] = wait_for("the new session is filed", lambda: world.view()["folders"][0]["sessions"])
    assert filed["id"] != earlier
    assert filed["cwd"] == str(first.folder)


@scenario
def background_session_is_attached_and_stopped(world: World) -> None:
    world.add_claude()
    world.install()
    first = world.claude("shop")
    world.tmux.attach()
    finish_a_turn(world, first)
    first.press("Left")
    row = wait_for("it moves to the background", first.row, lambda row: row.get("host") == "background")
    world.tmux.run("run-shell", f"burgee jump {row['id']}")
    attached = in_pane(world, first, shown_pane(world))
    assert attached.id not in ("%0", first.id)
    attached.shows("It is Marigold")
    world.burgee("close", row["id"])
    wait_for("it ends", world.view, lambda view: view["counts"]["total"] == 0)


@scenario
def codex_is_resumed_once_and_its_server_never_signalled(world: World) -> None:
    world.add_codex()
    world.install()
    first = world.codex("shop")
    world.tmux.attach()
    conversation = finish_a_turn(world, first)["id"]
    assert "other sessions share" in world.home.run("burgee", "close", conversation, check=False).stderr
    wait_for("its pane is known", first.row, lambda row: row["host"] == "tmux")
    world.burgee("resume", conversation)
    assert shown_pane(world) == first.id

    first.submit("/quit")
    first.becomes("ended")
    world.burgee("resume", conversation)
    second = in_pane(world, first, shown_pane(world))
    assert second.id != first.id
    second.shows("It is Marigold")
    world.burgee("resume", conversation)
    assert shown_pane(world) == second.id
    world.model.on("open the doors", [Say("They are open.")])
    second.submit("open the doors")
    assert second.becomes("done")["id"] == conversation
