"""A made-up project of any size, in the present home: all four stages, with spans, candidates and checks."""

import random
import re
from collections.abc import Iterator

from sqlalchemy import insert as insert_into
from sqlmodel import Session, SQLModel

from benchside.analysis.items import INTERVIEW, STAGE1, STAGE2, STAGE3, STAGES, TIMED_STAGES
from benchside.core.paths import bundled
from benchside.core.times import Period
from benchside.db import insert, transaction
from benchside.db.tables import (
    Candidate,
    CandidateSource,
    Item,
    Line,
    Project,
    Recording,
    Revision,
    Span,
    SpanOrigin,
    TimelineEntry,
)
from benchside.projects import service as projects
from benchside.questions.findings import recheck

SECONDS, INTRO, WIDTH, APART = 3600, 60, 30, 140
LINE_SECONDS, ENTRY_SECONDS = 6, 45
FAULTY = 0.05
MODEL = "made-up"
LABELS = {STAGE1: "INTENT_REASONING", STAGE2: "PLAN", STAGE3: "ASSESSMENT", INTERVIEW: "INTERVIEW_INTENT"}
SOURCES = (CandidateSource.BLIND, CandidateSource.GROUNDED, CandidateSource.BLIND)
_PROTOCOL = (bundled("demo") / "titration" / "goal" / "protocol.txt").read_text()
WORDS = sorted(set(re.findall(r"[a-z]{4,}", _PROTOCOL.lower())))


def build(name: str = "large", recordings: int = 100, items_each: int = 120) -> Project:
    """Its items are drafts, about one in twenty with a hard fault. Its recordings have no media."""
    chance = random.Random(0)
    with transaction() as db:
        project = projects.create(db, name)
        for number in range(recordings):
            facts = {"duration": SECONDS, "intro_seconds": INTRO, "transcript_version": 1}
            recording = insert(db, Recording(project_id=project.id, name=f"{name}{number:03}", **facts))
            _store(db, list(_contents(recording, items_each, chance)))
            recheck(db, recording)
    return project


def _store(db: Session, rows: list[SQLModel]) -> None:
    for table in (Line, TimelineEntry, Span, Item, Revision, Candidate):
        db.exec(insert_into(table), params=[dict(row) for row in rows if isinstance(row, table)])


def _contents(recording: Recording, items: int, chance: random.Random) -> Iterator[SQLModel]:
    own = {"recording_id": recording.id}
    lines = [
        Line(**own, position=position, start=start, end=start + 5, text=f"Now {_phrase(chance, 12)}.")
        for position, start in enumerate(range(0, SECONDS, LINE_SECONDS))
    ]
    yield from lines
    for start in range(0, SECONDS, ENTRY_SECONDS):
        yield TimelineEntry(**own, start=start, end=start + 44, text=_phrase(chance, 6), made_by=MODEL)
    usable = [line for line in lines if INTRO + WIDTH < line.start < SECONDS - 5 * APART]
    for number, line in enumerate(chance.choices(usable, k=items)):
        stage, named = STAGES[number % len(STAGES)], own | {"annotation_id": f"span{number}"}
        place = {"start_line_id": line.id, "end_line_id": line.id, "end_offset": len(line.text)}
        said = {"start": line.start, "end": line.end, "quote": line.text, "labels": [LABELS[stage]]}
        span = Span(**named, **place, **said, origin=SpanOrigin.MODEL)
        item = Item(**named, span_id=span.id, group=stage, model=MODEL, prompt_version="1")
        yield from (span, item, *_wording(item, span, chance))


def _wording(item: Item, span: Span, chance: random.Random) -> Iterator[SQLModel]:
    clip = Period(span.start - WIDTH / 2, span.start + WIDTH / 2)
    now = chance.randint(int(clip.end) + 4 * APART, SECONDS - WIDTH) if item.group == STAGE2 else None
    if item.group in TIMED_STAGES:
        others = range(int(clip.start) % APART, (now or SECONDS) - WIDTH, APART)
        starts = chance.sample([each for each in others if each >= INTRO and each != clip.start], 3)
        answer, *wrong = (str(Period(start, start + WIDTH)) for start in (clip.start, *starts))
    else:
        answer, *wrong = (f"To {_phrase(chance, chance.randint(9, 13))}." for _ in range(4))
    opening = "When" if item.group in TIMED_STAGES else "Why"
    verb = "mention" if chance.random() < FAULTY else "handle"
    yield Revision(
        item_id=item.id,
        question=f"{opening} does the experimenter {verb} the {_phrase(chance, 8)}?",
        answer=answer,
        distractors=wrong[:2],
        rationale=f"They {_phrase(chance, 16)}.",
        category=span.labels[0],
        current_point=str(Period(now, now + WIDTH)) if now else None,
        cue=f"The {_phrase(chance, 8)}." if item.group == STAGE3 else "",
        quote=span.quote,
        reference_start=span.start,
        reference_end=span.end,
        window_start=clip.start,
        window_end=clip.end,
    )
    for source, text in zip(SOURCES, wrong, strict=True):
        yield Candidate(item_id=item.id, source=source, text=text, model=MODEL)


def _phrase(chance: random.Random, length: int) -> str:
    return " ".join(chance.sample(WORDS, length))
