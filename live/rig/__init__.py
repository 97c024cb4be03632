"""What a scenario is written with. A scenario is a function of a `World`, marked `@scenario`."""

from collections.abc import Callable

from .agent import Agent
from .limits import FIVE_HOURS, SEVEN_DAYS
from .npm import Package
from .script import Call, Pause, Run, Say
from .session import Session
from .tmux import Pane
from .waiting import wait_for
from .world import AGENTS, Options, World

__all__ = [
    "AGENTS",
    "FIVE_HOURS",
    "SCENARIOS",
    "SEVEN_DAYS",
    "Agent",
    "Call",
    "Options",
    "Package",
    "Pane",
    "Pause",
    "Run",
    "Say",
    "Session",
    "World",
    "scenario",
    "wait_for",
]

Scenario = Callable[[World], None]
SCENARIOS: dict[str, Scenario] = {}


def scenario(function: Scenario) -> Scenario:
    SCENARIOS[f"{function.__module__.removeprefix('scenarios.')}.{function.__name__}"] = function
    return function
