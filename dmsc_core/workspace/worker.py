"""Runs one job: python -m dmsc_core.workspace.worker WORKSPACE JOB

The models are imported only once the job's lock is held, so that its page sees it running at once.
"""

import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from dmsc_core.errors import DmscError
from dmsc_core.runtime.collector import collect_garbage_rarely
from dmsc_core.schema import Progress
from dmsc_core.workspace import jobs
from dmsc_core.workspace.jobs import Job
from dmsc_core.workspace.reporter import Cancelled, Reporter
from dmsc_core.workspace.store import Workspace

_SECONDS_BETWEEN_LOOKS = 0.5


def run(workspace: Workspace, job: Job, echo: Progress | None = None) -> None:
    reporter = Reporter(workspace, job, echo)
    try:
        reporter.stage("Starting")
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
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    _take(workspace, job.id, progress)
    while (ended := jobs.find(workspace, job.id)) and ended.active:  # a page's worker took it
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    if ended is None or ended.state != jobs.DONE:
        why = ended.message if ended and ended.state == jobs.FAILED else "It was cancelled."
        raise DmscError(f"The reviews are saved, but their analysis did not finish. {why}")


if __name__ == "__main__":
    collect_garbage_rarely()
    _take(Workspace(Path(sys.argv[1])), sys.argv[2])
