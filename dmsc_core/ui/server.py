"""The dashboard's server, and the checks that run before it starts."""

import os
import socket
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit

from streamlit import auth_util, config, net_util
from streamlit.errors import StreamlitAuthError
from streamlit.runtime.pages_manager import PagesManager
from streamlit.web import bootstrap, cli
from streamlit.web.server import server_util

from dmsc_core import paths
from dmsc_core.errors import InputError
from dmsc_core.ui import access, preload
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


def _check_sign_in(*, shared: bool) -> None:
    """Refuse a sign-in that would fail at the first visit, or let in more people than was meant."""
    providers = access.providers()
    if shared and not access.is_configured():
        raise InputError(access.NEEDS_PASSWORD)
    if access.allow_list() and not providers:
        raise InputError(f"{access.ALLOW} needs a login under [auth] in .streamlit/secrets.toml.")
    if providers and not auth_util.is_authlib_installed():
        raise InputError("The login under [auth] needs this package's [auth] extra. Install it.")
    for name in providers:
        try:
            auth_util.validate_auth_credentials(name)
        except StreamlitAuthError as error:
            raise InputError(" ".join(str(error).split())) from error
    if providers and not access.allow_list():
        raise InputError(access.NEEDS_LIST)


def _proxy_flags(public_url: str) -> list[str]:
    url = urlsplit(public_url)
    if url.scheme not in ("http", "https") or not url.hostname:
        raise InputError(
            f"'{public_url}' is no address. Give --public-url as https://reviews.example.com."
        )
    return [
        f"--server.allowedHosts={url.hostname}",
        f"--server.corsAllowedOrigins={url.scheme}://{url.netloc}",
        f"--server.baseUrlPath={url.path.strip('/')}",
    ]


def serve(host: str, port: int | None, workspace: Path | None, public_url: str | None) -> None:
    """Run until interrupted. The other settings are in `.streamlit/config.toml` beside the app."""
    flags = _proxy_flags(public_url) if public_url else []
    _check_sign_in(shared=bool(public_url) or not access.is_loopback(host))
    config._config_options = None  # that read them, and Streamlit warns when they then change
    _check_address(host, port)
    import_module("dmsc_core.ui.shell")  # app.py needs it before it waits for the preload
    os.environ[store.VARIABLE] = str(store.Workspace(workspace).folder)
    # Other computers reach the server under names that cannot be known here; the sign-in guards it.
    hosts = ["localhost", "127.0.0.1", host] if access.is_loopback(host) else ["*"]
    flags += [f"--server.allowedHosts={name}" for name in hosts]
    flags += [f"--server.address={host}", *([f"--server.port={port}"] if port else [])]
    flags += [f"--browser.serverAddress={'localhost' if host in ('0.0.0.0', '::') else host}"]
    # Streamlit would compare an unknown origin with addresses that it looks up on the internet.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    # Or a first visit by deep link would get Streamlit's own menu of pages/ in place of app.py's.
    PagesManager.uses_pages_directory = False

    def listening(*_: object, **__: object) -> None:
        url = public_url or server_util.get_url(config.get_option("browser.serverAddress"))
        print(f"DMSC Workbench is at {url}", flush=True)
        preload.begin()

    # Its own greeting is hidden, with its prompts for developers. Only it knows the port it took.
    bootstrap._print_url = listening
    cli.main(["run", str(paths.APP), "--browser.gatherUsageStats=false", *flags], prog_name="dmsc")
