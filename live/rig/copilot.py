"""Starting Copilot CLI with no onboarding and no account."""

import json
from pathlib import Path

from .agent import Agent
from .chat_api import MODEL, WINDOW
from .home import Home


def prepare(home: Home, model_url: str, projects: list[Path]) -> None:
    home.environment |= {
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_MODEL": MODEL,
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{model_url}/v1",
        "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": str(WINDOW),
    }
    home.write(".copilot/config.json", json.dumps({"trustedFolders": list(map(str, projects))}))
    home.write(".copilot/settings.json", json.dumps({"banner": "never"}))


AGENT = Agent("copilot", "@github/copilot", "1.0.102", prepare, MODEL, "Do you want to")
