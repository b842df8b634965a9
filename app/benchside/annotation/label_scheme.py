"""The owner's changes to a project's labels."""

import json
from collections import Counter
from collections.abc import Collection

from sqlmodel import Session, Text, cast, col, func, select

from benchside.annotation.suggestions import store as suggestions
from benchside.core.errors import InputError
from benchside.core.wording import optional_text, required_text
from benchside.db.tables import Account, Label, Recording, Span
from benchside.formats.labels import LABEL_SEPARATOR, MAX_LABEL_LENGTH, label_name
from benchside.projects import activity, labels
from benchside.recordings.locks import lock_recording

MAX_DEFINITION = 500
STAGES = ("stage1", "stage2", "stage3")


def add(db: Session, actor: Account, project_id: str, name: str, definition: str) -> None:
    _lock_recordings(db, project_id)
    labels.append(db, project_id, _claim_name(db, project_id, name), _checked_definition(definition))
    activity.log(db, actor, project_id, "added the label", name)


def describe(
    db: Session, actor: Account, label: Label, name: str, definition: str, stages: Collection[str]
) -> None:
    if unknown := sorted(set(stages) - set(STAGES)):
        raise InputError(f"“{unknown[0]}” is not a stage. Choose from {', '.join(STAGES)}.")
    _lock_recordings(db, label.project_id)
    db.refresh(label)
    label.definition = _checked_definition(definition)
    label.stages = [each for each in STAGES if each in stages]
    activity.log(db, actor, label.project_id, "changed the label", label.name)
    if label_name(name) != label.name:
        _rename(db, label, _claim_name(db, label.project_id, name, label))


def move(db: Session, actor: Account, label: Label, *, up: bool) -> None:
    """Swap places with the next label in that direction that is not archived."""
    others = [each for each in labels.scheme(db, label.project_id) if not each.archived and each is not label]
    ahead = [each for each in others if (each.position < label.position) == up]
    if ahead:
        other = ahead[-1] if up else ahead[0]
        label.position, other.position = other.position, label.position
    activity.log(db, actor, label.project_id, "moved the label", label.name)


def remove(db: Session, actor: Account, label: Label) -> None:
    """Delete a label, or archive it if any span has it. A deleted span counts: it can be brought back."""
    _lock_recordings(db, label.project_id)
    if all(each.archived for each in labels.scheme(db, label.project_id) if each is not label):
        raise InputError("A project needs at least one label. Add another first.")
    activity.log(db, actor, label.project_id, "removed the label", label.name)
    if span_counts(db, label.project_id)[label.name]:
        label.archived = True
    else:
        db.delete(label)


def restore(db: Session, actor: Account, label: Label) -> None:
    """A restored label goes last, so that no other label's shortcut key changes."""
    if label.archived:
        label.position, label.archived = labels.scheme(db, label.project_id)[-1].position + 1, False
    activity.log(db, actor, label.project_id, "restored the label", label.name)


def span_counts(db: Session, project_id: str, *, deleted: bool = True) -> Counter[str]:
    """How many spans have each label."""
    labels_json = cast(Span.labels, Text)
    query = select(labels_json, func.count()).join(Recording).where(Recording.project_id == project_id)
    if not deleted:
        query = query.where(col(Span.deleted_at).is_(None))
    counts: Counter[str] = Counter()
    for names, count in db.exec(query.group_by(labels_json)):
        counts.update(dict.fromkeys(json.loads(names), count))
    return counts


def _lock_recordings(db: Session, project_id: str) -> None:
    query = select(Recording).where(Recording.project_id == project_id).order_by(col(Recording.id))
    for recording in db.exec(query).all():
        lock_recording(db, recording)


def _checked_definition(text: str) -> str:
    return optional_text(text, "A definition", MAX_DEFINITION)


def _claim_name(db: Session, project_id: str, text: str, renamed_label: Label | None = None) -> str:
    """The name as files spell it, provided that it can mean no other label."""
    name = required_text(label_name(text), "A label's name", MAX_LABEL_LENGTH)
    if LABEL_SEPARATOR.search(name):
        raise InputError(
            "A label's name cannot hold a comma, semicolon or bar: in files they separate labels."
        )
    labels.refuse_reserved([name])
    for other in labels.scheme(db, project_id):
        if name == other.name:
            remedy = "It is archived: restore it" if other.archived else "Choose another name"
            raise InputError(f"There is already a label called {name}. {remedy}.")
        if name in other.former_names:
            if other is not renamed_label and span_counts(db, project_id)[other.name]:
                raise InputError(
                    f"{name} is a former name of {other.name}, and still means it in files and items. "
                    "Choose another name."
                )
            suggestions.rename_label(db, project_id, name, other.name)
            other.former_names = [each for each in other.former_names if each != name]
    return name


def _rename(db: Session, label: Label, name: str) -> None:
    """Spans keep their versions, so that edits waiting in browsers meet no conflict."""
    for span in db.exec(select(Span).join(Recording).where(Recording.project_id == label.project_id)).all():
        if label.name in span.labels:
            span.labels = [name if each == label.name else each for each in span.labels]
    label.name, label.former_names = name, [*label.former_names, label.name]
