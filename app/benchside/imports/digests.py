"""Telling what a file brings anew from what it brought before, and people may have changed since."""

from hashlib import sha256

from pydantic_core import to_json

from benchside.db.tables import Recording


def has_changed(recording: Recording, part: str, content: object) -> bool:
    """Note `content` as that part's last import, and say whether the one before it differed."""
    digest = _digest(content)
    if recording.imported.get(part) == digest:
        return False
    recording.imported = recording.imported | {part: digest}
    return True


def is_first(recording: Recording, part: str, content: object) -> bool:
    """The same, but against every import of that part."""
    return has_changed(recording, f"{part}:{_digest(content)}", True)


def came_before(recording: Recording, part: str, content: object) -> bool:
    """Whether `is_first` has seen it. Nothing is noted."""
    return f"{part}:{_digest(content)}" in recording.imported


def _digest(content: object) -> str:
    return sha256(to_json(content)).hexdigest()[:20]
