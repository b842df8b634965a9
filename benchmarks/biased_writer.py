"""Timed items with the habits of cognitive-vqa's published ones, on stretches of real spacewalks.

Its stage2 answers are longer entries than its distractors, lie nearer to `current_point`, and have
sometimes not ended by then; a quarter of its items have a distractor that is not in the past.
"""

import csv
import json
import math
import random
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchside.analysis.items import STAGE2, STAGE3, Question, RecordingFacts
from benchside.core.times import Period

FEWEST_ENTRIES = 12


class Draft(NamedTuple):
    question: Question  # with its answer alone
    blind: list[str]
    grounded: list[str]


def spacewalks(folder: Path, stage: str, chance: random.Random) -> Iterator[RecordingFacts]:
    """Endless stretches of 40 to 90 minutes. Stage3 needs one of the two walks that have a transcript."""
    segments = json.loads((folder / "annotation.json").read_bytes())
    entries = {
        walk: [Period(each["video_start"], each["video_end"]) for each in own if each["label"] >= 0]
        for walk, own in segments.items()
    }
    lines = {path.stem: _lines(path) for path in sorted(folder.glob("transcripts/*.csv"))}
    while True:
        walk = chance.choice(sorted(lines if stage == STAGE3 else entries))
        duration = chance.uniform(40, 90) * 60
        start = chance.uniform(entries[walk][0].start, entries[walk][-1].end - duration)
        own = [_within(periods, start, duration) for periods in (entries[walk], lines.get(walk, []))]
        if len(own[0]) >= FEWEST_ENTRIES:
            yield RecordingFacts(duration, chance.choice([0, 98, 117.42]), *own)


def invented(chance: random.Random) -> RecordingFacts:
    """A recording like a laboratory's, with an action every minute or so."""
    duration = chance.uniform(40, 90) * 60

    def pieces(typical: float) -> list[Period]:
        bounds = [0.0]
        while bounds[-1] < duration:
            bounds.append(min(bounds[-1] + chance.lognormvariate(math.log(typical), 0.6), duration))
        return [Period(*pair) for pair in pairwise(bounds)]

    return RecordingFacts(
        duration, chance.choice([0, 98]), pieces(40), [each for each in pieces(6) if chance.random() < 0.5]
    )


def drafts(
    recording: str, ground: RecordingFacts, stage: str, count: int, chance: random.Random
) -> Iterator[Draft]:
    for number in range(count):
        now, (answer, *wrong) = (_stage2 if stage == STAGE2 else _stage3)(ground, chance)
        key = f"{recording}-{number}:{stage}"
        question = Question(key, key, stage, recording, "When?", (str(answer),), now)
        yield Draft(question, [str(each) for each in wrong[:2]], [str(wrong[2])])


def _stage2(ground: RecordingFacts, chance: random.Random) -> tuple[Period | None, list[Period]]:
    entries = [each for each in ground.entries if each.end > ground.intro]
    now = chance.choices(entries[2:], [min(each.start, 1200) for each in entries[2:]])[0]
    past = [each for each in entries if each.start < now.start]
    nearness = [math.exp((each.end - now.start) / 1200) * min(each.width, 300) ** 0.5 for each in past]
    answer = now if chance.random() < 0.05 else chance.choices(past, nearness)[0]
    return now, [
        answer,
        *(_apart(answer, past if chance.random() < 0.88 else entries, chance) for _ in range(3)),
    ]


def _stage3(ground: RecordingFacts, chance: random.Random) -> tuple[Period | None, list[Period]]:
    """People judge their work more towards its end."""
    lines = [each for each in ground.lines if each.start > ground.intro]
    answer = chance.choices(lines, [min(each.width, 20) * (600 + each.start) for each in lines])[0]
    near = [each for each in lines if each.distance(answer) < 500]
    return None, [
        answer,
        _apart(answer, lines, chance),
        _apart(answer, lines, chance),
        _apart(answer, near, chance),
    ]


def _apart(answer: Period, periods: Sequence[Period], chance: random.Random) -> Period:
    return chance.choice([each for each in periods if each.distance(answer) >= 100] or periods)


def _lines(path: Path) -> list[Period]:
    with path.open(encoding="cp1252", newline="") as file:
        return sorted(
            Period(float(row["Global start"]), float(row["Global end"])) for row in csv.DictReader(file)
        )


def _within(periods: Sequence[Period], start: float, duration: float) -> list[Period]:
    moved = (Period(max(each.start - start, 0), min(each.end - start, duration)) for each in periods)
    return [each for each in moved if each.width >= 1]
