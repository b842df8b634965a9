"""Which revision each row of a result file was an answer to."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from sqlalchemy import Select
from sqlmodel import Session, col

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.db.tables import Item, Recording, Revision
from benchside.formats.eval_results import EvalResults


def match(
    db: Session, project_id: str, results: EvalResults, recording: str | None, path: str
) -> dict[int, str]:
    """Map row indexes to revision ids. A file is of one recording: the one named, or else the best fit."""
    matches = _matches_by_recording(db, project_id, results, recording or normalise(results.dataset))
    if not matches and not recording:
        matches = _matches_by_recording(db, project_id, results, None)
    most = max(map(len, matches.values()), default=0)
    best = [name for name, rows in matches.items() if len(rows) == most]
    if len(best) > 1:
        raise InputError(
            f"{path} fits {' and '.join(sorted(best))} equally. Set its “dataset” to the recording's name."
        )
    return matches[best[0]] if best else {}


def _matches_by_recording(
    db: Session, project_id: str, results: EvalResults, recording: str | None
) -> dict[str, dict[int, str]]:
    """Match the rows against each recording. Of revisions that read alike, the latest is taken."""
    revisions = _revisions_by_key(db, project_id, recording)
    matches: dict[str, dict[int, str]] = defaultdict(dict)
    for index, row in enumerate(results.rows):
        key = _match_key(row.key, row.choices[row.correct_letter], row.choices.values())
        for name, revision_id, question in revisions.get(key, []):
            if normalise(row.question) in ("", question):
                matches[name][index] = revision_id
    return matches


def _revisions_by_key(
    db: Session, project_id: str, recording: str | None
) -> dict[tuple[str, ...], list[tuple[str, str, str]]]:
    item_columns: list[Any] = [Recording.name, Item.annotation_id, Item.group]
    revision_columns: list[Any] = [Revision.id, Revision.question, Revision.answer, Revision.distractors]
    query = Select[Any](*item_columns, *revision_columns).select_from(Revision).join(Item).join(Recording)
    query = query.where(col(Recording.project_id) == project_id)
    query = query.order_by(col(Revision.number) == Item.version, col(Revision.number))  # the current one wins
    if recording is not None:
        query = query.where(col(Recording.name) == recording)
    revisions = defaultdict(list)
    for name, annotation_id, group, revision_id, question, answer, distractors in db.execute(query):
        key = _match_key(f"{annotation_id}:{group}", answer, [answer, *distractors])
        revisions[key].append((name, revision_id, normalise(question)))
    return revisions


def _match_key(key: str, answer: str, options: Iterable[str]) -> tuple[str, ...]:
    return key, normalise(answer), *sorted(map(normalise, options))
