"""Each run's answers as one array, which loads a hundred times faster than its responses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import Select
from sqlalchemy.orm import defer
from sqlmodel import Session, col, delete, select

from benchside.analysis.answers import read_answer_strictly
from benchside.analysis.items import CHOICE_TASK
from benchside.analysis.scoring import Outcome
from benchside.core.errors import InputError
from benchside.db.tables import Job, ModelResponse, PackedResponses, Run
from benchside.evaluation.leaderboard import shortcut_scores
from benchside.evaluation.leaderboard.revision_index import Records, numbers_of
from benchside.formats.benchmark_questions import MAX_OPTIONS
from benchside.tasks.base import Task
from benchside.tasks.registry import TASKS

# Options count from 0. `letter` is what the task's rule read, and `strict` what cognitive-vqa's does.
# An open answer has two options: the key, and any other.
ANSWER = np.dtype(
    [
        ("revision", "<u8"),
        ("key", "u1"),
        ("letter", "u1"),
        ("strict", "u1"),
        ("input", "<u4"),
        ("output", "<u4"),
    ]
)
NO_LETTER, NO_REPLY, NOT_ASKED = range(MAX_OPTIONS, MAX_OPTIONS + 3)
_JUDGED_CODES: dict[str | None, int] = {
    Outcome.CORRECT: 0,
    Outcome.WRONG: 1,
    Outcome.UNPARSED: NO_LETTER,
    None: NOT_ASKED,
}


def refresh(db: Session, run: Run) -> None:
    """Call this after a run's responses have changed."""
    answers = pack(db, run).tobytes()
    job = db.get(Job, run.job_id) if run.job_id else None
    shortcut_scores.refresh(db, run.project_id)
    db.exec(delete(PackedResponses).where(col(PackedResponses.run_id) == run.id))
    db.add(PackedResponses(run_id=run.id, attempt=job.attempt if job else None, answers=answers))


def of_project(db: Session, project_id: str, task: Task) -> list[tuple[Run, Records]]:
    """The oldest run comes first. One that may have gone on since it was packed is read afresh."""
    query = (
        select(Run, PackedResponses, Job)
        .outerjoin(PackedResponses, col(PackedResponses.run_id) == Run.id)
        .outerjoin(Job, col(Run.job_id) == Job.id)
        .where(Run.project_id == project_id, Run.task == task.name)
    )
    found = {run.id: (run, packed, job) for run, packed, job in db.exec(query)}
    return [
        (run, np.frombuffer(packed.answers, ANSWER) if _is_fresh(packed, job) else pack(db, run))
        for run, packed, job in sorted(found.values(), key=lambda each: each[0].created_at)
    ]


def pack(db: Session, run: Run) -> Records:
    """Pack the run's responses, sorted by revision."""
    columns: list[Any] = [ModelResponse.revision_id, ModelResponse.correct_letter, ModelResponse.outcome]
    columns += [ModelResponse.letter, ModelResponse.reply, ModelResponse.choices]
    columns += [ModelResponse.input_tokens, ModelResponse.output_tokens]
    rows = db.execute(Select[Any](*columns).where(col(ModelResponse.run_id) == run.id)).all()
    task = TASKS[run.task]
    codes = {label: index for index, label in enumerate(task.labels(MAX_OPTIONS))}
    answers = np.array([_pack_response(task, codes, row) for row in rows], ANSWER)
    answers["revision"] = numbers_of(row[0] for row in rows)
    return answers[np.argsort(answers["revision"])]


def rescore(db: Session, run: Run) -> int:
    """Read the run's replies again by today's rules, and return how many are read differently."""
    if TASKS[run.task].judged:
        raise InputError("These answers were marked by a judge, not read by a rule.")
    prompt: Any = ModelResponse.prompt  # each may hold a whole transcript
    query = select(ModelResponse).where(ModelResponse.run_id == run.id, col(ModelResponse.reply).is_not(None))
    changed = 0
    for response in db.exec(query.options(defer(prompt))).all():
        marked = TASKS[run.task].mark(response.reply or "", response.choices, response.correct_letter)
        if marked != (response.letter, response.outcome):
            response.letter, response.outcome = marked
            changed += 1
    run.parser_version = TASKS[run.task].parser_version
    refresh(db, run)
    return changed


def is_outdated(run: Run) -> bool:
    """Whether its replies were read by an earlier version of the parser."""
    return run.parser_version not in (None, TASKS[run.task].parser_version)


def _is_fresh(packed: PackedResponses | None, job: Job | None) -> bool:
    return packed is not None and (job is None or (not job.unfinished and packed.attempt == job.attempt))


def _pack_response(task: Task, codes: dict[str, int], row: Sequence[Any]) -> tuple[int, ...]:
    _, key, outcome, letter, reply, choices, *tokens = row
    if reply is None:
        code = NO_REPLY if outcome else NOT_ASKED
    else:
        code = _JUDGED_CODES[outcome] if task.judged else codes.get(letter or "", NO_LETTER)
    has_two_rules = reply is not None and task.name == CHOICE_TASK
    strict_code = codes.get(read_answer_strictly(reply, choices) or "", NO_LETTER) if has_two_rules else code
    return 0, codes.get(key, 0), code, strict_code, *tokens
