"""A server on 127.0.0.1 with the OpenAI chat API. It matches keywords, and fails as it is told."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEYWORDS = {"Parcels come late": "late", "The box is crushed": "crushed"}


def completion(content, finish="stop", prompt_tokens=0):
    text = content if isinstance(content, str) else json.dumps(content)
    message = {"role": "assistant", "content": text}
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": prompt_tokens}}


def error(status, message, **fields):
    return status, {"error": {"message": message, **fields}}


def data_of(request):
    return json.loads(request["messages"][1]["content"])


def is_proposal(request):
    return request["response_format"]["json_schema"]["name"] == "Proposal"


def texts_of(request):
    data = data_of(request)
    return data["reviews"] if is_proposal(request) else [review["text"] for review in data]


def answer(request):
    """Proposes `KEYWORDS`. Any other statement is said by the reviews that hold its last word."""
    if is_proposal(request):
        lines = [{"kind": "problem", "aspect": "Delivery", "text": text} for text in KEYWORDS]
        return {"statements": lines}
    lines = re.findall(r"^(\d+)\. \(\w+\) (.*)$", request["messages"][0]["content"], re.MULTILINE)
    words = {int(number): KEYWORDS.get(text, text.split()[-1]) for number, text in lines}

    def says(text):
        found = {number: re.search(rf"(\S+ )?\b{word}\b", text) for number, word in words.items()}
        return [{"quote": at[0], "statement": number} for number, at in found.items() if at]

    return {"reviews": [{"id": r["id"], "says": says(r["text"])} for r in data_of(request)]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"key": self.headers["Authorization"]})
        status, body = self.server.fault(request) or completion(answer(request))
        data = json.dumps(body).encode()
        self.send_response(status)
        headers = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (headers | {"Retry-After-Ms": 1, "Location": "/moved"}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class ChatServer(ThreadingHTTPServer):
    """`fault` gets each request, and returns a status and a body, or None for the usual answer."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.requests = f"http://127.0.0.1:{self.server_port}/v1", []
        self.fault = lambda request: None

    def handle_error(self, *_):
        """A client that has timed out is gone."""

    def judged(self):
        """Returns the texts that were sent to be judged since the last call."""
        requests, self.requests = self.requests, []
        return [text for own in requests if not is_proposal(own) for text in texts_of(own)]


@contextmanager
def serving():
    with ChatServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
