"""A running job's progress, as its worker writes it for the pages."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from dmsc_core.schema import Progress
from dmsc_core.workspace import jobs
from dmsc_core.workspace.jobs import Job
from dmsc_core.workspace.store import Workspace

if TYPE_CHECKING:
    from dmsc_core.training.loop import Status

_SECONDS_BETWEEN_WRITES = 0.5


class Cancelled(Exception):
    """Raised inside a job that has been cancelled or discarded."""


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
        if self._echo and total:
            self._echo(done, total)
        self._began = self._began or (time.monotonic(), done)
        if self._due() or done == total:
            seconds, gained = time.monotonic() - self._began[0], done - self._began[1]
            left = seconds / gained * (total - done) if gained else None
            self.write(done=done, total=total, seconds_left=left)

    def step(self, message: str, done: int, total: int) -> None:
        """Report a pipeline's progress."""
        if message != self.job.message:
            self.stage(message)
        self.progress(done, total)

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
