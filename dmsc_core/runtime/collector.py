"""Python's garbage collector, for the processes that are ours: commands and workers."""

import atexit
import gc


def spare_the_collector() -> None:
    """Or a tenth of the start, and most of the exit, go on searching torch for garbage."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
