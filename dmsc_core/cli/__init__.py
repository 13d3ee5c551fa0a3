"""The `dmsc` command: argument parsing and printing. Heavy imports wait until a command runs."""

from __future__ import annotations

import sys

from dmsc_core.cli.commands import app
from dmsc_core.errors import DmscError


def main() -> None:
    try:
        app(prog_name="dmsc")
    except DmscError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("Error: out of memory. Split the file, or close other programs.", file=sys.stderr)
        sys.exit(2)
