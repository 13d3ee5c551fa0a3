"""Reads the topics that a user edited in a workspace of version 2.

That kept a Parquet file for each edit, with the group of each passage and the groups of each topic.
"""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from dmsc_core.stored_tables import read_parquet
from dmsc_core.topics.state import EarlierTopic

AFRESH = "Grouped afresh"  # the edit that dropped all earlier ones


def _read(path: Path) -> tuple[str, dict[int, dict[str, Any]], pd.Series]:
    """Return a state's edit in words, its topics by id, and each passage's group by its key."""
    table = read_parquet(path)
    state = json.loads(table.schema.metadata[b"state"])
    groups = pd.Series(table["group"].to_numpy(), table["key"].to_numpy())
    return state["edit"], {topic["id"]: topic for topic in state["topics"]}, groups


def edited_topics(folder: Path) -> tuple[EarlierTopic, ...]:
    """Return the topics that were named, merged, split, hidden or listed, as they last were."""
    if not (files := sorted(folder.glob("state-*.parquet"))):
        return ()
    edit, topics, groups = _read(files[0])
    # If the first states are no longer kept, any topic may have been edited in them.
    edited = set(topics) if edit not in ("", AFRESH) else set()
    for path in files[1:]:
        before, placed = topics, groups.index[groups >= 0]
        edit, topics, groups = _read(path)
        edited |= {number for number in before if topics.get(number) != before[number]}
        # A new topic was split off if its passages had a group before. Otherwise an export came.
        split_off = set(groups[groups.index.isin(placed)])
        edited |= {n for n in topics.keys() - before if split_off.intersection(topics[n]["groups"])}
        if edit == AFRESH:
            edited = set()
    return tuple(
        EarlierTopic(
            topic["name"],
            topic["polarity"],
            topic["apart"] == "hidden",
            tuple(groups.index[groups.isin(topic["groups"])].tolist()),
        )
        for number, topic in topics.items()
        if number in edited
    )
