"""A second machine for a scenario: a host behind a real sshd, or a container. Both need root."""

import contextlib
import ctypes
import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .home import Home, children
from .waiting import wait_for
from .world import World

CLONE_NEWNET = 0x40000000
# Reserved for documentation, and used only between two namespaces that reach nothing else.
NEAR, FAR = "192.0.2.1", "192.0.2.2"


def start(home: Home, *command: str | Path) -> int:
    """Leaves a program running until the home is closed."""
    with (home.scratch / "daemons.log").open("a") as log:
        actions = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            *[(os.POSIX_SPAWN_DUP2, log.fileno(), stream) for stream in (1, 2)],
        ]
        return os.posix_spawnp(command[0], command, home.environment, file_actions=actions)


class Host:
    """`box`, in a network namespace. The near `ssh` runs in another, with a veth pair between them."""

    def __init__(self, near: World) -> None:
        self.near, cleanup = near, near.cleanup
        self.ours, self.theirs = (f"{near.home.scratch.name}-{end}" for end in ("near", "far"))
        for name in (self.ours, self.theirs):
            self.ip("netns", "add", name)
            cleanup.callback(self.ip, "netns", "delete", name)
        self.ip("-n", self.ours, "link", "add", "wire", "type", "veth", "peer", "wire", "netns", self.theirs)
        for name, address in ((self.ours, NEAR), (self.theirs, FAR)):
            self.ip("-n", name, "address", "add", f"{address}/30", "dev", "wire")
            for device in ("lo", "wire"):
                self.ip("-n", name, "link", "set", device, "up")
        with self.inside():
            self.world = cleanup.enter_context(World(near.options))
            self.start_sshd()
        self.wrap_ssh()

    def ip(self, *arguments: str) -> None:
        self.near.home.run(shutil.which("ip") or "/usr/sbin/ip", *arguments)

    @contextlib.contextmanager
    def inside(self) -> Iterator[None]:
        """What is started meanwhile has the host's network."""

        def enter(namespace: int) -> None:
            if ctypes.CDLL(None, use_errno=True).setns(namespace, CLONE_NEWNET) != 0:
                raise OSError(ctypes.get_errno(), "setns")

        with (
            Path("/proc/thread-self/ns/net").open() as ours,
            Path("/run/netns", self.theirs).open() as theirs,
        ):
            enter(theirs.fileno())
            try:
                yield
            finally:
                enter(ours.fileno())

    def start_sshd(self) -> None:
        """sshd takes a home from the user database, so it gets a database of its own, and no profile."""
        home, keys = self.world.home, self.near.home.scratch
        for key in ("host", "user"):
            home.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", key, "-f", keys / key)
        self.set_shell("/bin/sh")
        files = {
            "shadow": "root:*:19000::::::\n",
            "profile": "",
            "banner": "Authorised use only.\n",
            "sshd_config": f"""
                ListenAddress {FAR}
                HostKey {keys}/host
                AuthorizedKeysFile {keys}/user.pub
                AuthenticationMethods publickey
                Banner {home.scratch}/banner
                PermitUserRC no
                PidFile none
                PrintLastLog no
                PrintMotd no
                StrictModes no
                MaxStartups 100
                SetEnv TMUX_TMPDIR={home.scratch} BURGEE_USAGE_URL={home.environment["BURGEE_USAGE_URL"]}
                """,
        }
        for name, text in files.items():
            (home.scratch / name).write_text(text)
        script = f"""cd {home.scratch}
            for name in passwd shadow profile; do mount --bind $name /etc/$name; done
            mount -t tmpfs run /run; mount -t tmpfs log /var/log; mkdir -m 755 /run/sshd
            exec env -i /usr/sbin/sshd -D -e -f {home.scratch}/sshd_config"""
        start(home, "unshare", "--mount", "sh", "-ec", script)
        wait_for("sshd listens", self.log, lambda log: "Server listening" in log)

    def set_shell(self, shell: str) -> None:
        home = self.world.home
        users = f"root:x:0:0::{home.path}:{shell}\nsshd:x:100:65534::/run/sshd:/bin/false\n"
        (home.scratch / "passwd").write_text(users)

    def wrap_ssh(self) -> None:
        """ssh takes no notice of HOME either, so it is given every file that it would look for there."""
        home = self.near.home
        (home.scratch / "known_hosts").write_text(f"{FAR} {(home.scratch / 'host.pub').read_text()}")
        (home.scratch / "ssh_config").write_text(f"""
            HostName {FAR}
            User root
            IdentityFile {home.scratch}/user
            IdentitiesOnly yes
            UserKnownHostsFile {home.scratch}/known_hosts
            GlobalKnownHostsFile /dev/null
            ForwardAgent yes
            """)
        ssh = f"nsenter --net=/run/netns/{self.ours} /usr/bin/ssh -F {home.scratch}/ssh_config"
        home.write(".local/bin/ssh", f'#!/bin/sh\nexec {ssh} "$@"\n')
        (home.bin / "ssh").chmod(0o755)

    def log(self) -> str:
        return (self.world.home.scratch / "daemons.log").read_text()

    def cut(self) -> None:
        """Packets vanish in both directions, and neither end is told."""
        for name, peer in ((self.ours, FAR), (self.theirs, NEAR)):
            self.ip("-n", name, "neighbour", "replace", peer, "lladdr", "02:00:00:00:00:01", "dev", "wire")

    def restore(self) -> None:
        for name, peer in ((self.ours, FAR), (self.theirs, NEAR)):
            self.ip("-n", name, "neighbour", "delete", peer, "dev", "wire")


class ContainedHome(Home):
    entrance: tuple[str, ...] = ()

    def run(self, *command: str | Path, check: bool = True) -> subprocess.CompletedProcess[str]:
        return super().run(*self.entrance, *command, check=check)


class Container(World):
    """Has pids and mounts of its own, and a home of its own but for the near world's `~/.claude`."""

    def __init__(self, near: World) -> None:
        super().__init__(near.options)
        shutil.rmtree(self.home.scratch)
        self.home = home = ContainedHome(proxy=self.model.url)
        self.projects = [home.path / "src" / folder.name for folder in self.projects]
        self.shared = [near.home.path / ".claude", home.path / ".claude"]

    def boot(self) -> list[str]:
        """Returns a command that runs a program in it, as `docker exec` would: with a bare environment."""
        script = f"mount --bind {shlex.join(map(str, self.shared))}; touch ~/up; while :; do sleep 600; done"
        unshare = start(self.home, "unshare", "--pid", "--fork", "--mount-proc", "sh", "-ec", script)
        wait_for("the container is up", (self.home.path / "up").exists)
        entrance = ("nsenter", "--target", str(children(unshare)[0]), "--pid", "--mount")
        assert isinstance(self.home, ContainedHome)
        self.home.entrance = entrance
        kept = [f"{name}={self.home.environment[name]}" for name in ("HOME", "TERM", "TMUX_TMPDIR")]
        return [*entrance, "env", "-i", "PATH=/usr/bin:/bin", "SHELL=/bin/false", *kept]

    def __exit__(self, *_: object) -> None:
        # Its first process ends only once all the others have been waited for, in whatever order they go.
        with contextlib.suppress(ChildProcessError):
            while True:
                for pid in children(os.getpid()):
                    os.kill(pid, signal.SIGKILL)
                os.wait()
        super().__exit__()
