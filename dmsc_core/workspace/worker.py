"""Runs one job: python -m dmsc_core.workspace.worker WORKSPACE JOB

The models are imported only once the job's lock is held, so that its page sees it running at once.
"""

from __future__ import annotations

import sys
import time
import traceback
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from dmsc_core.errors import DmscError
from dmsc_core.runtime.collector import spare_the_collector
from dmsc_core.schema import Progress
from dmsc_core.workspace import jobs
from dmsc_core.workspace.jobs import Job
from dmsc_core.workspace.store import Workspace

if TYPE_CHECKING:
    from dmsc_core.training.loop import Status

_SECONDS_BETWEEN_WRITES = 0.5


class Cancelled(Exception):
    pass


class Reporter:
    """Writes a job's progress, and raises `Cancelled` once the job is cancelled or discarded."""

    def __init__(self, workspace: Workspace, job: Job, echo: Progress | None = None) -> None:
        self.workspace, self.job, self._echo = workspace, job, echo
        self.folder = jobs.folder(workspace, job.id)
        self._written = 0.0
        self._began: tuple[float, int] | None = None

    def write(self, **changes: Any) -> None:
        self.job, self._written = replace(self.job, **changes), time.monotonic()
        if (self.folder / jobs.STATUS).exists():
            jobs.write(self.workspace, self.job)

    def _due(self) -> bool:
        if (self.folder / jobs.CANCEL).exists() or not (self.folder / jobs.STATUS).exists():
            raise Cancelled
        return time.monotonic() - self._written >= _SECONDS_BETWEEN_WRITES

    def stage(self, message: str) -> None:
        self._due()
        if message != self.job.message:
            self._began = None
        self.write(state=jobs.RUNNING, message=message)

    def progress(self, done: int, total: int) -> None:
        if self._echo:
            self._echo(done, total)
        self._began = self._began or (time.monotonic(), done)
        if self._due() or done == total:
            seconds, gained = time.monotonic() - self._began[0], done - self._began[1]
            left = seconds / gained * (total - done) if gained else None
            self.write(done=done, total=total, seconds_left=left)

    def training(self, status: Status) -> None:
        if self._due() or status.step == status.steps:
            earlier = [point for point in self.job.curve.steps if point[0] < status.step]
            points = (*earlier[:: 1 + (len(earlier) > 400)], (status.step, status.loss))
            self.write(
                done=status.step,
                total=status.steps,
                seconds_left=status.seconds_left,
                message="Training" if status.step < status.steps else "Scoring held-out reviews",
                curve=jobs.Curve(points, status.epochs),
            )


def run(workspace: Workspace, job: Job, echo: Progress | None = None) -> None:
    reporter = Reporter(workspace, job, echo)
    try:
        reporter.stage("Loading the model")
        from dmsc_core.workspace import work

        work.perform(reporter)
        reporter.write(state=jobs.DONE, message="Done")
    except Cancelled:
        reporter.write(state=jobs.CANCELLED, message="Cancelled")
    except DmscError as error:
        reporter.write(state=jobs.FAILED, message=str(error))
    except Exception as error:
        traceback.print_exc()
        message = (
            f"It failed unexpectedly ({error!r}). Details are in {reporter.folder / jobs.LOG}."
        )
        reporter.write(state=jobs.FAILED, message=message)


def _take(workspace: Workspace, job_id: str, echo: Progress | None = None) -> None:
    with suppress(Timeout), FileLock(jobs.folder(workspace, job_id) / jobs.LOCK, timeout=5):
        job = jobs.read(workspace, job_id)
        if job is not None and job.state == jobs.STARTING:
            run(workspace, job, echo)


def finish(workspace: Workspace, job: Job, progress: Progress) -> None:
    """Run a job in this process, where a dashboard sees it. One under way is waited for first."""
    while not jobs.claim(workspace, job):
        time.sleep(_SECONDS_BETWEEN_WRITES)
    _take(workspace, job.id, progress)
    while (ended := jobs.find(workspace, job.id)) and ended.active:  # a page's worker took it
        time.sleep(_SECONDS_BETWEEN_WRITES)
    if ended is None or ended.state != jobs.DONE:
        why = ended.message if ended and ended.state == jobs.FAILED else "It was cancelled."
        raise DmscError(f"The reviews are saved, but their analysis did not finish. {why}")


if __name__ == "__main__":
    spare_the_collector()
    _take(Workspace(Path(sys.argv[1])), sys.argv[2])
