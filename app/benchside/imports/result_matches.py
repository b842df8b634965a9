"""Which revision each row of a result file was an answer to."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import Select
from sqlmodel import Session, col

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.db.tables import Item, Recording, Revision
from benchside.formats.eval_results import EvalResults


class _RevisionText(NamedTuple):
    recording: str
    revision_id: str
    question: str


def match(
    db: Session, project_id: str, results: EvalResults, recording: str | None, path: str
) -> dict[int, str]:
    """Revision ids by the rows' places. A file is of one recording: that named, else the best fit."""
    fits = _fits(db, project_id, results, recording or normalise(results.dataset))
    if not fits and not recording:
        fits = _fits(db, project_id, results, None)
    most = max(map(len, fits.values()), default=0)
    best = [name for name, own in fits.items() if len(own) == most]
    if len(best) > 1:
        raise InputError(
            f"{path} fits {' and '.join(sorted(best))} equally. Set its “dataset” to the recording's name."
        )
    return fits[best[0]] if best else {}


def _fits(
    db: Session, project_id: str, results: EvalResults, recording: str | None
) -> dict[str, dict[int, str]]:
    """For each recording. Of revisions that read alike, the latest is taken."""
    wordings = _wordings(db, project_id, recording)
    fits: dict[str, dict[int, str]] = defaultdict(dict)
    for place, row in enumerate(results.rows):
        for each in wordings.get(_shown(row.key, row.choices[row.correct_letter], row.choices.values()), []):
            if normalise(row.question) in ("", each.question):
                fits[each.recording][place] = each.revision_id
    return fits


def _wordings(
    db: Session, project_id: str, recording: str | None
) -> dict[tuple[str, ...], list[_RevisionText]]:
    about: list[Any] = [Recording.name, Item.annotation_id, Item.group]
    said: list[Any] = [Revision.id, Revision.question, Revision.answer, Revision.distractors]
    query = Select[Any](*about, *said).select_from(Revision).join(Item).join(Recording)
    query = query.where(col(Recording.project_id) == project_id).order_by(col(Revision.number))
    if recording is not None:
        query = query.where(col(Recording.name) == recording)
    wordings = defaultdict(list)
    for name, annotation_id, group, revision_id, question, answer, wrong in db.execute(query):
        shown = _shown(f"{annotation_id}:{group}", answer, [answer, *wrong])
        wordings[shown].append(_RevisionText(name, revision_id, normalise(question)))
    return wordings


def _shown(key: str, answer: str, options: Iterable[str]) -> tuple[str, ...]:
    return key, normalise(answer), *sorted(map(normalise, options))
