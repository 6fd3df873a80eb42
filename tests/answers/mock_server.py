"""An OpenAI-compatible server on loopback that does what a test tells it to, for faults.

with MockServer(lambda request: completion(request.prompt.upper())) as server:
    ... server.url ..., server.requests
"""

import json
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import monotonic

from glottoscope.answers.grading.exam import read_exam
from glottoscope.answers.grading.judges import judge_prompt, parse_verdict
from glottoscope.study import Endpoint


@dataclass
class Request:
    body: dict
    headers: dict  # names in lower case
    time: float = field(default_factory=monotonic)

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]


@dataclass
class Response:
    body: object  # bytes are sent as they are, anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)
    phrase: str | None = None


def completion(content, finish_reason="stop", model=None, usage=None, **message):
    message = {"role": "assistant", "content": content, **message}
    choice = {"index": 0, "finish_reason": finish_reason, "message": message}
    return Response({"choices": [choice], "model": model, "usage": usage})


def failure(status, message="failed", retry_after="0.01"):
    return Response({"error": {"message": message}}, status, {"Retry-After": retry_after})


def echo(request):
    return completion(f"Answer to {request.prompt}")


def passing_judge(respond):
    """Knows the answers to the judge's exam, and leaves other requests to `respond`."""
    key = {
        judge_prompt(item["question"], item["response"]): "Yes" if parse_verdict(item["is_correct"]) else "No"
        for item in read_exam()
    }
    return lambda request: completion(key[request.prompt]) if request.prompt in key else respond(request)


class MockServer(ThreadingHTTPServer):
    """`respond` maps a Request to a Response, or to None to drop the connection."""

    request_queue_size = 256

    def __init__(self, respond=echo, path="/v1"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}{path}"
        self.route = f"{path}/chat/completions"
        self._closed = threading.Event()

    @property
    def prompts(self):
        return [request.prompt for request in self.requests]

    def endpoint(self, **settings):
        return Endpoint(url=self.url, model="mock", **settings)

    def handle_error(self, request, client_address):
        """Tests kill their clients."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def hang(self):
        """For `respond`: gives no answer for as long as the server runs."""
        self._closed.wait()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(body, {name.lower(): value for name, value in self.headers.items()})
        self.server.requests.append(request)
        response = self.server.respond(request) if self.path == self.server.route else failure(404)
        if response is None:
            return
        data = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        self.send_response(response.status, response.phrase)
        headers = {"Content-Type": "application/json", "Content-Length": str(len(data)), **response.headers}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
