"""The real Claude Code on another machine: behind a real sshd, and in a container."""

import json
import os
import re
import signal
import time
from collections.abc import Callable

from rig import Call, Pane, Run, Say, Session, World, scenario, wait_for
from rig.machines import Container, Host, start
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


def as_root(function: Callable[[World], None]) -> Callable[[World], None]:
    """Namespaces need root, so nobody else has these scenarios."""
    return scenario(function) if os.geteuid() == 0 else function


def lists(world: World, *expected: str) -> list[Json]:
    """Waits for exactly these open rows, each as `label state`."""

    def fits(rows: list[Json]) -> bool:
        return sorted(f"{row['label']} {row['state']}" for row in rows) == sorted(expected)

    def look() -> list[Json]:
        return [row for row in world.view()["sessions"] if not row["closed"]]

    return wait_for(f"the rows are {expected}", look, fits)


def alerts(world: World) -> list[str]:
    told = map(json.loads, world.home.read("alerts.jsonl").splitlines())
    return [f"{alert['session']['label']} {alert['kind']}" for alert in told]


def is_told(world: World, *expected: str) -> None:
    seen = wait_for("the alerts come", lambda: alerts(world), lambda seen: len(seen) >= len(expected))
    assert seen == list(expected), seen


def request_of(world: World, label: str) -> str:
    def look() -> Json:
        return dict(json.loads(world.burgee("show", "--json", label))["request"] or {})

    return str(wait_for("it can be answered", look)["id"])


def ask(far: World, session: Session) -> None:
    far.model.on("build it", [Run("touch built")], [Say("All built.")])
    session.submit("build it")
    session.asks()


def link_processes(world: World) -> dict[int, list[str]]:
    """Those of the far end, and the ssh of the near one."""
    found = world.home.processes().items()
    return {pid: words for pid, words in found if words[-1] == "link" or words[-1].endswith("'link'")}


def shown_pane(world: World) -> str:
    return world.tmux.run("list-clients", "-F", "#{pane_id}")


def jump(world: World, *name: str) -> None:
    """From the first pane, as a user in tmux would."""
    variable = world.tmux.run("display-message", "-p", "#{socket_path},#{pid},0")
    said = world.home.run("env", f"TMUX={variable}", "TMUX_PANE=%0", "burgee", "jump", *name).stdout
    assert not said, said


def shows_on_all_four(world: World, local: Session, terminal: Pane, label: str) -> None:
    local.submit("hello")
    local.shows(rf"◆ {label} .*touch built")
    terminal.shows("◆ 1")
    menu = world.burgee("render", "swiftbar")
    assert f"\n{label}@main" in menu, menu
    assert f"param1=allow param2={request_of(world, label)}" in menu, menu
    wait_for("the feed has it", world.feed, lambda feed: feed["sessions"][0]["label"] == label)


def watch_in_tmux(world: World) -> Pane:
    world.tmux.run("set", "-g", "status-right", "#{@burgee}", ";", "set", "-g", "status-interval", "1")
    return world.tmux.attach()


@as_root
def a_prompt_behind_ssh_is_seen_answered_and_outlasts_a_lost_link(world: World) -> None:
    host = Host(world)
    far = host.world
    world.add_claude()
    world.install(CONFIG)
    far.add_claude()
    far.home.write(".config/burgee/config.toml", CONFIG)
    (far.home.bin / "burgee").unlink()
    assert "Copied burgee" in world.burgee("machine", "add", "box", "--yes")
    assert "hook claude" in far.home.read(".claude/settings.json")
    with host.inside():
        shop, blog = far.claude("shop"), far.claude("blog")
    local, terminal = world.claude("api"), watch_in_tmux(world)

    ask(far, shop)
    is_told(world, "box:shop permission")
    shows_on_all_four(world, local, terminal, "box:shop")
    is_told(world, "box:shop permission", "api done")
    world.burgee("session", "close", "api")

    # The first jump opens a terminal. Later ones find it, or one that the user has opened.
    jump(world)
    terminal.shows("Do you want to")
    opened = shown_pane(world)
    assert shown_pane(far) == shop.id
    world.tmux.run("kill-pane", "-t", opened)
    wait_for("its client goes", lambda: not shown_pane(far))
    by_hand = world.tmux.run("new-window", "-dPF", "#{pane_id}", "ssh box")
    Pane(world.tmux, by_hand).submit(f"tmux -u -S {far.tmux.socket} attach")
    wait_for("it attaches", lambda: shown_pane(far))
    jump(world, "box:blog")
    assert (shown_pane(world), shown_pane(far)) == (by_hand, blog.id)
    world.tmux.run("kill-pane", "-t", by_hand)
    wait_for("its client goes", lambda: not shown_pane(far))

    before = link_processes(world)
    assert len(before) == 2, before
    host.cut()
    began = time.monotonic()
    ask(far, blog)
    lists(world)
    print(f"the rows left {time.monotonic() - began:.0f} s after the cut", flush=True)
    terminal.shows("box out of reach")
    assert world.view()["problems"] == []
    wait_for("both ends go", lambda: before.keys() & link_processes(world), lambda left: not left)

    host.restore()
    lists(world, "box:shop permission", "box:blog permission")
    told = ("box:shop permission", "api done", "box:blog permission")
    is_told(world, *told)
    assert world.burgee("allow", request_of(world, "box:shop")) == "Allowed: $ touch built\n"
    shop.shows("All built")
    is_told(world, *told, "box:shop done")

    killed = json.loads(far.home.read(WATCHER_LOCK))["process"]["pid"]
    os.kill(killed, signal.SIGKILL)
    wait_for("it is replaced", lambda: far.home.read(WATCHER_LOCK), lambda it: f":{killed}," not in it)
    lists(world, "box:shop done", "box:blog permission")
    blog.press("Enter")
    lists(world, "box:shop done", "box:blog done")
    is_told(world, *told, "box:shop done", "box:blog done")
    assert alerts(far) == []

    world.burgee("machine", "remove", "box")
    wait_for("nothing is left", lambda: link_processes(world), lambda left: not left)


@as_root
def ssh_refuses_a_strange_host_and_takes_the_key_from_the_shells_agent(world: World) -> None:
    host, home = Host(world), world.home
    known_hosts, key = home.scratch / "known_hosts", home.scratch / "user"
    trusted = known_hosts.read_text()
    known_hosts.write_text("")
    assert "does not trust its host key" in home.run("burgee", "machine", "add", "box", check=False).stderr
    assert known_hosts.read_text() == ""
    known_hosts.write_text(trusted)

    socket = home.scratch / "agent.sock"
    start(home, "ssh-agent", "-D", "-a", socket)
    wait_for("the agent listens", socket.exists)
    home.run("env", f"SSH_AUTH_SOCK={socket}", "ssh-add", key)
    key.unlink()
    home.write(".config/burgee/config.toml", '[[machines]]\nname = "box"\n')
    home.run("env", "SWIFTBAR=1", "burgee", "render", "swiftbar")
    wait_for("it is refused", lambda: world.burgee("machine"), lambda it: "refused the login" in it)

    home.run("env", f"SSH_AUTH_SOCK={socket}", "burgee", "ls")
    wait_for("it is let in", lambda: world.burgee("machine"), lambda it: "online" in it)
    assert host.log().count("Accepted publickey") == 1
    far_end = next(pid for pid, words in link_processes(world).items() if words[-1] == "link")
    with open(f"/proc/{far_end}/environ") as environment:
        assert "SSH_AUTH_SOCK" not in environment.read()


@as_root
def machine_add_asks_and_is_answered_under_each_login_shell(world: World) -> None:
    host, pane = Host(world), Pane(world.tmux, "%0")
    far = host.world.home
    for shell in ("bash", "zsh", "fish", "dash", "ksh", "tcsh"):
        host.set_shell(f"/usr/bin/{shell}")
        far.write(".claude/settings.json", "{}")
        far.write(".zshrc", "")
        (far.path / ".local/state/burgee/bin-path").unlink(missing_ok=True)
        pane.submit(f"clear; burgee machine add box # {shell}")
        pane.shows(r"connect its agents\? \[y/N\]\s*\Z")
        pane.press("y", "Enter")
        pane.shows(r"settings.json\? .*\]\s*\Z")
        pane.press("y", "Enter")
        wait_for(
            "the hooks are in", lambda: far.read(".claude/settings.json"), lambda it: "hook claude" in it
        )
        pane.shows(r"\[y(/N, d for the diff|es/No)\]\s*\Z")
        pane.press("C-c")
        pane.shows(r"failed on box")


@as_root
def a_container_that_shares_claudes_folder_has_each_session_listed_once(world: World) -> None:
    world.add_claude()
    world.install(CONFIG)
    far = world.cleanup.enter_context(Container(world))
    far.add_claude()
    far.home.write(".config/burgee/config.toml", CONFIG)
    world.burgee("machine", "add", "dev", "--yes", "--", *far.boot())
    shop, local, terminal = far.claude("shop"), world.claude("api"), watch_in_tmux(world)
    lists(world, "dev:shop idle", "api idle")
    assert len(list(world.home.path.glob(".claude/sessions/*.json"))) == len((shop, local))

    ask(far, shop)
    is_told(world, "dev:shop permission")
    shows_on_all_four(world, local, terminal, "dev:shop")
    is_told(world, "dev:shop permission", "api done")
    jump(world, "dev:shop")
    terminal.shows("Do you want to")
    world.burgee("allow", request_of(world, "dev:shop"))
    terminal.shows("All built")

    world.burgee("session", "close", "dev:shop")
    lists(world, "api done")
    world.burgee("resume", "dev:shop")
    wait_for("it is back", lambda: shown_pane(far), lambda pane: pane != shop.id)
    terminal.shows("All built")
    lists(world, "dev:shop idle", "api done")
    assert alerts(far) == []


@as_root
def four_waits_are_cleared_from_one_popup(world: World) -> None:
    host = Host(world)
    far = host.world
    for machine in (world, far):
        machine.add_claude()
    world.add_codex()
    for machine in (world, far):
        machine.install(CONFIG)
    world.burgee("machine", "add", "box", "--yes")
    with host.inside():
        asking = far.claude("docs")
    command, planning = world.claude("shop"), world.claude("blog", "--permission-mode", "plan")
    codex, terminal = world.codex("api"), watch_in_tmux(world)

    options = [{"label": name, "description": f"About {name}"} for name in ("Postgres", "SQLite")]
    question = {"question": "Which database?", "header": "Data", "options": options, "multiSelect": False}
    far.model.on("choose", [Call("AskUserQuestion", {"questions": [question]})], [Say("Noted.")])
    asking.submit("choose")
    world.model.on("say hello", [Say("Hello.")])
    planning.submit("say hello")
    planning.becomes("done")
    named = re.search(r"/tmp/[\w/.-]+/plans/[\w-]+\.md", "".join(world.model.requests))
    assert named
    write = Call("Write", {"file_path": named[0], "content": "1. Split the module\n"})
    world.model.on("plan it", [write], [Call("ExitPlanMode", {})], [Say("Planned.")])
    planning.submit("plan it")
    ask(world, command)
    ask(world, codex)
    lists(world, "box:docs question", "shop permission", "blog permission", "api permission")

    def choose(label: str, preview: str) -> None:
        request_of(world, label)
        terminal.press("C-u", f"{label}@")
        terminal.shows(preview)
        time.sleep(1)

    world.tmux.run("run-shell", "burgee tmux setup")
    terminal.press("C-b", "G")
    terminal.shows(r"\^y allow")
    for label, preview in (
        ("shop", "touch built"),
        ("blog", "Split the module"),
        ("api", "The script says so"),
    ):
        choose(label, f"(?s)◆ {label} .*{preview}.*burgee allow")
        terminal.press("C-y")
        terminal.shows(f"Allowed {label}")
    choose("box:docs", "About SQLite")
    terminal.press("C-t")
    terminal.shows("A number")
    terminal.press("2", "Enter")
    terminal.shows("Answered box:docs")
    lists(world, "box:docs done", "shop done", "blog done", "api done")
    assert (command.folder / "built").exists()
    assert (codex.folder / "built").exists()
    assert "User has approved your plan" in "".join(world.model.requests)
    assert '=\\"SQLite\\"' in "".join(far.model.requests)

    for outcome, state in (("seen", "idle"), ("unread", "done")):
        terminal.press("C-s")
        terminal.shows(f"Marked box:docs {outcome}")
        lists(world, f"box:docs {state}", "shop done", "blog done", "api done")

    far.model.on("Carry on", [Say("Carried on.")])
    terminal.press("C-t")
    terminal.shows("(?s)from a peer.*Your reply")
    terminal.press("Carry on", "Enter")
    terminal.shows("Sent to box:docs")
    asking.shows("Carried on")
