"""Long work in a process of its own, which outlives the tab and the server.

A job is a folder. Its worker holds a lock for as long as it lives, so a killed one is noticed.
"""

import json
import shutil
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from dmsc_core.files import whole_file
from dmsc_core.intake import ReadOptions
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.records import from_data, to_data
from dmsc_core.runtime.scores import Epoch
from dmsc_core.schema import Aspect
from dmsc_core.training.settings import TrainSettings
from dmsc_core.workspace.store import Workspace

ANALYSIS, TERMS, TRAINING = "analysis", "terms", "training"
STARTING, RUNNING, DONE, FAILED, CANCELLED = "starting", "running", "done", "failed", "cancelled"
STATUS, LOCK, CANCEL, LOG = "job.json", "lock", "cancel", "log.txt"
_SECONDS_TO_START = 60
_OWN_HIDDEN_CONSOLE = 0x08000200  # CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP


@dataclass(frozen=True)
class ReadRequest:
    """A request to run a model over a dataset, with the choices as they stand at each step.

    Attributes:
        choices: A hash of the choices when it was asked for. A job that failed or was cancelled
            starts again by itself once they change.
        stages: The stages' versions in the program that asked for it.
    """

    choices: str
    stages: str


@dataclass(frozen=True)
class TrainRequest:
    """A request to train the model `name` on the labels up to the save `labels_up_to`.

    `about` gives aspects their phrases and answers, for a start model that takes names.
    """

    name: str
    aspects: tuple[Aspect, ...]
    settings: TrainSettings
    options: ReadOptions
    labels_up_to: int
    about: tuple[AspectSpec, ...] = ()


@dataclass(frozen=True)
class Curve:
    """A training's loss at some steps, and its finished epochs."""

    steps: tuple[tuple[int, float], ...] = ()
    epochs: tuple[Epoch, ...] = ()


@dataclass(frozen=True)
class Job:
    """A request and its progress. `message` is what a running job does, or why one failed."""

    id: str
    kind: str
    dataset: str
    request: ReadRequest | TrainRequest
    state: str = STARTING
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
    message: str = "Starting"
    curve: Curve = Curve()

    @property
    def active(self) -> bool:
        return self.state in (STARTING, RUNNING)

    @property
    def product(self) -> str:
        """The name of the model that it trains, if it is a training."""
        return self.request.name if isinstance(self.request, TrainRequest) else ""


def folder(workspace: Workspace, job_id: str) -> Path:
    return workspace.jobs / job_id


def write(workspace: Workspace, job: Job) -> None:
    with whole_file(folder(workspace, job.id) / STATUS) as draft:
        draft.write_text(json.dumps(to_data(job)), encoding="utf-8")


def read(workspace: Workspace, job_id: str) -> Job | None:
    """Return the job as it was last written."""
    try:
        return from_data(Job, json.loads((folder(workspace, job_id) / STATUS).read_bytes()))
    except (OSError, ValueError):
        return None


def _has_worker(place: Path) -> bool:
    try:
        with FileLock(place / LOCK, timeout=0):
            return False
    except Timeout:
        return True


def find(workspace: Workspace, job_id: str) -> Job | None:
    """Return the job as it really stands, which is failed if its worker has died."""
    place, job = folder(workspace, job_id), read(workspace, job_id)
    if job is None or not job.active or _has_worker(place):
        return job
    job = read(workspace, job_id)  # it may have finished between the two looks
    if job is None or not job.active:
        return job
    if job.state == STARTING and time.time() - (place / STATUS).stat().st_mtime < _SECONDS_TO_START:
        return job
    reason = "It stopped early: the computer may have restarted, or run out of memory or disk."
    return replace(job, state=FAILED, message=reason)


def every(workspace: Workspace) -> list[Job]:
    found = (
        find(workspace, path.parent.name) for path in sorted(workspace.jobs.glob(f"*/{STATUS}"))
    )
    return [job for job in found if job is not None]


def claim(workspace: Workspace, job: Job) -> bool:
    """Mark a job as starting, unless it is running."""
    current = find(workspace, job.id)
    if current and current.active:
        return False
    write(workspace, Job(job.id, job.kind, job.dataset, job.request, curve=job.curve))
    (folder(workspace, job.id) / CANCEL).unlink(missing_ok=True)
    return True


def start(workspace: Workspace, job: Job) -> None:
    """Start a job, or carry on a stopped one. Does nothing if it is running."""
    if not claim(workspace, job):
        return
    command = [sys.executable, "-P", "-m", "dmsc_core.workspace.worker", workspace.folder, job.id]
    with (folder(workspace, job.id) / LOG).open("wb") as log:
        worker = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            # It outlives the dashboard's terminal: by the first, or on Windows by the second.
            start_new_session=True,
            creationflags=_OWN_HIDDEN_CONSOLE if sys.platform == "win32" else 0,
        )
    threading.Thread(target=worker.wait, daemon=True).start()


def cancel(workspace: Workspace, job_id: str) -> None:
    """Have the worker stop at its next step, and keep what it has finished."""
    with whole_file(folder(workspace, job_id) / CANCEL) as draft:
        draft.touch()


def discard(workspace: Workspace, job_id: str) -> None:
    """Forget a job. A running one stops at its next step."""
    shutil.rmtree(folder(workspace, job_id), ignore_errors=True)
