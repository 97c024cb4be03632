"""All that one scenario has: a home, a scripted model, a tmux server, burgee and the agents."""

import contextlib
import json
import re
import shlex
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from . import claude, codex, copilot, gemini, opencode, pi, qwen
from .agent import Agent
from .home import Home
from .model import Model
from .npm import Package
from .script import Json
from .session import Session
from .tmux import Tmux

AGENTS = {module.AGENT.name: module.AGENT for module in (claude, codex, gemini, copilot, opencode, pi, qwen)}
# Each is a git repository in ~/src. Give each session a project of its own.
PROJECTS = ("shop", "blog", "docs", "api", *AGENTS)


@dataclass
class Options:
    burgee: Path
    # By the agent's name.
    packages: dict[str, Package]
    save_feed: Path | None


class World:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.model = Model()
        self.home = Home(proxy=self.model.url)
        self.projects = [self.home.path / "src" / name for name in PROJECTS]
        # What must last until a failure has been described.
        self.cleanup = contextlib.ExitStack()

    def __enter__(self) -> Self:
        shutil.copy(self.options.burgee, self.home.bin / "burgee")
        for folder in self.projects:
            self.home.run("git", "init", "--quiet", "--initial-branch=main", folder)
        return self

    def __exit__(self, *_: object) -> None:
        self.cleanup.close()
        self.home.close()
        self.model.close()

    def add(self, agent: Agent) -> None:
        """Puts an agent on the machine. Comes before `install`."""
        self.home.link(agent.name, self.options.packages[agent.name].program)
        agent.prepare(self.home, self.model.url, self.projects)

    def add_claude(self, subscription: bool = False) -> None:
        self.home.link("claude", self.options.packages["claude"].program)
        claude.prepare(self.home, self.model.url, self.projects, subscription)

    def add_codex(self) -> None:
        self.add(codex.AGENT)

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

    def stored(self) -> Json:
        state: Json = json.loads(self.home.read(".local/state/burgee/state.json"))
        return state

    def claude(self, project: str, *arguments: str, beside: Session | None = None) -> Session:
        return self.open(claude.AGENT, project, *arguments, beside=beside)

    def codex(self, project: str, *arguments: str, beside: Session | None = None) -> Session:
        return self.open(codex.AGENT, project, *arguments, beside=beside)

    def open(self, agent: Agent, project: str, *arguments: str, beside: Session | None = None) -> Session:
        """Starts an agent in a new window named after the project, or in a pane beside another.

        Trusts any new hooks in Codex's own dialog, as the user would.
        """
        session = self.start(agent.name, project, arguments, agent.dialog, beside)
        if codex.REVIEW in session.shows(f"{agent.ready}|{codex.REVIEW}"):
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
