"""Starting Gemini CLI with no onboarding and no account."""

import json
from pathlib import Path

from .agent import Agent
from .home import Home

SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "model": {"name": "gemini-2.5-pro"},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "tools": {"useRipgrep": False},
}


def prepare(home: Home, model_url: str, projects: list[Path]) -> None:
    home.environment |= {"GEMINI_API_KEY": "made-up", "GOOGLE_GEMINI_BASE_URL": model_url}
    home.write(".gemini/settings.json", json.dumps(SETTINGS, indent=2))
    home.write(".gemini/trustedFolders.json", json.dumps(dict.fromkeys(map(str, projects), "TRUST_FOLDER")))


AGENT = Agent("gemini", "@google/gemini-cli", "0.72.0", prepare, "Type your message", "Allow once")
