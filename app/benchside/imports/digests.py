"""Telling what is new in a file from what was imported before, which people may have edited since."""

from hashlib import sha256

from pydantic_core import to_json

from benchside.annotation.transcript_replacement import REPLACED
from benchside.db.tables import Recording


def has_changed(recording: Recording, part: str, content: object) -> bool:
    """Record `content` as that part's last import, and return whether it differs from the one before."""
    digest = _digest(content)
    if recording.imported.get(part) == digest:
        return False
    recording.imported = recording.imported | {part: digest}
    return True


def is_first_import(recording: Recording, part: str, content: object) -> bool:
    """Record `content`, and return whether it is new to that part, or has been replaced since."""
    return has_changed(recording, f"{part}:{_digest(content)}", True)


def was_imported(recording: Recording, part: str, content: object) -> bool:
    """Return whether `is_first_import` has seen this content, without recording it."""
    return f"{part}:{_digest(content)}" in recording.imported


def was_replaced(recording: Recording, part: str, content: object) -> bool:
    """Return whether this content was imported, and another transcript has taken its place since."""
    return recording.imported.get(f"{part}:{_digest(content)}") == REPLACED


def _digest(content: object) -> str:
    return sha256(to_json(content)).hexdigest()[:20]
