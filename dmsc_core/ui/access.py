"""Who may see the dashboard. A sign-in that is configured always applies."""

from __future__ import annotations

import hmac
import ipaddress
import os
import threading
import time
from collections.abc import Mapping

import streamlit as st

from dmsc_core.text import split_list
from dmsc_core.ui.widgets import as_text

PASSWORD, ALLOW = "DMSC_PASSWORD", "DMSC_ALLOW"
NEEDS_PASSWORD = (
    "Serving to other computers needs a sign-in. Set the environment variable "
    f"{PASSWORD}, or configure Streamlit's own login under [auth] in .streamlit/secrets.toml."
)
DEFAULT_PROVIDER = "default"  # Streamlit's name for one whose keys lie in [auth] itself
_SECONDS_A_WRONG_GUESS = 1
_guessing = threading.Lock()


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def providers() -> list[str]:
    """The OpenID providers under `[auth]`."""
    if not (st.secrets.load_if_toml_exists() and "auth" in st.secrets):
        return []
    auth = st.secrets["auth"]
    named = [n for n, own in auth.items() if isinstance(own, Mapping) and "client_id" in own]
    return named if named and "client_id" not in auth else [DEFAULT_PROVIDER, *named]


def is_configured() -> bool:
    return bool(os.environ.get(PASSWORD) or providers())


def may_name_paths() -> bool:
    """Only where nobody signs in: through a proxy, a visitor seems to be on this computer."""
    return not is_configured()


def is_allowed(email: str, allowed: str) -> bool:
    """`allowed` lists addresses and domains."""
    listed = {entry.removeprefix("@") for entry in split_list(allowed.lower())}
    return "@" in email and not listed.isdisjoint([email.lower(), email.lower().rpartition("@")[2]])


def _knows_password(password: str) -> bool:
    if st.session_state.get("signed_in"):
        return True
    with st.form("sign_in", width=380):
        st.subheader("Sign in")
        guess = st.text_input("Password", type="password")
        if not st.form_submit_button("Sign in", type="primary"):
            return False
        with _guessing:  # one guess at a time, however many tabs are guessing
            if hmac.compare_digest(guess.encode(), password.encode()):
                st.session_state["signed_in"] = True
                st.rerun()
            time.sleep(_SECONDS_A_WRONG_GUESS)
        st.error("That is not the password.")
    return False


def _is_logged_in() -> bool:
    if not st.user.get("is_logged_in"):
        for name in providers():
            label = "Sign in" if name == DEFAULT_PROVIDER else f"Sign in with {name.title()}"
            st.button(as_text(label), type="primary", on_click=st.login, args=[name])
        return False
    email, allowed = str(st.user.get("email") or ""), os.environ.get(ALLOW)
    verified = st.user.get("email_verified") not in (False, "false")
    if not allowed or (verified and is_allowed(email, allowed)):
        return True
    why = "is not on this dashboard's list" if verified else "has not been verified"
    st.error(as_text(f"{email or 'Your account'} {why}. Ask whoever runs the dashboard."))
    st.button("Sign out", on_click=st.logout)
    return False


def admitted() -> bool:
    """Whether this visitor may go on. If not, the way to sign in has been drawn."""
    if not is_configured() and not is_loopback(st.get_option("server.address")):
        st.error(NEEDS_PASSWORD)
        return False
    if providers() and not _is_logged_in():
        return False
    password = os.environ.get(PASSWORD)
    return not password or _knows_password(password)
