"""Frees room in the Developer API's file store, which holds 20 GB for a whole Google Cloud project."""

import threading
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from google.genai import errors
from sqlmodel import col, select

from benchside.db import transaction
from benchside.db.tables import CopyKind, HostedCopy, now
from benchside_workers.providers import copies
from benchside_workers.providers.gemini.connection import GeminiConnection

FILE_LIFETIME = timedelta(hours=48)
GONE_STATUSES = (403, 404)  # the Developer API gives either for what it no longer has
MAX_WAIT_SECONDS = 60  # for a call to finish with its upload

# Only this process's calls are known. Another that loses its upload makes it again, as after an expiry.
_users: Counter[str] = Counter()
_changed = threading.Condition()


@contextmanager
def in_use(digest: str) -> Iterator[None]:
    with _changed:
        _users[digest] += 1
    try:
        yield
    finally:
        with _changed:
            _users[digest] -= 1
            _changed.notify_all()


def make_room(connection: GeminiConnection, for_digest: str) -> bool:
    """Delete the oldest upload that no call is using, and return whether there may be room now."""
    uploads = _uploads()
    busy = [each for each in uploads if _users[each.digest] and each.digest != for_digest]
    if any(delete(connection, each) for each in uploads if each not in busy):
        return True
    if busy and _wait_for_any(busy):
        return True
    return not {each.id for each in uploads} <= {each.id for each in _uploads()}  # another call deleted one


def delete_unused(connection: GeminiConnection, recording_ids: Collection[str]) -> None:
    for copy in _uploads():
        if copy.recording_id in recording_ids and not _users[copy.digest]:
            delete(connection, copy)


def delete(connection: GeminiConnection, copy: HostedCopy) -> bool:
    """A file that this key cannot find may be another key's, so it stays on record."""
    with connection.translate_errors():
        try:
            connection.client.files.delete(name=copy.name)
        except errors.ClientError as error:
            if error.code in GONE_STATUSES:
                return False
            raise
    copies.forget(copy)
    return True


def _wait_for_any(busy: Sequence[HostedCopy]) -> bool:
    with _changed:
        return _changed.wait_for(lambda: not all(_users[each.digest] for each in busy), MAX_WAIT_SECONDS)


def _uploads() -> Sequence[HostedCopy]:
    query = select(HostedCopy).where(
        HostedCopy.kind == CopyKind.FILE, HostedCopy.created_at > now() - FILE_LIFETIME
    )
    with transaction() as db:
        return db.exec(query.order_by(col(HostedCopy.created_at))).all()
