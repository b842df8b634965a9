"""How a video reaches Gemini: as stills, inline, uploaded, or from a cache."""

import math
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path

from google.genai import errors, types

from benchside.core.settings import Settings
from benchside.db.tables import CopyKind, HostedCopy, now
from benchside.jobs.estimates import lowered_fps, whole_video_tokens
from benchside.prompts.request import Video
from benchside_workers.media import cuts, originals, whole_videos
from benchside_workers.media.views import require_current
from benchside_workers.providers import copies
from benchside_workers.providers.base import CallError, Failure
from benchside_workers.providers.gemini import file_store
from benchside_workers.providers.gemini.connection import GeminiConnection
from benchside_workers.providers.gemini.uploads import MP4, UPLOAD_BYTES, BucketUploader, FileUploader

# Bytes of video in one request. The Developer API's 20 MB are counted after base64.
INLINE_BYTES = 14_000_000
VERTEX_INLINE_BYTES = 9_500_000
VERTEX_LITE_INLINE_BYTES = 4_500_000

CACHE_LIFETIME = timedelta(hours=6)
MIN_CACHED_TOKENS = 4096

_ONE_RESOLUTION = re.compile(r"gemini-[12]\.")  # these models take no resolution for a single part
_GONE_MESSAGES = {
    CopyKind.CACHE: re.compile(r"cache|(?<!key )expired", re.I),
    CopyKind.FILE: re.compile(r"\bfile\b", re.I),
    CopyKind.OBJECT: re.compile(r"gs://|\bobject\b|\bfile", re.I),
}


class CopyGoneError(Exception):
    """The provider no longer holds a copy that was on record. Asking again makes a new one."""


@dataclass(frozen=True)
class VideoAttachment:
    """The parts of a request that hold its video, and the hosted copy that they refer to."""

    parts: list[types.Part]
    copy: HostedCopy | None = None

    @property
    def cache(self) -> str | None:
        return self.copy.name if self.copy and self.copy.kind == CopyKind.CACHE else None

    @contextmanager
    def detect_expiry(self) -> Iterator[None]:
        """An expired copy gives the same status as a bad key or request, so the message decides."""
        try:
            yield
        except errors.ClientError as error:
            copy = self.copy
            is_gone = copy and _GONE_MESSAGES[copy.kind].search(str(error.message))
            if not (copy and is_gone and error.code in (400, 403, 404)):
                raise
            copies.expire(copy)
            raise CopyGoneError(error.message) from None


class VideoAttacher:
    def __init__(self, connection: GeminiConnection, model_id: str, settings: Settings) -> None:
        self._connection, self._model_id = connection, model_id
        self._uploader: FileUploader | BucketUploader | None
        if connection.credentials:
            self._inline_bytes = VERTEX_LITE_INLINE_BYTES if "flash-lite" in model_id else VERTEX_INLINE_BYTES
            self._uploader = BucketUploader(connection, settings) if settings.vertex_bucket else None
        else:
            self._inline_bytes, self._uploader = INLINE_BYTES, FileUploader(connection)

    def attach(self, video: Video, in_use: ExitStack) -> VideoAttachment:
        """Until `in_use` is closed, its upload is not deleted to make room for another."""
        if video.as_frames:
            return VideoAttachment(self._stills(video))
        if original := originals.file_of(video):
            max_bytes = UPLOAD_BYTES if self._uploader else self._inline_bytes
            return self._attach_file(video, originals.as_mp4(video, original, max_bytes), in_use)
        if not video.whole:
            return self._attach_clip(video, in_use)
        attachment = self._attach_whole(video, in_use)
        if video.focus:
            attachment.parts.extend(self._stills(video))
        return attachment

    def _attach_whole(self, video: Video, in_use: ExitStack) -> VideoAttachment:
        path = whole_videos.whole_video(video)
        if video.cached and whole_video_tokens(video) >= MIN_CACHED_TOKENS:
            digest = self._digest(path, self._model_id)
            cache = copies.get_or_make(digest, partial(self._create_cache, video, path, digest, in_use))
            if cache.name:
                return VideoAttachment([], cache)
        return self._attach_file(video, path, in_use)

    def _attach_clip(self, video: Video, in_use: ExitStack) -> VideoAttachment:
        attachment = self._attach_file(video, cuts.clip(video), in_use)
        if video.start > 0 and not video.skips:
            begins = f"This clip begins {math.ceil(video.start)}s into the recording."
            attachment.parts.append(types.Part(text=begins))
        return attachment

    def _attach_file(self, video: Video, path: Path, in_use: ExitStack) -> VideoAttachment:
        fps = lowered_fps(video) or video.fps
        part = types.Part(
            media_processing=types.MediaProcessing.STATIC,
            video_metadata=types.VideoMetadata(fps=fps) if fps else None,
        )
        if self._uploader and (video.whole or path.stat().st_size > self._inline_bytes):
            path = whole_videos.fitted(video, path, UPLOAD_BYTES)
            digest = self._digest(path, self._uploader.destination)
            require_current(video.media)  # Cutting may have taken minutes.
            in_use.enter_context(file_store.in_use(digest))
            upload = partial(self._uploader.upload, path, video.media.recording_id, digest)
            copy = copies.get_or_make(digest, upload)
            part.file_data = types.FileData(file_uri=copy.uri, mime_type=MP4)
            return VideoAttachment([part], copy)
        path = whole_videos.fitted(video, path, self._inline_bytes)
        part.inline_data = types.Blob(data=path.read_bytes(), mime_type=MP4)
        return VideoAttachment([part])

    def _create_cache(self, video: Video, path: Path, digest: str, in_use: ExitStack) -> HostedCopy:
        """Only the server knows which models it caches for, so a refusal is remembered like a cache."""
        attachment = self._attach_file(video, path, in_use)
        require_current(video.media)
        copy = HostedCopy(recording_id=video.media.recording_id, kind=CopyKind.CACHE, digest=digest, name="")
        copy.usable_until = now() + CACHE_LIFETIME
        config = types.CreateCachedContentConfig(
            contents=[types.Content(role="user", parts=attachment.parts)],
            ttl=f"{CACHE_LIFETIME.total_seconds():.0f}s",
        )
        try:
            with self._connection.translate_errors(), attachment.detect_expiry():
                cache = self._connection.client.caches.create(model=self._model_id, config=config)
        except CallError as error:
            # If the key or the quota is at fault, the call itself will say so.
            if error.failure not in (Failure.REFUSED, Failure.MISCONFIGURED, Failure.QUOTA_SPENT):
                raise
            return copy
        copy.name, copy.usable_until = cache.name or "", cache.expire_time or copy.usable_until
        return copy

    def _digest(self, path: Path, scope: str) -> str:
        return copies.digest(self._connection.identity, scope, path.parts[-3:], path.stat().st_mtime_ns)

    def _stills(self, video: Video) -> list[types.Part]:
        high = types.PartMediaResolution(level=types.PartMediaResolutionLevel.MEDIA_RESOLUTION_HIGH)
        resolution = high if video.is_sharp and not _ONE_RESOLUTION.search(self._model_id) else None
        parts = []
        for frame in cuts.frames(video, video.frames):
            picture = types.Blob(data=frame.jpeg, mime_type="image/jpeg")
            parts += [
                types.Part(text=frame.label),
                types.Part(inline_data=picture, media_resolution=resolution),
            ]
        return parts
