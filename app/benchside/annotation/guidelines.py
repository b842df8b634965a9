"""The owner's changes to a label's guidelines. Each part is edited as text, with one entry on each line."""

from typing import Literal, NamedTuple

from sqlmodel import Session

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.versions import require_version, version_of
from benchside.core.wording import required_text
from benchside.db import lock_row
from benchside.db.tables import Account, Label
from benchside.projects import activity

PartName = Literal["description", "examples", "near_misses"]


class Part(NamedTuple):
    title: str
    entry: str  # what one line is called
    max_entries: int
    max_length: int  # of one entry


PARTS: dict[PartName, Part] = {
    "description": Part("Description", "paragraph", 5, 1000),
    "examples": Part("Examples", "example", 20, 300),
    "near_misses": Part("Near misses", "near miss", 20, 300),
}


def text_of(label: Label, name: PartName) -> str:
    return label.description if name == "description" else "\n".join(getattr(label, name))


def write(db: Session, actor: Account, label: Label, name: PartName, typed: str, based_on: str) -> str:
    """Save one part and return its new version."""
    entries = _checked_entries(PARTS[name], typed)
    text = "\n".join(entries)
    lock_row(db, Label, label.id)
    db.refresh(label)
    if text != (stored := text_of(label, name)):
        require_version(based_on, stored)
        setattr(label, name, text if name == "description" else entries)
        activity.log(db, actor, label.project_id, "changed the guidelines of", label.name)
    return version_of(text)


def _checked_entries(part: Part, typed: str) -> list[str]:
    lines = [(number, line) for number, line in enumerate(typed.splitlines(), 1) if normalise(line)]
    if len(lines) > part.max_entries:
        raise InputError(
            f"{part.title} can have at most {part.max_entries} lines, and this has {len(lines):,}."
        )
    return [
        required_text(line, f"The {part.entry} on line {number}", part.max_length) for number, line in lines
    ]
