"""Inference with a batch on each core.

The networks are small, so cores that share one batch spend much of their time waiting for each
other, and all of them stall when another program takes one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

import pyarrow as pa

if TYPE_CHECKING:
    import torch

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_THREADS = 8  # each holds a batch in memory, and they share Python's lock between operations


def use_one_thread() -> None:
    import torch

    torch.get_num_threads()  # a thread's first call takes the process's setting, so it goes first
    torch.set_num_threads(1)


@contextmanager
def beside(work: Callable[[Item], Result], item: Item) -> Iterator[Future[Result]]:
    """Do Python work in a thread of its own, while a network runs in the block."""
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(work, item)


def in_parallel(work: Callable[[Item], Result], batches: Sequence[Item]) -> Iterator[Result]:
    """Do `work` on each batch, in order, on as many threads as `OMP_NUM_THREADS` allows."""
    with ThreadPoolExecutor(min(pa.cpu_count(), MOST_THREADS)) as pool:
        yield from pool.map(work, batches)


def infer(
    work: Callable[[Item], Result], batches: Sequence[Item], device: torch.device
) -> Iterator[Result]:
    """Do `work` on each batch without gradients, in order, on as many threads as torch may use."""
    import torch

    work, allowed = torch.inference_mode()(work), torch.get_num_threads()
    if device.type != "cpu" or min(allowed, len(batches)) < 2:
        yield from map(work, batches)
        return
    pool = ThreadPoolExecutor(min(allowed, MOST_THREADS), initializer=use_one_thread)
    try:
        yield from pool.map(work, batches)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(allowed)  # what threads started later will take
