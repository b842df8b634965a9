"""Each run's answers as one array, which loads a hundred times sooner than its responses."""

from string import ascii_uppercase
from typing import Any

import numpy as np
from sqlalchemy import Select
from sqlalchemy.orm import defer
from sqlmodel import Session, col, delete, select

from benchside.analysis.answers import read_answer_strictly
from benchside.analysis.scoring import mark
from benchside.evaluation.models import Response, Run
from benchside.jobs.models import Job
from benchside.leaderboard import cribs
from benchside.leaderboard.models import Sheet
from benchside.leaderboard.packing import Records, numbers_of

# Letters count from 0. `letter` is what Benchside's rule read, and `strict` what the published one does.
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
NO_LETTER, NO_REPLY, NOT_ASKED = range(len(ascii_uppercase), len(ascii_uppercase) + 3)
_CODES: dict[str | None, int] = {None: NO_LETTER} | {each: n for n, each in enumerate(ascii_uppercase)}


def refresh(db: Session, run: Run) -> None:
    """After a run's responses have changed."""
    answers, job = read(db, run.id).tobytes(), db.get(Job, run.job_id) if run.job_id else None
    cribs.refresh(db, run.project_id)
    db.exec(delete(Sheet).where(col(Sheet.run_id) == run.id))
    db.add(Sheet(run_id=run.id, attempt=job.attempt if job else None, answers=answers))


def of_project(db: Session, project_id: str) -> list[tuple[Run, Records]]:
    """Oldest first. A run that may have gone on since its sheet was written is read afresh."""
    query = (
        select(Run, Sheet, Job)
        .outerjoin(Sheet, col(Sheet.run_id) == Run.id)
        .outerjoin(Job, col(Run.job_id) == Job.id)
        .where(Run.project_id == project_id)
    )
    found = {run.id: (run, sheet, job) for run, sheet, job in db.exec(query)}
    return [
        (run, np.frombuffer(sheet.answers, ANSWER) if _is_fresh(sheet, job) else read(db, run.id))
        for run, sheet, job in sorted(found.values(), key=lambda each: each[0].created_at)
    ]


def read(db: Session, run_id: str) -> Records:
    """From the responses themselves, sorted by revision."""
    said: list[Any] = [Response.revision_id, Response.correct_letter, Response.outcome, Response.letter]
    more: list[Any] = [Response.reply, Response.choices, Response.input_tokens, Response.output_tokens]
    rows = db.execute(Select[Any](*said, *more).where(col(Response.run_id) == run_id)).all()
    answers = np.array([_packed(*row[1:]) for row in rows], ANSWER)
    answers["revision"] = numbers_of(row[0] for row in rows)
    return answers[np.argsort(answers["revision"])]


def rescore(db: Session, run: Run) -> int:
    """Read its replies again, by the rules as they are now. Returns how many are read differently."""
    prompt: Any = Response.prompt  # each may hold a whole transcript
    query = select(Response).where(Response.run_id == run.id, col(Response.reply).is_not(None))
    changed = 0
    for response in db.exec(query.options(defer(prompt))).all():
        marked = mark(response.reply or "", response.choices, response.correct_letter)
        if marked != (response.letter, response.outcome):
            response.letter, response.outcome = marked
            changed += 1
    refresh(db, run)
    return changed


def _is_fresh(sheet: Sheet | None, job: Job | None) -> bool:
    return sheet is not None and (job is None or (not job.unfinished and sheet.attempt == job.attempt))


def _packed(
    key: str,
    outcome: str | None,
    letter: str | None,
    reply: str | None,
    choices: dict[str, str],
    *tokens: int,
) -> tuple[int, ...]:
    if reply is None:
        return 0, _CODES[key], *[NO_REPLY if outcome else NOT_ASKED] * 2, *tokens
    return 0, _CODES[key], _CODES[letter], _CODES[read_answer_strictly(reply, choices)], *tokens
