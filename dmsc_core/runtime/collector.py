"""Python's garbage collector, for the processes that are ours: commands and workers."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """Collect rarely. Searching torch would take a tenth of the start, and most of the exit."""
    gc.set_threshold(500_000)  # more objects than the imports make
    atexit.register(gc.freeze)
