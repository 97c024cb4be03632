"""Starting Claude Code with no onboarding and no account."""

import json
from pathlib import Path

from .agent import Agent
from .home import Home

KEY = "a-made-up-key-for-the-scripted-model"
READY = r"^❯[\s\S]*(shortcuts|mode on)"
DIALOG = r"Do you want to"


def prepare(home: Home, model_url: str, projects: list[Path], subscription: bool = False) -> None:
    """Claude Code reports plan limits only when it has a subscription's token."""
    home.environment |= {
        "CLAUDE_CODE_OAUTH_TOKEN" if subscription else "ANTHROPIC_API_KEY": KEY,
        "ANTHROPIC_BASE_URL": model_url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }
    state = {
        "hasCompletedOnboarding": True,
        "hasSeenAutoDefaultNudge": True,
        "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
        "projects": {str(folder): {"hasTrustDialogAccepted": True} for folder in projects},
    }
    home.write(".claude.json", json.dumps(state))
    home.write(".claude/settings.json", json.dumps({"permissions": {"defaultMode": "default"}}, indent=2))


AGENT = Agent("claude", "@anthropic-ai/claude-code", "2.1.358", prepare, READY, DIALOG)
