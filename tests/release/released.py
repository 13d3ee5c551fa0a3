"""What the release tests and the script that wrote their fixtures share. Public surfaces only."""

import contextlib
import inspect
import io
import json
import runpy
import sys
from pathlib import Path
from unittest import mock

import pandas as pd

import dmsc_core

V1 = Path(__file__).with_name("v1")
STAYS = V1 / "exports" / "stays.csv"
RATER, JUDGE = V1 / "workspace" / "models" / "stays-v1", V1 / "term-model"
TARGETS = ["room", "staff", "breakfast"]

WRITERS = {
    "analyze.csv": ["analyze"],
    "analyze.jsonl": ["analyze", "--model", RATER, "--overall", "overall"],
    "keywords.csv": ["keywords", "--model", RATER],
    "queue.csv": ["queue"],
    "terms.parquet": ["terms", "--model", JUDGE, "--term", "room"],
}
PRINTERS = {
    "inspect": ["inspect", STAYS, "--json"],
    "evaluate": ["evaluate", STAYS, "--model", RATER, "--json"],
}


def dmsc(*arguments):
    """Run `python -m dmsc_core` in this process, and return what it printed."""
    printed = io.StringIO()
    argv = ["dmsc", *map(str, arguments)]
    with mock.patch.object(sys, "argv", argv), contextlib.redirect_stdout(printed):
        try:
            runpy.run_module("dmsc_core", run_name="__main__")
        except SystemExit as stop:
            assert not stop.code, argv
    return printed.getvalue()


def columns(case, folder):
    """The columns that a command writes, or the keys that it prints."""
    if case in PRINTERS:
        return list(json.loads(dmsc(*PRINTERS[case])))
    output = folder / case
    dmsc(*WRITERS[case], STAYS, "-o", output)
    if output.suffix == ".jsonl":
        return list(pd.read_json(output, lines=True))
    return list(pd.read_csv(output) if output.suffix == ".csv" else pd.read_parquet(output))


def arguments(name):
    """How a public name can be called."""
    every = inspect.signature(getattr(dmsc_core, name)).parameters.values()
    return {
        "positional": [p.name for p in every if p.kind is p.POSITIONAL_OR_KEYWORD],
        "keyword": [p.name for p in every if p.kind is p.KEYWORD_ONLY],
        "required": [p.name for p in every if p.default is p.empty],
    }
