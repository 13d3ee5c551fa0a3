"""A real login, behind a real TLS proxy. All three servers listen on the loopback address."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from driver import PATIENCE, free_port, lacking, press, serving
from playwright.sync_api import expect
from provider import providing

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
  access_log off;
  client_body_temp_path .; proxy_temp_path .;
  fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{
    listen 127.0.0.1:{port} ssl;
    ssl_certificate cert.pem; ssl_certificate_key key.pem;
    location / {{
      proxy_pass {behind};
      proxy_http_version 1.1;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection upgrade;
    }}
  }}
}}
"""
SECRETS = """
[auth]
redirect_uri = "{public}/oauth2callback"
cookie_secret = "only-for-this-test-only-for-this-test"
[auth.firm]
client_id = "dashboard"
client_secret = "secret"
server_metadata_url = "{provider}/.well-known/openid-configuration"
"""


@contextmanager
def proxy(folder, port, behind):
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
    subprocess.run(["openssl", *certificate.split()], cwd=folder, check=True, capture_output=True)
    (folder / "nginx.conf").write_text(NGINX.format(port=port, behind=behind))
    with subprocess.Popen(["nginx", "-e", "stderr", "-p", folder, "-c", "nginx.conf"]) as server:
        try:
            yield
        finally:
            server.kill()


@pytest.fixture
def public(tmp_path):
    if not shutil.which("nginx"):
        lacking("Needs nginx on PATH.")
    port = free_port()
    url = f"https://reviews.localhost:{port}"  # browsers take any such name for the loopback
    with providing() as provider:
        (tmp_path / ".streamlit").mkdir()
        (tmp_path / ".streamlit/secrets.toml").write_text(
            SECRETS.format(public=url, provider=provider)
        )
        command = sys.executable, "-m", "dmsc_core", "--public-url", url
        settings = {"DMSC_ALLOW": "firm.example", "DMSC_PASSWORD": "open sesame"}
        with serving(*command, cwd=tmp_path, **settings) as own, proxy(tmp_path, port, own):
            yield url


def test_a_listed_account_with_the_password_gets_in_and_can_name_no_folder(public, browser):
    def log_in(email):
        page = browser.new_context(ignore_https_errors=True).new_page()
        page.set_default_timeout(PATIENCE)
        page.goto(f"{public}/models")
        page.get_by_role("button", name="Sign in with Firm").click()
        page.locator("input[name=email]").fill(email)
        page.keyboard.press("Enter")
        return page

    for email, refusal in (
        ("visitor@elsewhere.example", "is not on this dashboard's list"),
        ("unverified@firm.example", "has been verified"),
    ):
        stranger = log_in(email)
        expect(stranger.get_by_text(refusal)).to_be_visible()
        expect(stranger.get_by_role("textbox")).to_have_count(0)
        stranger.context.close()

    page = log_in("analyst@firm.example")
    expect(page.get_by_role("textbox", name="Password")).to_be_visible()
    page.goto(f"{public}/models")
    page.get_by_role("textbox", name="Password").fill("wrong")
    press(page, "Sign in")
    expect(page.get_by_text("That is not the password")).to_be_visible()
    expect(page.get_by_text("hotels")).to_have_count(0)
    page.get_by_role("textbox", name="Password").fill("open sesame")
    press(page, "Sign in")
    expect(page.get_by_role("heading", name="hotels")).to_be_visible()
    press(page, "Load")
    expect(page.get_by_text("From an archive")).to_be_visible()
    expect(page.get_by_text("From a folder")).to_have_count(0)
    page.context.close()
