"""Starting Codex with no onboarding and no account."""

from pathlib import Path

from .home import Home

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
