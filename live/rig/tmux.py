"""A tmux server on a private socket, and its panes."""

import re
import shlex
import time
from dataclasses import dataclass

from .home import Home
from .waiting import wait_for


class Tmux:
    """Starts with one session, `main`, whose first window, `shell`, holds pane `%0`."""

    def __init__(self, home: Home, name: str) -> None:
        self.home = home
        self.socket = home.scratch / f"{name}.sock"
        self.run("new-session", "-d", "-s", "main", "-n", "shell", "-x", "160", "-y", "45", "sh")

    def run(self, *arguments: str) -> str:
        command = ("tmux", "-u", "-f", "/dev/null", "-S", str(self.socket), *arguments)
        return self.home.run(*command).stdout.removesuffix("\n")

    def panes(self) -> list["Pane"]:
        return [Pane(self, pane) for pane in self.run("list-panes", "-a", "-F", "#{pane_id}").split()]

    def attach(self) -> "Pane":
        """Attaches a client, inside a second server. The pane returned shows what a user would see."""
        terminal = Tmux(self.home, f"{self.socket.stem}-terminal")
        terminal.run("set", "-g", "status", "off")
        client = f"TMUX= exec tmux -u -S {shlex.quote(str(self.socket))} attach -t main"
        terminal.run("respawn-pane", "-k", "-t", "%0", client)
        wait_for("a client attaches", lambda: self.run("list-clients"))
        return Pane(terminal, "%0")


@dataclass
class Pane:
    tmux: Tmux
    id: str

    def screen(self) -> str:
        return self.tmux.run("capture-pane", "-p", "-t", self.id)

    def format(self, text: str) -> str:
        return self.tmux.run("display-message", "-p", "-t", self.id, text)

    def shows(self, pattern: str) -> str:
        """Waits for a regular expression to match, and returns the screen."""
        return wait_for(f"{self.id} shows {pattern!r}", self.screen, re.compile(pattern, re.MULTILINE).search)

    def press(self, *keys: str) -> None:
        self.tmux.run("send-keys", "-t", self.id, *keys)

    def submit(self, text: str) -> None:
        """As a paste, since the agents take an Enter that follows fast typing for part of the text."""
        before = self.screen().count(text)
        self.tmux.run("set-buffer", "--", text)
        self.tmux.run("paste-buffer", "-dp", "-t", self.id)
        wait_for(f"{text!r} is typed", self.screen, lambda screen: screen.count(text) > before)
        # Gemini takes an Enter just after a paste for a new line.
        time.sleep(0.3)
        self.press("Enter")
