"""Starting Codex with no onboarding and no account."""

import re
from pathlib import Path

from .agent import Agent
from .home import Home
from .tmux import Pane
from .waiting import wait_for

READY = r"(?i)gpt-6\.2-sol .*~/src/"
DIALOG = r"Would you like to run"
REVIEW = r"Trust all and continue"

CONFIG = """\
model = "gpt-6.2-sol"
model_provider = "scripted"
check_for_update_on_startup = false

[model_providers.scripted]
name = "Scripted"
base_url = "{url}/v1"
wire_api = "responses"
experimental_bearer_token = "made-up"
"""


def prepare(home: Home, model_url: str, projects: list[Path]) -> None:
    trusted = "".join(f'\n[projects."{folder}"]\ntrust_level = "trusted"\n' for folder in projects)
    home.write(".codex/config.toml", CONFIG.format(url=model_url) + trusted)


def trust_hooks(pane: Pane) -> None:
    """Codex throws away keys typed as the dialog opens, so its number is pressed until it is selected."""

    def select() -> str:
        screen = pane.screen()
        if choice := re.search(rf"^  (\d)\. {REVIEW}", screen, re.MULTILINE):
            pane.press(choice[1])
        return screen

    wait_for("trusting is selected", select, re.compile(rf"› \d\. {REVIEW}").search)
    pane.press("Enter")
    pane.shows(READY)


AGENT = Agent("codex", "@openai/codex", "0.177.3", prepare, READY, DIALOG, yes="y")
