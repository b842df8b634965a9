"""A made-up project of any size, in the present home: all four stages, with spans, candidates and checks."""

import random
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import accumulate, product
from types import SimpleNamespace

from sqlalchemy import insert as insert_into
from sqlmodel import Session, SQLModel

from benchside.analysis.items import INTERVIEW, STAGE1, STAGE2, STAGE3, STAGES, TIMED_STAGES
from benchside.core.grouping import grouped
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
_SYLLABLES = ["".join(each) for each in product("bdfklmnprstvz", "aiou")]
WORDS += random.Random(0).sample(["".join(each) for each in product(_SYLLABLES, repeat=3)], 8000)
# As in speech, a word's frequency falls with its rank. The protocol's are the common ones.
_CUMULATIVE_WEIGHTS = list(accumulate(1 / (rank + 20) for rank in range(len(WORDS))))


class Row(SimpleNamespace):
    __slots__ = ("table",)

    def __init__(self, table: type[SQLModel], **values: object) -> None:
        super().__init__(**values)
        self.table = table


def build(name: str = "large", recordings: int = 100, items_each: int = 120) -> Project:
    """Its items are drafts, about one in twenty with a hard fault. Its recordings have no media."""
    chance = random.Random(0)
    with transaction() as db:
        project = projects.create(db, name)
        for number in range(recordings):
            facts = {"duration": SECONDS, "intro_seconds": INTRO, "transcript_version": 1}
            recording = insert(db, Recording(project_id=project.id, name=f"{name}{number:03}", **facts))
            store(db, _contents(recording, items_each, chance))
            recheck(db, recording)
    return project


def row(table: type[SQLModel], **values: object) -> Row:
    """A row with its defaults, which is many times quicker to make than the table's own class."""
    defaults, factories = _defaults(table)
    return Row(table, **(defaults | {name: make() for name, make in factories.items()} | values))


@cache
def _defaults(table: type[SQLModel]) -> tuple[dict[str, object], dict[str, Callable[[], object]]]:
    fields = table.model_fields.items()
    factories = {name: each.default_factory for name, each in fields if each.default_factory}
    return {name: each.default for name, each in fields if not each.is_required()}, factories


def store(db: Session, rows: Iterable[Row]) -> None:
    """Tables are written in the order in which they first appear."""
    for table, own in grouped(rows, lambda each: each.table).items():
        db.exec(insert_into(table), params=[vars(each) for each in own])


def _contents(recording: Recording, items: int, chance: random.Random) -> Iterator[Row]:
    own = {"recording_id": recording.id}
    lines = [
        row(Line, **own, position=position, start=start, end=start + 5, text=f"Now {_phrase(chance, 12)}.")
        for position, start in enumerate(range(0, SECONDS, LINE_SECONDS))
    ]
    yield from lines
    for start in range(0, SECONDS, ENTRY_SECONDS):
        yield row(TimelineEntry, **own, start=start, end=start + 44, text=_phrase(chance, 6), made_by=MODEL)
    usable = [line for line in lines if INTRO + WIDTH < line.start < SECONDS - 5 * APART]
    for number, line in enumerate(chance.choices(usable, k=items)):
        stage, named = STAGES[number % len(STAGES)], own | {"annotation_id": f"span{number}"}
        place = {"start_line_id": line.id, "end_line_id": line.id, "end_offset": len(line.text)}
        said = {"start": line.start, "end": line.end, "quote": line.text, "labels": [LABELS[stage]]}
        span = row(Span, **named, **place, **said, origin=SpanOrigin.MODEL)
        item = row(Item, **named, span_id=span.id, group=stage, model=MODEL, prompt_version="1")
        yield from (span, item, *_wording(item, span, chance))


def _wording(item: Row, span: Row, chance: random.Random) -> Iterator[Row]:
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
    yield row(
        Revision,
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
        yield row(Candidate, item_id=item.id, source=source, text=text, model=MODEL)


def _phrase(chance: random.Random, length: int) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=_CUMULATIVE_WEIGHTS, k=length))
