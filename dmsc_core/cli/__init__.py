"""The `dmsc` command: argument parsing and printing. Heavy imports wait until a command runs."""

from __future__ import annotations

import sys
import warnings

from dmsc_core.cli import printing
from dmsc_core.cli.commands import app
from dmsc_core.errors import DmscError, DmscWarning
from dmsc_core.files import stopping_cleanly
from dmsc_core.runtime.collector import collect_garbage_rarely


def main() -> None:
    collect_garbage_rarely()
    printing.escape_what_cannot_be_shown()
    try:
        with stopping_cleanly(), warnings.catch_warnings(action="always", category=DmscWarning):
            warnings.showwarning = lambda message, *_, **__: printing.warn(str(message))
            # Or on Windows a quoted pattern would become many files, and "fees?" a file's name.
            app(prog_name="dmsc", windows_expand_args=False)
    except DmscError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("Error: out of memory. Split the file, or close other programs.", file=sys.stderr)
        sys.exit(2)
