"""Scenarios wait for a condition, never for a time."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Only guards against a hang: an agent's first start on a busy machine is slow.
PATIENCE = 120


def wait_for(what: str, look: Callable[[], T], accept: Callable[[T], object] = bool) -> T:
    """Polls `look` until `accept` likes the result, and returns that."""
    deadline = time.monotonic() + PATIENCE
    while not accept(seen := look()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting until {what}; last saw:\n{seen}")
        time.sleep(0.25)
    return seen
