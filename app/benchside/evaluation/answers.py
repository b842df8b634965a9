"""Stored runs, items and responses as the plain values that tasks score and commands print."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select
from sqlmodel import Session, col, select

from benchside.core.wording import applicable
from benchside.db.tables import Item, Judgement, ModelResponse, Recording, Revision, Run
from benchside.formats.benchmark_questions import MAX_OPTIONS, ROW_ID, BenchmarkAnswer, BenchmarkQuestion
from benchside.questions import excluded_items
from benchside.questions.service import IN_ORDER, as_asked
from benchside.tasks.base import Task
from benchside.tasks.registry import TASKS

NOT_ASKED = "The run stopped before this item was asked."


def questions_of(
    db: Session, task: Task, recording_ids: Collection[str], *, first: bool = False
) -> dict[str, BenchmarkQuestion]:
    """Map revision ids to a benchmark's items, rejected or not, in their current or `first` wording."""
    version = col(Revision.number) == (1 if first else Item.version)
    return _load_questions(
        db, col(Item.task) == task.name, col(Item.recording_id).in_(recording_ids), version
    )


def asked_in(db: Session, runs: Sequence[Run]) -> dict[str, BenchmarkQuestion]:
    """Map revision ids to the questions that these runs asked."""
    asked = select(ModelResponse.revision_id).where(col(ModelResponse.run_id).in_([each.id for each in runs]))
    return _load_questions(db, col(Revision.id).in_(asked))


def of_run(db: Session, run: Run, questions: Mapping[str, BenchmarkQuestion]) -> dict[str, BenchmarkAnswer]:
    """Map revision ids to the run's answers, in the order of `questions`."""
    indexes = {label: index for index, label in enumerate(TASKS[run.task].labels(MAX_OPTIONS))}
    columns: list[Any] = [ModelResponse.revision_id, ModelResponse.reply, ModelResponse.letter]
    query = Select[Any](*columns, col(ModelResponse.error), Judgement).select_from(ModelResponse)
    query = query.outerjoin(Judgement).where(col(ModelResponse.run_id) == run.id)
    answers = {
        id_: BenchmarkAnswer(
            questions[id_],
            reply,
            indexes.get(label),
            (error or NOT_ASKED) if reply is None else None,
            judgement and judgement.final_verdict,
        )
        for id_, reply, label, error, judgement in db.execute(query)
        if id_ in questions
    }
    return {id_: answers[id_] for id_ in questions if id_ in answers}


def by_row_id(db: Session, run: Run) -> dict[str, str]:
    """Map the ids in an exported data set to the letters chosen, or to the replies that name none."""
    columns: list[Any] = [Revision.extra, ModelResponse.letter, ModelResponse.reply]
    query = Select[Any](*columns).select_from(ModelResponse).join(Revision)
    query = query.where(col(ModelResponse.run_id) == run.id, col(ModelResponse.rotation) == 0)
    rows = db.execute(query.where(col(ModelResponse.reply).is_not(None)))
    return dict(sorted((extra[ROW_ID], letter or reply) for extra, letter, reply in rows if ROW_ID in extra))


def details_of(run: Run) -> list[str]:
    """List what sets a run apart from its model's other runs in the same condition."""
    return applicable(
        run.circular and "options rotated",
        *run.used.phrases,
        run.repeat and f"repeat {run.repeat}",
        run.variant_used,
        run.judge and f"judged by {run.judge}",
    )


def _to_question(video: str, item: Item, revision: Revision) -> BenchmarkQuestion:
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


def _load_questions(db: Session, *conditions: ColumnElement[bool]) -> dict[str, BenchmarkQuestion]:
    query = select(Recording.name, Item, Revision).select_from(Revision).join(Item).join(Recording)
    rows = db.exec(query.where(*conditions).order_by(IN_ORDER[0], col(Recording.name), *IN_ORDER[1:])).all()
    excluded = excluded_items.reasons(db, {item.recording_id for _, item, _ in rows})
    return {each.id: _to_question(name, item, each) for name, item, each in rows if each.id not in excluded}
