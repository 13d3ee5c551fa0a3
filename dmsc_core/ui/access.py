"""Who may see the dashboard. A sign-in that is configured always applies."""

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
NEEDS_LIST = (
    "The login under [auth] would let in anyone who has an account with its provider. List who may "
    f"come in the environment variable {ALLOW}, such as 'ana@example.com, example.org'."
)
DEFAULT_PROVIDER = "default"  # Streamlit's name for one whose keys lie in [auth] itself
_SECONDS_AFTER_WRONG_GUESS = 1
_guessing = threading.Lock()


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def providers() -> list[str]:
    """Return the names of the OpenID providers under `[auth]`."""
    if not (st.secrets.load_if_toml_exists() and "auth" in st.secrets):
        return []
    auth = st.secrets["auth"]
    named = [n for n, own in auth.items() if isinstance(own, Mapping) and "client_id" in own]
    return named if named and "client_id" not in auth else [DEFAULT_PROVIDER, *named]


def is_configured() -> bool:
    return bool(os.environ.get(PASSWORD) or providers())


def may_name_paths() -> bool:
    """Return whether visitors may name files on the server, which they may only with no sign-in.

    A visitor's address cannot decide it: through a proxy, everyone seems to be on this computer.
    """
    return not is_configured()


def allow_list() -> set[str]:
    """Return the addresses and domains that may log in."""
    return {entry.removeprefix("@") for entry in split_list(os.environ.get(ALLOW, "").lower())}


def login_refusal(claims: Mapping[str, object]) -> str | None:
    """Return why the account with these ID token claims is not let in, or None if it is."""
    email = str(claims.get("email") or "")
    if "@" not in email:
        return "The provider gave no email address for your account."
    # Microsoft Entra ID has a claim of its own in place of the standard one.
    if claims.get("email_verified", claims.get("xms_edov")) not in (True, "true"):
        return f"The provider does not say that {email} has been verified."
    if allow_list().isdisjoint([email.lower(), email.lower().rpartition("@")[2]]):
        return f"{email} is not on this dashboard's list."
    return None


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
            time.sleep(_SECONDS_AFTER_WRONG_GUESS)
        st.error("That is not the password.")
    return False


def _is_logged_in() -> bool:
    if not st.user.get("is_logged_in"):
        for name in providers():
            label = "Sign in" if name == DEFAULT_PROVIDER else f"Sign in with {name.title()}"
            st.button(as_text(label), type="primary", on_click=st.login, args=[name])
        return False
    refusal = login_refusal(st.user)
    if refusal is None:
        return True
    st.error(as_text(f"{refusal} Ask whoever runs the dashboard."))
    st.button("Sign out", on_click=st.logout)
    return False


def admitted() -> bool:
    """Return whether this visitor may go on. If not, draw the way to sign in."""
    if not is_configured() and not is_loopback(st.get_option("server.address")):
        st.error(NEEDS_PASSWORD)
        return False
    if providers() and not _is_logged_in():
        return False
    password = os.environ.get(PASSWORD)
    return not password or _knows_password(password)
