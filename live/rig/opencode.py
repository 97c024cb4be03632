"""Starting OpenCode with no onboarding and no account."""

import json
from pathlib import Path

from .agent import Agent
from .chat_api import MODEL, WINDOW
from .home import Home


def prepare(home: Home, model_url: str, _projects: list[Path]) -> None:
    home.environment |= {
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "npm_config_offline": "true",
    }
    scripted = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"apiKey": "made-up", "baseURL": f"{model_url}/v1"},
        "models": {MODEL: {"limit": {"context": WINDOW, "output": 4000}}},
    }
    config = {"provider": {"scripted": scripted}, "model": f"scripted/{MODEL}", "permission": {"bash": "ask"}}
    home.write(".config/opencode/opencode.json", json.dumps(config))


AGENT = Agent("opencode", "opencode-ai", "1.19.5", prepare, MODEL, "Permission required")
