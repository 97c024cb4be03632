"""What the rig must know to run an agent."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .home import Home


@dataclass(frozen=True)
class Agent:
    # Its command, and burgee's name for it.
    name: str
    package: str
    version: str
    # Writes the settings that start it with no onboarding and no account, given the model's address and the
    # projects to trust.
    prepare: Callable[[Home, str, list[Path]], None]
    # What the screen shows when it takes a prompt, and while it asks to run a command.
    ready: str
    dialog: str
    # The key that allows the command.
    yes: str = "Enter"
