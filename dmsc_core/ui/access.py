"""Who may see the dashboard: anyone on this computer, and others only after signing in."""

from __future__ import annotations

import hmac
import ipaddress
import os
import threading
import time

import streamlit as st

PASSWORD = "DMSC_PASSWORD"
NEEDS_PASSWORD = (
    "Serving to other computers needs a sign-in. Set the environment variable "
    f"{PASSWORD}, or configure Streamlit's own login under [auth] in .streamlit/secrets.toml."
)
_SECONDS_A_WRONG_GUESS = 1
_guessing = threading.Lock()


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def _has_login() -> bool:
    return st.secrets.load_if_toml_exists() and "auth" in st.secrets


def is_configured() -> bool:
    return bool(os.environ.get(PASSWORD)) or _has_login()


def _ask_password(password: str) -> None:
    with st.form("sign_in", width=380):
        st.subheader("Sign in")
        guess = st.text_input("Password", type="password")
        if not st.form_submit_button("Sign in", type="primary"):
            return
        with _guessing:  # one guess at a time, however many tabs are guessing
            if hmac.compare_digest(guess.encode(), password.encode()):
                st.session_state["signed_in"] = True
                st.rerun()
            time.sleep(_SECONDS_A_WRONG_GUESS)
        st.error("That is not the password.")


def admitted() -> bool:
    """Whether this visitor may go on. If not, the way to sign in has been drawn."""
    if password := os.environ.get(PASSWORD):
        if not st.session_state.get("signed_in"):
            _ask_password(password)
        return bool(st.session_state.get("signed_in"))
    if is_loopback(st.get_option("server.address")):
        return True
    if not _has_login():
        st.error(NEEDS_PASSWORD)
        return False
    if not st.user.get("is_logged_in"):
        st.button("Sign in", type="primary", on_click=st.login)
        return False
    return True
