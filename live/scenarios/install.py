"""What `burgee install`, `doctor` and the plugin do to the real agents."""

import json
import re
import shutil
from pathlib import Path

from rig import Run, Say, World, scenario, wait_for

REPOSITORY = Path(__file__).resolve().parents[2]
SETTINGS = ".claude/settings.json"
HOOK_ERROR = r"(?i)hook.*(error|failed)|not found"


@scenario
def status_line_is_wrapped(world: World) -> None:
    world.add_claude()
    line = {"type": "command", "command": 'echo "it\'s my own line"'}
    before = json.dumps(json.loads(world.home.read(SETTINGS)) | {"statusLine": line})
    world.home.write(SETTINGS, before)
    world.install()
    idle, blocked = world.claude("shop"), world.claude("blog")
    idle.shows("it's my own line")
    world.model.on("publish", [Run("touch published")])
    blocked.submit("publish")
    blocked.asks()
    # Nothing happens in this session, so only the refresh interval can bring the news.
    idle.shows("blog")
    # The rig's tmux reads no config, and doctor judges every server that has a session.
    world.tmux.run("run-shell", "burgee tmux setup")
    assert "Claude Code's hooks arrive" in world.burgee("doctor")
    world.burgee("uninstall", "--yes")
    assert json.loads(world.home.read(SETTINGS))["statusLine"] == line


@scenario
def settings_are_harmless_without_burgee(world: World) -> None:
    world.add_claude()
    line = {"type": "command", "command": 'echo "it\'s my own line"'}
    world.home.write(SETTINGS, json.dumps(json.loads(world.home.read(SETTINGS)) | {"statusLine": line}))
    world.install()
    program = world.home.bin / "burgee"
    program.unlink()
    world.model.on("look", [Run("ls"), Say("Looked around.")])

    session = world.claude("shop")
    session.submit("look")
    session.shows("Looked around")
    screen = session.shows("it's my own line")
    session.submit("/exit")
    screen += session.shows("claude --resume")
    assert not re.search(HOOK_ERROR, screen), screen

    # The same search does find the errors of a hook with no guard.
    unguarded = {"hooks": [{"type": "command", "command": f"{program} hook claude"}]}
    settings = json.loads(world.home.read(SETTINGS))
    settings["hooks"] = {event: [unguarded] for event in settings["hooks"]}
    world.home.write(SETTINGS, json.dumps(settings))
    control = world.claude("blog")
    control.submit("look")
    control.shows(HOOK_ERROR)


@scenario
def a_container_leaves_the_hosts_sessions_alone(world: World) -> None:
    """With no hooks, only the `pidDomain` of the real registry says whose session this is."""
    world.add_claude()
    world.model.on("publish", [Run("touch published")])
    session = world.claude("shop")
    session.submit("publish")
    session.asks()
    # Another machine has the same pids, so that nothing but its id tells it from this one.
    world.home.write("machine-id", "0123456789abcdef0123456789abcdef\n")
    guests = [("-Urpf", "mount -t proc proc /proc")]
    if Path("/etc/machine-id").exists() and Path("/etc/machine-id").read_text().strip():
        guests.append(("-Ur", "mount --bind machine-id /etc/machine-id"))
    for flags, prepare in guests:
        listed = world.home.run("unshare", "-m", flags, "sh", "-c", f"{prepare} && burgee status --json")
        assert json.loads(listed.stdout)["sessions"] == [], listed.stdout
        assert session.row()["state"] == "permission"


@scenario
def doctor_follows_codex_trust(world: World) -> None:
    world.add_codex()
    world.install()
    untrusted = world.home.run("burgee", "doctor", check=False)
    assert untrusted.returncode == 1 and "/hooks" in untrusted.stdout, untrusted.stdout
    world.codex("shop")
    world.tmux.run("run-shell", "burgee tmux setup")
    assert "Codex trusts them" in world.burgee("doctor")


@scenario
def plugin_never_doubles_an_event(world: World) -> None:
    world.add_claude()
    market = world.home.path / "market"
    for name in (".claude-plugin", "statusline"):
        shutil.copytree(REPOSITORY / name, market / name)
    for folder in (market, market / "statusline"):
        world.home.run("claude", "plugin", "validate", "--strict", folder)
    world.install()
    world.home.run("claude", "plugin", "marketplace", "add", market)
    world.home.run("claude", "plugin", "install", "burgee@burgee")

    # With no watcher and no status line to drain it, the spool holds one file for each delivery.
    world.home.environment["BURGEE_AUTOSTART"] = "0"
    world.burgee("watch", "--stop")
    world.model.on("count", [Say("Counted.")])
    for prompt, has_own_hooks in (("count-both", True), ("count-plugin", False)):
        assert ("hooks" in json.loads(world.home.read(SETTINGS))) == has_own_hooks
        world.home.run("claude", "--print", prompt)
        records = [path.read_text() for path in world.home.path.glob(".local/state/burgee/spool/*.json")]
        assert sum(prompt in record for record in records) == 1, records
        world.install()


@scenario
def permission_prompt_reaches_the_feed(world: World) -> None:
    world.add_claude()
    world.install()
    world.model.on("run the tests", [Run("touch tested")])
    session = world.claude("api")
    session.submit("run the tests")
    session.asks()
    feed = wait_for(
        "the feed has the prompt",
        world.feed,
        lambda feed: "touch tested" in json.dumps(feed) and feed["counts"]["permission"] == 1,
    )
    assert (feed["sessions"][0]["state"], feed["sessions"][0]["project"]) == ("permission", "api")
    if world.options.save_feed:
        world.options.save_feed.write_text(json.dumps(feed))
