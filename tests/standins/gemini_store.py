"""The files, buckets and caches behind the Gemini stand-in, with their limits and their expiry."""

import base64
import json
import re
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, unquote, urlsplit
from uuid import uuid4

from tests.standins.model_server import Response

BUCKET = "stand-in-bucket"
FRAME_TOKENS = 70


class RefusalError(Exception):
    """Its arguments are the HTTP status, Google's name for it and the message."""


@dataclass
class Held:
    data: bytes
    expires: datetime
    model: str = ""
    states: tuple = ("ACTIVE",)  # what the coming looks at a file will find


def field(body, camel):
    """The SDK mixes two spellings."""
    return body.get(camel, body.get(re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", camel)))


def quota(quota_id, **more):
    return {
        "@type": "type.googleapis.com/google.rpc.QuotaFailure",
        "violations": [{"quotaId": quota_id, **more}],
    }


def inline(body, mime_type):
    blobs = [part["inlineData"] for part in _parts(body) if "inlineData" in part]
    return [base64.urlsafe_b64decode(blob["data"]) for blob in blobs if field(blob, "mimeType") == mime_type]


def video_stream(data):
    """What ffprobe finds in a video that has exactly one stream."""
    command = ["ffprobe", "-v", "error", "-of", "json", "-show_streams", "-"]
    [stream] = json.loads(subprocess.run(command, input=data, capture_output=True).stdout)["streams"]
    return stream


class Store:
    """`ahead` moves its clock on, so that things expire sooner than it said."""

    def __init__(self):
        self.files, self.objects, self.caches, self.deleted = {}, {}, {}, {}
        self.ahead = timedelta()
        self.file_bytes = 2_000_000_000
        self.store_bytes = 20_000_000_000
        self.max_frames = None  # unchecked unless set, since counting them is slow
        self.cache_refusal = None
        self.uploads = 0
        self.processing = ("PROCESSING", "PROCESSING", "ACTIVE")
        self.least_cached_tokens = 4096
        self.cache_attempts = 0

    def answer(self, request, origin, vertex):
        url = urlsplit(request.path)
        if request.method == "DELETE":
            return self._delete(url.path)
        if url.path == "/upload/v1beta/files":
            return self._begin_upload(request, origin)
        if url.path.startswith("/receiving/"):
            return self._receive(request, url.path.removeprefix("/receiving/"), origin)
        if url.path.startswith("/v1beta/files/"):
            return Response(self._describe(url.path.removeprefix("/v1beta/"), origin))
        if url.path == f"/upload/storage/v1/b/{BUCKET}/o":
            self.objects[f"gs://{BUCKET}/{parse_qs(url.query)['name'][0]}"] = request.data
            return Response({"bucket": BUCKET})
        if url.path.endswith("/cachedContents"):
            return self._cache(request, vertex)
        raise RefusalError(404, "NOT_FOUND", f"Nothing is at {url.path}.")

    def check(self, request, model, vertex):
        """Refuse a call as the service would, and note on it the videos that the model would watch."""
        request.watched = self._videos(request, model, vertex)
        if name := request.body.get("cachedContent"):
            if "systemInstruction" in request.body:
                raise RefusalError(400, "INVALID_ARGUMENT", "A system instruction cannot be set here.")
            cache = self.caches.get(name)
            if cache is None or cache.expires <= self._now():
                if vertex:
                    raise RefusalError(400, "INVALID_ARGUMENT", f"{name.rpartition('/')[2]} is expired.")
                raise RefusalError(403, "PERMISSION_DENIED", "CachedContent not found (or permission denied)")
            if cache.model != model:
                raise RefusalError(400, "INVALID_ARGUMENT", "That was made for another model.")
            request.watched.append(cache.data)

    def _delete(self, path):
        path = unquote(path).replace(f"/storage/v1/b/{BUCKET}/o/", f"gs://{BUCKET}/")
        for held in (self.files, self.objects, self.caches):
            if name := next((name for name in held if path.endswith(name)), None):
                self.deleted[name] = held.pop(name)
                return Response({})
        raise RefusalError(404, "NOT_FOUND", f"Nothing is at {path}.")

    def _now(self):
        return datetime.now(UTC) + self.ahead

    def _begin_upload(self, request, origin):
        size = int(request.headers["X-Goog-Upload-Header-Content-Length"])
        if size > self.file_bytes:
            raise RefusalError(400, "INVALID_ARGUMENT", "The upload is too large.")
        if size + sum(len(file.data) for file in list(self.files.values())) > self.store_bytes:
            message = "Resource has been exhausted (e.g. check quota)."
            raise RefusalError(429, "RESOURCE_EXHAUSTED", message, [quota("FileStorageBytesPerProject")])
        self.uploads += 1
        name = f"files/{uuid4().hex}"
        self.files[name] = Held(b"", self._now() + timedelta(hours=48), states=("", *self.processing))
        return Response({}, headers={"X-Goog-Upload-URL": f"{origin}/receiving/{name}"})

    def _receive(self, request, name, origin):
        self.files[name].data += request.data
        if "finalize" not in request.headers["X-Goog-Upload-Command"]:
            return Response({}, headers={"X-Goog-Upload-Status": "active"})
        return Response({"file": self._describe(name, origin)}, headers={"X-Goog-Upload-Status": "final"})

    def _describe(self, name, origin):
        file = self._file(name)
        file.states = file.states[1:] or file.states
        described = {"name": name, "uri": f"{origin}/v1beta/{name}", "state": file.states[0]}
        failure = {"error": {"message": "No frames were found."}} if file.states[0] == "FAILED" else {}
        return described | failure | {"expirationTime": file.expires.isoformat()}

    def _file(self, name):
        if name not in self.files or self.files[name].expires <= self._now():
            raise RefusalError(403, "PERMISSION_DENIED", f"You may not use the File {name}, or it is gone.")
        return self.files[name]

    def _cache(self, request, vertex):
        self.cache_attempts += 1
        if self.cache_refusal:
            raise self.cache_refusal
        parent, _, model = request.body["model"].rpartition("models/")
        if model.startswith("gemini-4-hydrogen"):
            raise RefusalError(404, "NOT_FOUND", f"{model} is not supported for createCachedContent.")
        [data] = self._videos(request, model, vertex)
        fps = _parts(request.body)[0].get("videoMetadata", {}).get("fps", 1)
        if float(video_stream(data)["duration"]) * fps * FRAME_TOKENS < self.least_cached_tokens:
            raise RefusalError(400, "INVALID_ARGUMENT", "Cached content is too small.")
        name = f"{parent.removesuffix('publishers/google/')}cachedContents/{uuid4().hex}"
        life = timedelta(seconds=float(request.body["ttl"].removesuffix("s")))
        self.caches[name] = Held(data, self._now() + life, model)
        return Response({"name": name, "expireTime": self.caches[name].expires.isoformat()})

    def _videos(self, request, model, vertex):
        videos = inline(request.body, "video/mp4")
        most = 4_500_000 if "flash-lite" in model else 9_500_000
        if sum(map(len, videos)) > most if vertex else len(request.data) > 20_000_000:
            raise RefusalError(400, "INVALID_ARGUMENT", "The request is too large.")
        uris = [field(part["fileData"], "fileUri") for part in _parts(request.body) if "fileData" in part]
        videos += [self._object(uri) if vertex else self._active(uri) for uri in uris]
        for data in videos if self.max_frames else ():
            fps = _parts(request.body)[0].get("videoMetadata", {}).get("fps", 1)
            if float(video_stream(data)["duration"]) * fps >= self.max_frames:
                raise RefusalError(
                    400, "INVALID_ARGUMENT", f"Please use fewer than {self.max_frames} images."
                )
        return videos

    def _object(self, uri):
        if uri not in self.objects:
            raise RefusalError(404, "NOT_FOUND", f"No such object: {uri}")
        return self.objects[uri]

    def _active(self, uri):
        file = self._file(uri.partition("/v1beta/")[2])
        if file.states[0] != "ACTIVE":
            raise RefusalError(400, "FAILED_PRECONDITION", "It is not in an ACTIVE state.")
        return file.data


def _parts(body):
    return body["contents"][-1]["parts"]
