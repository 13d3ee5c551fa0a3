"""Installed away from the checkout, the package brings its own pages and models."""

import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pandas as pd
from driver import press, serving
from playwright.sync_api import expect

from dmsc_core.paths import ROOT


def run(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def from_wheel(tmp_path):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    return next(tmp_path.glob("*.whl"))


def from_git(tmp_path):
    """A repository of the files as they are now, committed or not."""
    repository = tmp_path / "repository"
    shutil.copytree(ROOT, repository, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache"))
    git = (
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "-c",
        "core.compression=0",
    )
    for step in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        run(*git, *step, cwd=repository)
    return f"git+{repository.as_uri()}"


def listed(record):
    """The package's files with their checksums."""
    return {line for line in record.splitlines() if line.startswith("dmsc_core/")}


def test_the_installed_command_runs_the_same_dashboard_and_models(tmp_path, page, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    home = tmp_path / "environment"
    venv.create(home)
    python = home / "bin" / "python"
    packages = Path(run(python, "-c", "import site; print(site.getsitepackages()[0])"))
    # The dependencies are borrowed from this environment, whose link to the checkout is not.
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    options = (
        "--no-deps",
        "--no-compile",
        "--no-index",
        "--no-build-isolation",
        "--ignore-installed",
    )
    run(python, "-m", "pip", "install", *options, from_git(tmp_path))
    record = next(packages.glob("dmsc*/RECORD")).relative_to(packages)
    wheel = zipfile.Path(from_wheel(tmp_path), str(record))
    assert listed(wheel.read_text()) == listed((packages / record).read_text()) != set()
    root = run(python, "-c", "from dmsc_core.paths import ROOT; print(ROOT)", cwd=home)
    assert Path(root) == (packages / "dmsc_core" / "bundle").resolve()
    assert sorted(path.name for path in Path(root, "checkpoints").iterdir()) == sorted(
        path.name for path in (ROOT / "checkpoints").iterdir()
    )

    # Nothing is cached for it, and the model hub is switched off.
    monkeypatch.setenv("HF_HOME", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    (home / "in.csv").write_text("review\nThe battery died in a day.\nIt sounds wonderful.\n")
    run(home / "bin" / "dmsc", "analyze", "in.csv", "-o", "out.csv", "--about", "battery", cwd=home)
    assert (pd.read_csv(home / "out.csv").complaint_battery > 0.5).tolist() == [True, False]
    with serving(home / "bin" / "dmsc", cwd=home) as url:
        page.goto(f"{url}/models")
        press(page, "Benchmarks")
        expect(page.get_by_role("columnheader", name="Mention F1").first).to_be_visible()
