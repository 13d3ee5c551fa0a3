from types import SimpleNamespace

import pytest
import streamlit as st
from streamlit import net_util
from streamlit.web.server import server_util

from dmsc_core.errors import InputError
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


@pytest.mark.parametrize("nobody", ["", " , "])
def test_a_login_starts_only_with_a_list_and_names_no_paths(nobody, monkeypatch):
    assert access.may_name_paths()
    monkeypatch.setattr(st.secrets, "_secrets", {"auth": COMMON | {"firm": KEYS}})
    monkeypatch.setenv("DMSC_ALLOW", nobody)
    with pytest.raises(InputError, match="DMSC_ALLOW"):
        server.serve("127.0.0.1", None, None, None)
    assert "not on" in access.login_refusal({"email": "a@one.example", "email_verified": True})
    monkeypatch.setenv("DMSC_ALLOW", "one.example")
    server.serve("127.0.0.1", None, None, None)
    assert (access.providers(), access.may_name_paths()) == (["firm"], False)


def test_the_list_takes_whole_addresses_and_whole_domains(monkeypatch):
    monkeypatch.setenv("DMSC_ALLOW", "a@one.example, @Two.example")
    tried = ["A@one.example", "b@one.example", "c@two.example", "c@not-two.example", "two.example"]
    refusals = [access.login_refusal({"email": e, "email_verified": True}) for e in tried]
    assert [refusal is None for refusal in refusals] == [True, False, True, False, False]


@pytest.mark.parametrize(
    ("claims", "let_in"),
    [
        ({"email_verified": True}, True),
        ({"email_verified": "true"}, True),
        ({"xms_edov": True}, True),
        ({}, False),
        ({"email_verified": None}, False),
        ({"email_verified": "False"}, False),
        ({"email_verified": False, "xms_edov": True}, False),
    ],
)
def test_a_listed_address_gets_in_only_if_the_provider_verified_it(claims, let_in, monkeypatch):
    monkeypatch.setenv("DMSC_ALLOW", "one.example")
    assert (access.login_refusal({"email": "a@one.example"} | claims) is None) == let_in
