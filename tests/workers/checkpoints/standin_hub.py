"""A loopback server that speaks enough of Hugging Face's protocol to publish one model or data set."""

import json
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "lab/model"
REVISION = "a" * 40


class StandInHub(ThreadingHTTPServer):
    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = files
        self.requests = []
        self.refusal = None  # a status and an error code
        self.drop_after = None  # bytes of each reply's weights
        self.honours_ranges = True

    @property
    def downloaded(self):
        return {path.rpartition("/")[2] for verb, path, _ in self.requests if verb == "GET"} & set(self.files)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.requests.append((self.command, path, self.headers))
        name = path.removeprefix(f"/{MODEL}/resolve/{REVISION}/").removeprefix(
            f"/datasets/{MODEL}/resolve/main/"
        )
        if path in (f"/api/models/{MODEL}", f"/api/datasets/{MODEL}"):
            siblings = [{"rfilename": name} for name in hub.files]
            self.reply(200, json.dumps({"id": MODEL, "sha": REVISION, "siblings": siblings}).encode())
        elif name not in hub.files:
            self.reply(404, b"", {"X-Error-Code": "RepoNotFound"})
        elif hub.refusal:
            self.reply(hub.refusal[0], b"", {"X-Error-Code": hub.refusal[1]})
        else:
            start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.honours_ranges else 0
            limit = hub.drop_after if name.endswith(".safetensors") else None
            stamps = {"X-Repo-Commit": REVISION, "ETag": f'"{sha256(hub.files[name]).hexdigest()}"'}
            self.reply(206 if start else 200, hub.files[name][start:], stamps, limit)

    def do_HEAD(self):
        self.do_GET()

    def reply(self, status, body, headers=None, limit=None):
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:limit])

    def log_message(self, *_):
        pass
