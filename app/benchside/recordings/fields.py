"""A recording's free fields, such as its participant or lab. They are private unless a release takes them."""

from collections.abc import Collection, Iterable

from sqlmodel import Session

from benchside.core.errors import ConflictError, InputError
from benchside.core.text import normalise
from benchside.core.versions import version_of
from benchside.core.wording import short_list
from benchside.db.tables import Account, Recording
from benchside.projects import activity
from benchside.recordings.locks import lock_recording

SUGGESTED = ("participant", "lab", "procedure", "consent")
MAX_FIELDS, MAX_NAME, MAX_VALUE = 50, 50, 500


def tidy_name(typed: str) -> str:
    """Case is dropped, so that “Lab” and “lab” are one field."""
    name = normalise(typed).lower()
    if not name or len(name) > MAX_NAME or "=" in name:
        raise InputError(f"A field's name needs 1 to {MAX_NAME} characters, and cannot hold “=”.")
    return name


def parse(text: str) -> tuple[str, str]:
    """Read `NAME=VALUE`, as commands and filters give a field."""
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"“{text[:MAX_NAME]}” is not a field with its value. Write it as in lab=North.")
    return tidy_name(name), _tidy_value(value)


def _tidy_value(typed: str) -> str:
    if len(value := normalise(typed)) > MAX_VALUE:
        raise InputError(f"A field's value can have at most {MAX_VALUE} characters.")
    return value


def set_value(
    db: Session, actor: Account | None, recording: Recording, name: str, value: str, version: str = ""
) -> bool:
    """An empty value removes the field. Returns whether anything changed."""
    name, value = tidy_name(name), _tidy_value(value)
    lock_recording(db, recording)
    present = recording.fields.get(name, "")
    if present == value:
        return False
    if version and version != version_of(present):
        now = f"“{present}”" if present else "empty"
        raise ConflictError(f"The field {name} was changed meanwhile, and is now {now}.")
    changed = {key: text for key, text in (recording.fields | {name: value}).items() if text}
    if len(changed) > MAX_FIELDS:
        raise InputError(f"A recording can have at most {MAX_FIELDS} fields.")
    recording.fields = changed
    activity.log_on_recording(db, actor, recording, "set a recording’s field")
    return True


def in_use(recordings: Iterable[Recording]) -> dict[str, list[str]]:
    """Each field's name with its values, all sorted."""
    values: dict[str, list[str]] = {}
    for name, value in sorted({pair for each in recordings for pair in each.fields.items()}):
        values.setdefault(name, []).append(value)
    return values


def matching(recordings: Iterable[Recording], condition: str) -> list[Recording]:
    """`lab=North` keeps that lab's recordings, `lab=` those with no lab, and an empty condition all."""
    if not condition:
        return list(recordings)
    name, value = parse(condition)
    return [each for each in recordings if each.fields.get(name, "") == value]


def known_names(recordings: Iterable[Recording], typed: Collection[str]) -> list[str]:
    names, known = sorted(set(map(tidy_name, typed))), in_use(recordings)
    if unknown := [name for name in names if name not in known]:
        remedy = f"Choose from {short_list(list(known))}" if known else "Set fields in a recording's Details"
        raise InputError(f"No recording has the field {short_list(unknown)}. {remedy}.")
    return names
