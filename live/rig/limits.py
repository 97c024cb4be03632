"""The plan limits that the scripted model reports to both agents."""

import time
from dataclasses import dataclass


@dataclass
class Limit:
    minutes: int
    percent: int
    resets_at: int


FIVE_HOURS = Limit(minutes=300, percent=37, resets_at=int(time.time()) + 4 * 3600)
SEVEN_DAYS = Limit(minutes=10_080, percent=61, resets_at=int(time.time()) + 3 * 86_400)
