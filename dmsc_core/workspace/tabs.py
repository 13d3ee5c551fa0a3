"""Stores each browser tab's filters and selections, so that they outlast a reload or a restart."""

import json
from typing import Any

from dmsc_core.workspace.store import Workspace

MOST_TABS = 200


def load(workspace: Workspace, tab: str) -> dict[str, Any] | None:
    """Return a tab's view, or None if the tab is unknown."""
    found = workspace.query("SELECT view FROM tabs WHERE id = ?", (tab,))
    return json.loads(found[0]["view"]) if found else None


def save(workspace: Workspace, tab: str, view: dict[str, Any]) -> None:
    """Store a tab's view, and forget the tabs that have been unchanged the longest."""
    with workspace.database(write=True) as db:
        db.execute("REPLACE INTO tabs VALUES (?, ?)", (tab, json.dumps(view, default=str)))
        db.execute(
            "DELETE FROM tabs WHERE rowid NOT IN (SELECT rowid FROM tabs ORDER BY 1 DESC LIMIT ?)",
            (MOST_TABS,),
        )
