from types import SimpleNamespace

import pytest
import streamlit as st
from streamlit import net_util
from streamlit.web.server import server_util

from dmsc_core.errors import DmscWarning, InputError
from dmsc_core.ui import access, server

KEYS = {"client_id": "a", "client_secret": "b", "server_metadata_url": "c"}
COMMON = {"redirect_uri": "d", "cookie_secret": "e"}


@pytest.fixture(autouse=True)
def unstarted(monkeypatch):
    """Streamlit is not started, and what `serve` changes in it is put back."""
    monkeypatch.setattr(server.cli, "main", lambda *_, **__: None)
    monkeypatch.setattr(server.bootstrap, "_print_url", None)
    monkeypatch.setattr(server.PagesManager, "uses_pages_directory", None)
    monkeypatch.setattr(server, "config", SimpleNamespace())
    lookups = []
    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, lambda name=name: lookups.append(name))
    return lookups


def test_an_unknown_origin_makes_no_lookup(unstarted):
    assert not server_util.is_url_from_allowed_origins("https://unknown.example")
    assert "get_external_ip" in unstarted
    unstarted.clear()
    server.serve("127.0.0.1", None, None, None)
    assert not server_util.is_url_from_allowed_origins("https://unknown.example")
    assert unstarted == []


@pytest.mark.parametrize(
    ("auth", "url", "problem"),
    [
        (None, "https://reviews.example", "needs a sign-in"),
        (None, "reviews.example", "is no address"),
        (KEYS, None, "redirect_uri"),
        (COMMON | {"my_firm": KEYS}, None, "underscore"),
        (COMMON | {"firm": {"client_id": "a"}}, None, "client_secret"),
    ],
)
def test_a_sign_in_that_cannot_work_is_refused_at_the_start(auth, url, problem, monkeypatch):
    monkeypatch.setattr(st.secrets, "_secrets", {"auth": auth} if auth else {})
    with pytest.raises(InputError, match=problem):
        server.serve("127.0.0.1", None, None, url)


def test_a_login_without_a_list_gets_a_warning_and_names_no_paths(monkeypatch):
    assert access.may_name_paths()
    monkeypatch.setattr(st.secrets, "_secrets", {"auth": COMMON | {"firm": KEYS}})
    with pytest.warns(DmscWarning, match="DMSC_ALLOW"):
        server.serve("127.0.0.1", None, None, None)
    assert (access.providers(), access.may_name_paths()) == (["firm"], False)


def test_the_list_takes_whole_addresses_and_whole_domains():
    tried = ["A@one.example", "b@one.example", "c@two.example", "c@not-two.example", "two.example"]
    allowed = [access.is_allowed(email, "a@one.example, @Two.example") for email in tried]
    assert allowed == [True, False, True, False, False]
