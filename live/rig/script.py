"""What the scripted model says, whichever agent is asking."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass
class Say:
    text: str


@dataclass
class Run:
    """A shell command. Claude Code asks before any that writes; Codex is made to ask for each."""

    command: str


@dataclass
class Call:
    """Any tool, by the agent's own name for it."""

    tool: str
    arguments: Json


@dataclass
class Pause:
    """Keeps the reply open, and so the agent working, until the scenario calls `release`."""

    released: threading.Event = field(default_factory=threading.Event)

    def release(self) -> None:
        self.released.set()


Part = Say | Run | Call | Pause


class Script:
    def __init__(self) -> None:
        self.replies: dict[str, tuple[list[Part], ...]] = {}

    def on(self, prompt: str, *replies: list[Part]) -> None:
        """The first reply answers a prompt that holds this text; each later one, a tool's result."""
        self.replies[prompt] = replies

    def reply(self, newest_first: Iterable[str | None]) -> list[Part]:
        """Takes the conversation backwards: the user's texts, and `None` for each reply already given."""
        given = 0
        for text in newest_first:
            if text is None:
                given += 1
            elif replies := next((r for prompt, r in self.replies.items() if prompt in text), None):
                return replies[given] if given < len(replies) else [Say("Nothing more is scripted.")]
        return [Say("Nothing is scripted for that.")]
