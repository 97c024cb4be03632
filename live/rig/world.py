"""All that one scenario has: a home, a scripted model, a tmux server, burgee and the agents."""

import json
import re
import shlex
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from . import claude, codex
from .home import Home
from .model import Model
from .npm import Package
from .script import Json
from .session import Session
from .tmux import Tmux

# Each is a git repository in ~/src. Give each session a project of its own.
PROJECTS = ("shop", "blog", "docs", "api")


@dataclass
class Options:
    burgee: Path
    claude: Package
    codex: Package
    save_feed: Path | None


class World:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.model = Model()
        self.home = Home(proxy=self.model.url)
        self.projects = [self.home.path / "src" / name for name in PROJECTS]

    def __enter__(self) -> Self:
        shutil.copy(self.options.burgee, self.home.bin / "burgee")
        for folder in self.projects:
            self.home.run("git", "init", "--quiet", "--initial-branch=main", folder)
        return self

    def __exit__(self, *_: object) -> None:
        self.home.close()
        self.model.close()

    def add_claude(self, subscription: bool = False) -> None:
        """Puts Claude Code on the machine. Comes before `install`."""
        self.home.link("claude", self.options.claude.program)
        claude.prepare(self.home, self.model.url, self.projects, subscription)

    def add_codex(self) -> None:
        """Puts Codex on the machine. Comes before `install`."""
        self.home.link("codex", self.options.codex.program)
        codex.prepare(self.home, self.model.url, self.projects)

    def install(self, config: str = "") -> str:
        if config:
            self.home.write(".config/burgee/config.toml", config)
        return self.burgee("install", "--yes")

    @cached_property
    def tmux(self) -> Tmux:
        """Started on first use, with the environment as it is then."""
        return Tmux(self.home, "agents")

    def burgee(self, *arguments: str) -> str:
        """Runs burgee, requires success, and returns what it printed."""
        return self.home.run("burgee", *arguments).stdout

    def view(self) -> Json:
        view: Json = json.loads(self.burgee("status", "--json"))
        return view

    def feed(self) -> Json:
        feed: Json = json.loads(self.home.read(".local/state/burgee/widget/feed.json") or "{}")
        return feed

    def claude(self, project: str, *arguments: str, beside: Session | None = None) -> Session:
        """Starts Claude Code in a new window named after the project, or in a pane beside another."""
        session = self.start("claude", project, arguments, claude.DIALOG, beside)
        session.shows(claude.READY)
        return session

    def codex(self, project: str, *arguments: str, beside: Session | None = None) -> Session:
        """As `claude`. Trusts any new hooks in Codex's own dialog, as the user would."""
        session = self.start("codex", project, arguments, codex.DIALOG, beside)
        if codex.REVIEW in session.shows(f"{codex.READY}|{codex.REVIEW}"):
            codex.trust_hooks(session)
        return session

    def start(
        self, agent: str, project: str, arguments: tuple[str, ...], dialog: str, beside: Session | None
    ) -> Session:
        folder = self.home.path / "src" / project
        where = ("split-window", "-t", beside.id) if beside else ("new-window", "-n", project)
        command = f"{shlex.join([agent, *arguments])}; exec sh"
        pane = self.tmux.run(*where, "-dP", "-F", "#{pane_id}", "-c", str(folder), command)
        return Session(self.tmux, pane, agent, folder, self.view, dialog)

    def describe(self) -> str:
        """What a failure left on the screens, in the view and in the log."""
        parts = {f"pane {pane.id}": re.sub(r"\n\s*\n", "\n", pane.screen()) for pane in self.tmux.panes()}
        parts["view"] = self.home.run("burgee", "status", "--json", check=False).stdout
        parts["log"] = self.home.read(".local/state/burgee/burgee.log")
        return "\n".join(f"--- {title}\n{text}" for title, text in parts.items())
