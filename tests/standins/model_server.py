"""The loopback server under the Gemini and OpenAI stand-ins."""

import json
import threading
import time
from bisect import bisect_left
from collections import deque
from dataclasses import dataclass, field
from email.message import Message
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    path: str
    headers: Message
    data: bytes
    method: str = "POST"
    at: float = field(default_factory=time.monotonic)

    @cached_property
    def body(self):
        return json.loads(self.data)


@dataclass
class Response:
    """`body` is sent as JSON unless it is bytes."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


class ModelServer:
    """Use it in a `with` block. `reply` maps a request to the model's text, or to a whole `Response`.

    `requests` holds the model calls so far. Each of `send_next`, `delay_next` and `hang_up_next` scripts one
    coming call, in order; after those, `reply` answers again.
    """

    request_type = Received

    def __init__(self, reply=lambda request: "A"):
        self.reply = reply
        self.requests = []
        self.most_in_flight = self._in_flight = 0
        self._script = deque()
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def send_next(self, body, status=200, headers=None):
        self._script.append(lambda request: Response(body, status, headers or {}))

    def delay_next(self, seconds):
        self._script.append(lambda request: None if self._closing.wait(seconds) else self.reply(request))

    def hang_up_next(self):
        self._script.append(lambda request: None)

    def busiest(self, seconds):
        """The most calls that arrived in any stretch of this length."""
        times = sorted(request.at for request in self.requests)
        return max(bisect_left(times, time + seconds) - number for number, time in enumerate(times))

    def answer(self, request):
        """Subclasses route a request, and call `_call_model` for those that reach the model."""
        raise NotImplementedError

    def _call_model(self, request, wrap):
        with self._lock:
            self.requests.append(request)
            step = self._script.popleft() if self._script else self.reply
            self._in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self._in_flight)
        try:
            answer = step(request)
        finally:
            with self._lock:
                self._in_flight -= 1
        return Response(wrap(answer)) if isinstance(answer, str) else answer


def subschemas(schema):
    yield schema
    named = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for part in [*named, *schema.get("anyOf", []), *filter(None, [schema.get("items")])]:
        yield from subschemas(part)


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        stand_in = self.server.stand_in
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        response = stand_in.answer(stand_in.request_type(self.path, self.headers, data, self.command))
        if response is None:
            return
        raw = isinstance(response.body, bytes)
        payload = response.body if raw else json.dumps(response.body).encode()
        headers = {"Content-Type": "text/html" if raw else "application/json", "Content-Length": len(payload)}
        try:
            self.send_response(response.status)
            for name, value in (headers | response.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(payload)
        except ConnectionError:
            pass  # the client gave up, or was killed

    do_GET = do_DELETE = do_POST

    def log_message(self, *_):
        pass
