"""A throwaway home. Every program in a scenario is started by `Home.run`, or descends from one that was."""

import contextlib
import ctypes
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from .waiting import PATIENCE

PR_SET_CHILD_SUBREAPER = 36


class Home:
    def __init__(self, proxy: str) -> None:
        # Daemons (tmux, Codex's server, the watcher) become our children, so `close` can find them.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        # Short, because it holds sockets.
        self.scratch = Path(tempfile.mkdtemp(prefix="bl", dir="/tmp"))
        self.path = self.scratch / "home"
        self.bin = self.path / ".local/bin"
        self.bin.mkdir(parents=True)
        (self.scratch / "tmp").mkdir()
        self.environment = {
            "HOME": str(self.path),
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "TMPDIR": str(self.scratch / "tmp"),
            "TMUX_TMPDIR": str(self.scratch),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/sh",
            "TERM": "xterm-256color",
            "HTTP_PROXY": proxy,
            "HTTPS_PROXY": proxy,
            "NO_PROXY": "127.0.0.1",
            "BURGEE_USAGE_URL": f"{proxy}/usage",
        }
        for tool in ("git", "node", "tmux"):
            found = shutil.which(tool)
            if found is None:
                raise FileNotFoundError(f"the live test needs {tool} on PATH")
            self.link(tool, Path(found))
        # Alerts must not ring or show on the desktop of whoever runs this.
        for tool in ("notify-send", "pw-play", "paplay", "aplay"):
            self.write(f".local/bin/{tool}", "#!/bin/sh\n")
            (self.bin / tool).chmod(0o755)

    def link(self, name: str, program: Path) -> None:
        (self.bin / name).symlink_to(program)

    def write(self, relative: str, text: str) -> None:
        path = self.path / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def read(self, relative: str) -> str:
        """A file's text; empty if there is none."""
        path = self.path / relative
        return path.read_text() if path.exists() else ""

    def run(self, *command: str | Path, check: bool = True) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            command,
            env=self.environment,
            cwd=self.path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        if check and result.returncode != 0:
            raise RuntimeError(f"{command} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
        return result

    def processes(self) -> dict[int, list[str]]:
        """The command line of everything running that the scenario started."""
        found = {}
        parents = [os.getpid()]
        while parents:
            for pid in children(parents.pop()):
                parents.append(pid)
                with contextlib.suppress(OSError):
                    if line := Path(f"/proc/{pid}/cmdline").read_text(errors="replace"):
                        found[pid] = line.rstrip("\0").split("\0")
        return found

    def close(self) -> None:
        while ours := children(os.getpid()):
            for pid in ours:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
        # Codex keeps its server's socket outside the home, behind this link.
        for link in self.path.glob(".codex*/app-server-control/*.sock"):
            link.resolve().unlink(missing_ok=True)
        shutil.rmtree(self.scratch)


def children(parent: int) -> list[int]:
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            if int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1]) == parent:
                found.append(int(pid))
    return found
