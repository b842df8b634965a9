"""A page sends a text's version back with its change, to say which text it saw."""

from hashlib import sha256

from benchside.core.errors import ConflictError


def version_of(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


def require_version(based_on: str, stored: str, what: str = "This") -> None:
    """Refuse to replace a text that has changed since its editor saw it."""
    if based_on != version_of(stored):
        raise ConflictError(
            f"{what} was changed somewhere else. Copy your text, then discard it to see theirs."
        )
