"""What happens while nobody is there, and what is known of it afterwards."""

import json
import os
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise

from rig import Pause, Run, Say, Session, World, scenario, wait_for


@contextmanager
def push_server() -> Iterator[tuple[str, list[str]]]:
    """A topic's address on loopback, and the messages posted to it."""
    messages: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            messages.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/topic", messages
        finally:
            server.shutdown()


def start_working(world: World, session: Session) -> Pause:
    pause = Pause()
    world.model.on("think it over", [Say("Let me see."), pause])
    session.submit("think it over")
    session.becomes("working")
    return pause


@scenario
def lunch_a_crash_and_the_journal(world: World) -> None:
    with push_server() as (url, pushed):
        world.add_claude()
        shutil.copy(world.options.burgee.with_name("burgee-net"), world.home.bin)
        world.install(f'[alerts]\naway_after = "6s"\n[alerts.push]\nurl = "{url}"\n')
        shop = world.claude("shop")
        world.tmux.run("rename-window", "-t", shop.id, "checkout")
        world.tmux.run("select-window", "-t", shop.id)
        world.tmux.run("run-shell", "burgee tmux setup")
        terminal = world.tmux.attach()
        terminal.press("-H", "1b", "5b", "49")
        wait_for("it has focus", lambda: world.tmux.run("show", "-gqv", "@burgee_focused_client"))

        world.model.on("build the site", [Run("touch built")], [Say("It is built. Shall I publish it?")])
        shop.submit("build the site")
        conversation = shop.asks()["id"]
        wait_for("the prompt is pushed", lambda: pushed == ["shop needs permission"])
        # Sent to the pane and not through the client, so the user is still away.
        shop.press("Enter")
        wait_for("the result is pushed", lambda: pushed[1:] == ["shop is done"])
        assert world.burgee("wait", "shop") == "done\n"

        pause = start_working(world, shop)
        [entry] = (world.home.path / ".claude/sessions").glob("*.json")
        assert int(entry.stem) in world.home.processes()
        os.kill(int(entry.stem), signal.SIGKILL)
        pause.release()
        assert shop.becomes("ended")["error"] == "died"
        wait_for("the death is pushed", lambda: pushed[2:] == ["shop died"])

        world.tmux.run("kill-window", "-t", shop.id)
        world.burgee("resume", "--all")
        pane = world.tmux.run("display-message", "-p", "-t", "main:checkout", "#{pane_id}")
        again = Session(world.tmux, pane, shop.agent, shop.folder, world.view, shop.dialog)
        again.shows("Shall I publish it")
        row = again.becomes("idle")
        assert (row["id"], row["error"]) == (conversation, None)

        # Closing its terminal in mid-turn is no death.
        pause = start_working(world, again)
        world.tmux.run("kill-window", "-t", pane)
        assert again.becomes("ended")["error"] is None
        pause.release()

        log = wait_for(
            "the end is in the journal",
            lambda: [json.loads(line) for line in world.burgee("log", "--json", "shop").splitlines()],
            lambda log: log[-1]["state"] == "ended",
        )
        story = " ".join(entry["error"] or entry["state"] for entry in log)
        assert story == "idle working permission working done working died idle working ended", story
        assert [entry["reply"] for entry in log if entry["reply"]] == ["It is built. Shall I publish it?"]
        stats = json.loads(world.burgee("stats", "--json"))
        assert stats["total"]["turns"] == 3, stats
        for figure, state in (("waiting", "permission"), ("working", "working")):
            stays = [b["at"] - a["at"] for a, b in pairwise(log) if a["state"] == state]
            assert abs(stats["total"][figure] - sum(stays)) <= 2 * len(stays), (stats, log)
        assert len(pushed) == 3, pushed
