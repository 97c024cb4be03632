"""Starting Pi with no onboarding and no account."""

import json
from pathlib import Path

from .agent import Agent
from .chat_api import MODEL, WINDOW
from .home import Home

# Pi asks nothing by itself. This example in its package asks before `rm -r`.
GATE = "examples/extensions/permission-gate.ts"


def prepare(home: Home, model_url: str, _projects: list[Path]) -> None:
    home.environment["PI_OFFLINE"] = "1"
    scripted = {
        "api": "openai-completions",
        "apiKey": "made-up",
        "baseUrl": f"{model_url}/v1",
        "models": [{"id": MODEL, "contextWindow": WINDOW}],
    }
    home.write(".pi/agent/models.json", json.dumps({"providers": {"scripted": scripted}}))
    gate = next(above / GATE for above in (home.bin / "pi").resolve().parents if (above / GATE).exists())
    settings = {"defaultProvider": "scripted", "defaultModel": MODEL, "extensions": [str(gate)]}
    home.write(".pi/agent/settings.json", json.dumps(settings))


AGENT = Agent("pi", "@earendil-works/pi-coding-agent", "1.11.0", prepare, MODEL, r"Allow\?")
