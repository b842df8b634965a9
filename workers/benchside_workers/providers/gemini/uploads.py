"""Uploads a video for Gemini: to the Developer API's files, or to a bucket for Vertex."""

import re
import time
from contextlib import suppress
from pathlib import Path

from google.auth.transport.requests import Request as TokenRequest
from google.genai import types

from benchside.core.errors import BenchsideError
from benchside.core.settings import Settings
from benchside.db.tables import CopyKind, HostedCopy, now
from benchside_workers.providers import copies, hosted
from benchside_workers.providers.base import CallError, Failure
from benchside_workers.providers.gemini import file_store
from benchside_workers.providers.gemini.connection import GeminiConnection
from benchside_workers.providers.gemini.file_store import FILE_LIFETIME
from benchside_workers.providers.gemini.quotas import FileStoreFullError

MP4 = "video/mp4"
UPLOAD_BYTES = 2_000_000_000
PROCESSING_SECONDS = 1800
FIRST_POLL_SECONDS, MAX_POLL_SECONDS = 0.1, 5

_BUCKET = re.compile(r"(?:gs://)?([a-z0-9][a-z0-9._-]+)/?")


class FileUploader:
    def __init__(self, connection: GeminiConnection) -> None:
        self.destination = "files"
        self._connection = connection
        self._rejected: dict[str, CallError] = {}  # so that a job's other calls do not each try again

    def upload(self, path: Path, recording_id: str, digest: str) -> HostedCopy:
        if digest in self._rejected:
            raise self._rejected[digest]
        file = self._send(path, digest)
        # It is recorded before it is usable, so that it can be deleted whatever happens next.
        copy = HostedCopy(recording_id=recording_id, kind=CopyKind.FILE, digest=digest, name=file.name or "")
        copy.usable_until = now()
        copies.save(copy)
        file = self._wait_until_processed(file)
        if file.state != types.FileState.ACTIVE:
            reason = file.error.message if file.error else f"it is still {file.state and file.state.value}"
            self._rejected[digest] = self._connection.errors.error(
                Failure.REFUSED, "could not process the video", reason, remedy="Try again later."
            )
            with suppress(CallError):
                file_store.delete(self._connection, copy)
            raise self._rejected[digest]
        copy.uri, copy.usable_until = file.uri or "", file.expiration_time or copy.created_at + FILE_LIFETIME
        return copy

    def _send(self, path: Path, digest: str) -> types.File:
        while True:
            try:
                # Given a path, the SDK would send the file's name and guess its type.
                with self._connection.translate_errors(), path.open("rb") as stream:
                    return self._connection.client.files.upload(file=stream, config={"mime_type": MP4})
            except FileStoreFullError:
                if not file_store.make_room(self._connection, digest):
                    raise

    def _wait_until_processed(self, file: types.File) -> types.File:
        deadline, seconds = time.monotonic() + PROCESSING_SECONDS, FIRST_POLL_SECONDS
        while file.state == types.FileState.PROCESSING and time.monotonic() < deadline:
            time.sleep(seconds)
            seconds = min(2 * seconds, MAX_POLL_SECONDS)
            with self._connection.translate_errors():
                file = self._connection.client.files.get(name=file.name or "")
        return file


def storage_server(settings: Settings) -> str:
    named = hosted.checked_url(settings.storage_base_url, "STORAGE_EMULATOR_HOST")
    return named or "https://storage.googleapis.com"


class BucketUploader:
    """Uploads with a plain HTTP request, since the SDK cannot write to Cloud Storage."""

    def __init__(self, connection: GeminiConnection, settings: Settings) -> None:
        named = _BUCKET.fullmatch((settings.vertex_bucket or "").strip())
        if not named:
            raise BenchsideError("BENCHSIDE_VERTEX_BUCKET is not a bucket's name. Write it as gs://NAME.")
        self.destination = f"gs://{named[1]}"
        self._url = f"{storage_server(settings)}/upload/storage/v1/b/{named[1]}/o"
        self._connection = connection

    def upload(self, path: Path, recording_id: str, digest: str) -> HostedCopy:
        name, headers = f"benchside/{recording_id}/{digest}.mp4", {"Content-Type": MP4}
        with self._connection.translate_errors(), path.open("rb") as stream:
            self._connection.credentials.before_request(TokenRequest(), "POST", self._url, headers)
            response = self._connection.http.post(
                self._url, params={"uploadType": "media", "name": name}, headers=headers, content=stream
            )
        if not response.is_success:
            raise self._connection.errors.error(
                hosted.failure_of_status(response.status_code),
                f"could not be given the video through {self.destination}",
                response.text,
                remedy="Check BENCHSIDE_VERTEX_BUCKET, and that the service account may write there.",
            )
        uri = f"{self.destination}/{name}"
        return HostedCopy(recording_id=recording_id, kind=CopyKind.OBJECT, digest=digest, name=uri, uri=uri)
