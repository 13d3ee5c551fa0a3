"""Starting the dashboard."""

from __future__ import annotations

import os
import socket
from pathlib import Path

from dmsc_core import paths
from dmsc_core.errors import InputError
from dmsc_core.ui import access
from dmsc_core.workspace import store


def _check_address(host: str, port: int | None) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port or 0), family=family).close()
    except OSError as error:
        raise InputError(
            f"Cannot serve on {host}{f' port {port}' if port else ''}: {error.strerror}. "
            "Choose another with --host or --port."
        ) from error


def serve(host: str, port: int | None, workspace: Path | None) -> None:
    """Run until interrupted. The other settings are in `.streamlit/config.toml` beside the app."""
    from streamlit.runtime.pages_manager import PagesManager
    from streamlit.web import cli

    if not access.is_loopback(host) and not access.is_configured():
        raise InputError(access.NEEDS_PASSWORD)
    _check_address(host, port)
    os.environ[store.VARIABLE] = str(store.Workspace(workspace).folder)
    flags = ["--server.address", host, "--browser.gatherUsageStats", "false"]
    if port:
        flags += ["--server.port", str(port)]
    # Other computers reach the server under names that cannot be known here; the password guards
    # it.
    hosts = ["localhost", "127.0.0.1", host] if access.is_loopback(host) else ["*"]
    flags += [part for name in hosts for part in ("--server.allowedHosts", name)]
    # Streamlit looks the public address up, on the internet, only when it has no address to show.
    flags += ["--browser.serverAddress", "localhost" if host in ("0.0.0.0", "::") else host]
    # Or a first visit by deep link would get Streamlit's own menu of pages/ in place of app.py's.
    PagesManager.uses_pages_directory = False
    cli.main(["run", str(paths.APP), *flags], prog_name="dmsc")
