"""Work spread over a Dask cluster."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any, TypeVar

from dmsc_core.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")
PATIENCE = 15  # seconds that a scheduler has to answer
RESUME = "run this again: finished parts are kept."


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install this package with its [cluster] extra."
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs tracebacks of our errors
    try:
        return Client(address, timeout=PATIENCE)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answered at {address} ({error}). Check the address."
        ) from error


def on_cluster(
    address: str, work: Callable[[Item], Result], items: Iterable[Item], warn: Callable[[str], None]
) -> Iterator[tuple[Item, Result]]:
    """Yield each item with its result as it finishes. Dask runs it again if its worker dies."""
    with _connect(address) as client:
        from distributed import KilledWorker, wait
        from distributed.client import ClosedClientError

        waiting, running, had_threads = iter(items), dict[Any, Item](), True
        try:
            while True:
                if client.status != "running":
                    raise ClosedClientError
                threads = sum(client.nthreads().values())
                for item in islice(waiting, max(2 * max(threads, 1) - len(running), 0)):
                    running[client.submit(work, item, pure=False)] = item
                if not running:
                    return
                if had_threads and not threads:
                    warn(f"Waiting for a worker. Start one with `dask worker {address}`.")
                had_threads = bool(threads)
                try:
                    done = wait(list(running), timeout=1, return_when="FIRST_COMPLETED").done
                except TimeoutError:
                    continue
                for future in done:
                    yield running.pop(future), future.result()
        except KilledWorker as error:
            raise InputError(
                f"Workers kept dying on one part, most likely short of memory. "
                f"Give each 2 GB and {RESUME}"
            ) from error
        except (OSError, CancelledError, ClosedClientError) as error:
            raise InputError(
                f"The Dask scheduler at {address} stopped answering. Start it and {RESUME}"
            ) from error
