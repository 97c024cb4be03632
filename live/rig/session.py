"""An agent in a pane, and what burgee says of it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .script import Json
from .tmux import Pane
from .waiting import wait_for


@dataclass
class Session(Pane):
    agent: str
    folder: Path
    view: Callable[[], Json]
    # What the screen shows while it asks to run a command.
    dialog: str

    def row(self) -> Json:
        """Its row in the view, a live one before an ended one; empty if it has none.

        Found by folder, so that burgee's idea of the pane is tested and not relied on.
        """
        ours = (self.agent, str(self.folder))
        return next((row for row in self.view()["sessions"] if (row["agent"], row["cwd"]) == ours), {})

    def becomes(self, state: str) -> Json:
        return wait_for(f"{self.folder.name} is {state}", self.row, lambda row: row.get("state") == state)

    def asks(self) -> Json:
        """Waits for a permission dialog, on the screen and then in the view."""
        self.shows(self.dialog)
        return self.becomes("permission")
