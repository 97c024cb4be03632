"""What tmux shows: the pane in view, and each window's mark."""

import re

from .session import Session
from .waiting import wait_for
from .world import World


def shown_pane(world: World) -> str:
    return world.tmux.run("list-clients", "-F", "#{pane_id}")


def in_pane(world: World, like: Session, pane: str) -> Session:
    return Session(world.tmux, pane, like.agent, like.folder, world.view, like.dialog)


def glyphs(world: World) -> dict[str, str]:
    """Each window's glyph without its colours; a window with none is left out."""
    lines = world.tmux.run("list-windows", "-F", "#{window_name} #{@burgee_window}").splitlines()
    windows = (re.sub(r"#\[.*?\]", "", line).split(maxsplit=1) for line in lines)
    return {window[0]: window[1].strip() for window in windows if window[1:]}


def marks(world: World, *groups: set[str]) -> None:
    """Waits until exactly these windows have glyphs: the same within a group, and different between."""

    def grouped() -> set[frozenset[str]]:
        shown = glyphs(world)
        return {frozenset(name for name in shown if shown[name] == glyph) for glyph in shown.values()}

    wait_for(f"the glyphs are on {groups}", grouped, lambda found: found == set(map(frozenset, groups)))
