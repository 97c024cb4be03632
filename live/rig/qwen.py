"""Starting Qwen Code with no onboarding and no account."""

import json
from pathlib import Path

from .agent import Agent
from .chat_api import MODEL
from .home import Home

SETTINGS = {
    "general": {"enableAutoUpdate": False},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "openai"}},
    # By default a model decides what to allow.
    "tools": {"approvalMode": "default", "useRipgrep": False},
}


def prepare(home: Home, model_url: str, _projects: list[Path]) -> None:
    home.write(".qwen/settings.json", json.dumps(SETTINGS, indent=2))
    # Not in the environment, where other agents would take them up.
    home.write(
        ".qwen/.env", f"OPENAI_API_KEY=made-up\nOPENAI_BASE_URL={model_url}/v1\nOPENAI_MODEL={MODEL}\n"
    )


AGENT = Agent("qwen", "@qwen-code/qwen-code", "0.24.4", prepare, "Type your message", "Yes, allow once")
