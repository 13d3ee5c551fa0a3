"""The least OpenID provider: it signs an ID token for whatever address is typed."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


class Provider(BaseHTTPRequestHandler):
    def answer(self, body, status=200, kind="application/json", **headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def do_GET(self):
        url = self.server.url
        if self.path == "/keys":
            self.answer({"keys": [self.server.key.as_dict(private=False)]})
        elif self.path.startswith("/authorize"):
            self.answer('<form method="post"><input name="email"></form>', kind="text/html")
        else:
            ends = {"authorization_endpoint": f"{url}/authorize", "token_endpoint": f"{url}/token"}
            self.answer({"issuer": url, "jwks_uri": f"{url}/keys", **ends})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path == "/token":  # the code is the ID token
            self.answer({"access_token": "a", "token_type": "Bearer", "id_token": form["code"]})
            return
        asked, now = dict(parse_qsl(urlsplit(self.path).query)), int(time.time())
        claims = {"iss": self.server.url, "aud": asked["client_id"], "iat": now, "exp": now + 600}
        claims |= {"sub": form["email"], "email": form["email"], "nonce": asked["nonce"]}
        if not form["email"].startswith("unverified@"):
            claims["email_verified"] = True
        code = jwt.encode({"alg": "RS256"}, claims, self.server.key)
        back = urlencode({"code": code, "state": asked["state"]})
        self.answer("", 302, Location=f"{asked['redirect_uri']}?{back}")


@contextmanager
def providing():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.url, server.key = f"http://127.0.0.1:{server.server_port}", RSAKey.generate_key()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.url
        finally:
            server.shutdown()
