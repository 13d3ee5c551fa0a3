import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from dmsc_core import files
from dmsc_core.errors import StorageError

STOPPED_WHILE_WRITING = """
import pathlib, signal
import pandas as pd
from dmsc_core.cli import app, main
from dmsc_core.results.writers import write_table

def frames():
    yield pd.DataFrame({"review": ["Nice room"]})
    signal.raise_signal(signal.SIGTERM)

@app.command()
def slow(output: pathlib.Path):
    write_table(frames(), output)

main()
"""


def test_sigterm_leaves_no_draft_and_the_old_file_as_it_was(tmp_path):
    (folder := tmp_path / "out").mkdir()
    (folder / "results.xlsx").write_text("last month")
    command = [sys.executable, "-c", STOPPED_WHILE_WRITING, "slow", folder / "results.xlsx"]
    run = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"TMPDIR": str(folder)}
    )
    assert (run.returncode, len(run.stderr.splitlines())) == (128 + signal.SIGTERM, 1), run.stderr
    assert {path.name: path.read_text() for path in folder.iterdir()} == {
        "results.xlsx": "last month"
    }


def test_a_folder_stopped_between_its_two_moves_keeps_the_old_one(tmp_path, monkeypatch):
    (model := tmp_path / "models" / "one").mkdir(parents=True)
    (model / "config.json").touch()

    def move(source, target):
        if target == model:
            raise KeyboardInterrupt
        source.rename(target)

    monkeypatch.setattr(files, "_move", move)
    with pytest.raises(KeyboardInterrupt), files.whole_folder(model):
        pass
    assert [path.name for path in model.parent.rglob("*")] == ["one", "config.json"]


def test_a_file_that_is_open_on_windows_is_waited_for_and_then_named(tmp_path, monkeypatch):
    refusals, replace = [], Path.replace

    def in_use(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    def write(text, times_refused):
        refusals[:] = [PermissionError(13, "Access is denied")] * times_refused
        with files.whole_file(tmp_path / "out.csv") as draft:
            draft.write_text(text)

    monkeypatch.setattr(Path, "replace", in_use)
    monkeypatch.setattr(files, "_RETRY_SECONDS", (0, 0))
    write("first", 2)
    with pytest.raises(StorageError, match="Close it in any other program"):
        write("second", 3)
    assert (tmp_path / "out.csv").read_text() == "first"
