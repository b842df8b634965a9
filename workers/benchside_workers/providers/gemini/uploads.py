"""Putting a video where Gemini can read it: the Developer API's files, or a bucket for Vertex."""

import re
import time
from datetime import timedelta
from pathlib import Path

from google.auth.transport.requests import Request as TokenRequest
from google.genai import types

from benchside.core.errors import BenchsideError
from benchside.core.settings import Settings
from benchside.db.tables import CopyKind, HostedCopy, now
from benchside_workers.providers import copies, hosted
from benchside_workers.providers.base import CallError, Failure
from benchside_workers.providers.gemini.connection import GeminiConnection

MP4 = "video/mp4"
UPLOAD_BYTES = 2_000_000_000
FILE_LIFE = timedelta(hours=48)
PROCESSING_SECONDS = 1800
FIRST_POLL_SECONDS, SLOWEST_POLL_SECONDS = 0.1, 5

_BUCKET = re.compile(r"(?:gs://)?([a-z0-9][a-z0-9._-]+)/?")


class FileUploader:
    def __init__(self, account: GeminiConnection) -> None:
        self.place = "files"
        self._account = account
        self._rejected: dict[str, CallError] = {}  # so that a job's other calls do not each try again

    def upload(self, path: Path, recording_id: str, digest: str) -> HostedCopy:
        if digest in self._rejected:
            raise self._rejected[digest]
        # Given a path, the SDK would send the file's name and guess its type.
        with self._account.explaining(), path.open("rb") as stream:
            file = self._account.client.files.upload(file=stream, config={"mime_type": MP4})
        # Recorded before it is usable, so that it can be deleted whatever happens next.
        copy = HostedCopy(recording_id=recording_id, kind=CopyKind.FILE, digest=digest, name=file.name or "")
        copy.usable_until = now()
        copies.keep(copy)
        file = self._processed(file)
        if file.state != types.FileState.ACTIVE:
            why = file.error.message if file.error else f"it is still {file.state and file.state.value}"
            self._rejected[digest] = self._account.service.error(
                Failure.REFUSED, "could not process the video", why, remedy="Try again later."
            )
            raise self._rejected[digest]
        copy.uri, copy.usable_until = file.uri or "", file.expiration_time or copy.created_at + FILE_LIFE
        return copy

    def _processed(self, file: types.File) -> types.File:
        deadline, seconds = time.monotonic() + PROCESSING_SECONDS, FIRST_POLL_SECONDS
        while file.state == types.FileState.PROCESSING and time.monotonic() < deadline:
            time.sleep(seconds)
            seconds = min(2 * seconds, SLOWEST_POLL_SECONDS)
            with self._account.explaining():
                file = self._account.client.files.get(name=file.name or "")
        return file


def storage_server(settings: Settings) -> str:
    named = hosted.checked_url(settings.storage_base_url, "STORAGE_EMULATOR_HOST")
    return named or "https://storage.googleapis.com"


class BucketUploader:
    """The SDK cannot write to Cloud Storage, and it takes a single request."""

    def __init__(self, account: GeminiConnection, settings: Settings) -> None:
        named = _BUCKET.fullmatch((settings.vertex_bucket or "").strip())
        if not named:
            raise BenchsideError("BENCHSIDE_VERTEX_BUCKET is not a bucket's name. Write it as gs://NAME.")
        self.place = f"gs://{named[1]}"
        self._url = f"{storage_server(settings)}/upload/storage/v1/b/{named[1]}/o"
        self._account = account

    def upload(self, path: Path, recording_id: str, digest: str) -> HostedCopy:
        name, headers = f"benchside/{recording_id}/{digest}.mp4", {"Content-Type": MP4}
        with self._account.explaining(), path.open("rb") as stream:
            self._account.credentials.before_request(TokenRequest(), "POST", self._url, headers)
            response = self._account.http.post(
                self._url, params={"uploadType": "media", "name": name}, headers=headers, content=stream
            )
        if not response.is_success:
            raise self._account.service.error(
                hosted.failure_of_status(response.status_code),
                f"could not be given the video through {self.place}",
                response.text,
                remedy="Check BENCHSIDE_VERTEX_BUCKET, and that the service account may write there.",
            )
        uri = f"{self.place}/{name}"
        return HostedCopy(recording_id=recording_id, kind=CopyKind.OBJECT, digest=digest, name=uri, uri=uri)
