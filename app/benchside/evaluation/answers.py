"""Stored items and responses as the plain values that tasks score and write."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select
from sqlmodel import Session, col, select

from benchside.db.tables import Item, Judgement, ModelResponse, Recording, Revision, Run
from benchside.formats.benchmark_questions import MAX_OPTIONS, BenchmarkAnswer, BenchmarkQuestion
from benchside.questions.service import IN_ORDER, as_asked
from benchside.tasks.base import Task
from benchside.tasks.registry import TASKS

NOT_ASKED = "The run stopped before this item was asked."


def problems_of(
    db: Session, task: Task, recording_ids: Collection[str], *, first: bool = False
) -> dict[str, BenchmarkQuestion]:
    """By revision: a benchmark's items, rejected or not, as they read now or as they `first` did."""
    wording = col(Revision.number) == (1 if first else Item.version)
    return _problems(db, col(Item.task) == task.name, col(Item.recording_id).in_(recording_ids), wording)


def asked_in(db: Session, runs: Sequence[Run]) -> dict[str, BenchmarkQuestion]:
    """By revision."""
    asked = select(ModelResponse.revision_id).where(col(ModelResponse.run_id).in_([each.id for each in runs]))
    return _problems(db, col(Revision.id).in_(asked))


def of_run(db: Session, run: Run, problems: Mapping[str, BenchmarkQuestion]) -> dict[str, BenchmarkAnswer]:
    """By revision, in the order of `problems`."""
    places = {label: place for place, label in enumerate(TASKS[run.task].labels(MAX_OPTIONS))}
    said: list[Any] = [
        ModelResponse.revision_id,
        ModelResponse.reply,
        ModelResponse.letter,
        ModelResponse.error,
        Judgement,
    ]
    query = (
        Select[Any](*said)
        .select_from(ModelResponse)
        .outerjoin(Judgement)
        .where(col(ModelResponse.run_id) == run.id)
    )
    found = {
        id_: BenchmarkAnswer(
            problems[id_],
            reply,
            places.get(label),
            (error or NOT_ASKED) if reply is None else None,
            judged and judged.standing,
        )
        for id_, reply, label, error, judged in db.execute(query)
        if id_ in problems
    }
    return {id_: found[id_] for id_ in problems if id_ in found}


def problem_of(video: str, item: Item, revision: Revision) -> BenchmarkQuestion:
    options, key = as_asked(item, revision)
    return BenchmarkQuestion(
        video,
        item.annotation_id,
        item.group,
        revision.question,
        tuple(options),
        key,
        position=item.position or 0,
        category=revision.category if isinstance(revision.category, str) else "",
        extra=revision.extra,
    )


def _problems(db: Session, *conditions: ColumnElement[bool]) -> dict[str, BenchmarkQuestion]:
    query = select(Recording.name, Item, Revision).select_from(Revision).join(Item).join(Recording)
    rows = db.exec(query.where(*conditions).order_by(IN_ORDER[0], col(Recording.name), *IN_ORDER[1:]))
    return {revision.id: problem_of(name, item, revision) for name, item, revision in rows}
