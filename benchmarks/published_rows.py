"""Whether anything in a data set's rows tells their answers, even to someone who reads all rows together.

Run: python -m benchmarks.published_rows [RECORDINGS [SEED]]
"""

import os
import random
import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from statistics import fmean
from string import ascii_uppercase
from typing import NamedTuple
from unittest.mock import patch
from uuid import UUID

import numpy as np

from benchmarks import biased_writer
from benchside.analysis import guesser
from benchside.analysis.contrast import QUESTIONS, SET_SIZE, SetKind
from benchside.analysis.distractor_choice import DistractorChooser
from benchside.analysis.items import INTERVIEW, STAGE1, STAGE2, STAGE3, TIMED_STAGES, Question, RecordingFacts
from benchside.analysis.option_measures import measure
from benchside.analysis.shortcuts import pick_probabilities, rule_credits
from benchside.core.grouping import grouped
from benchside.core.times import Period
from benchside.db import insert, transaction
from benchside.db.migrations import open_home
from benchside.db.tables import Item, ItemState, Recording, Release, Revision
from benchside.formats.hub import TEST, HubRow, read_rows, split_path
from benchside.projects import service as projects
from benchside.publishing.rows import HubDataset, dataset_of
from benchside.questions.contrast_sets import new_set
from benchside.recordings.service import Selection
from benchside.releases import service as releases
from benchside.releases.splits import Splits

# For each recording. The timed stages are in the proportion of cognitive-vqa's three sessions.
TIMED_ITEMS, OTHER_REMARKS, INTERVIEW_ITEMS = {STAGE2: 30, STAGE3: 12}, 12, 6
WORDS = ["acid", "flask", "heat", "ice", "lid", "mix", "pink", "rinse", "salt", "stir", "vapour", "wall"]


def make_release(recordings: int, rng: random.Random) -> Release:
    """Options come from the product's own rules. Each timed item's span also gives a stage1 clip."""
    facts = {f"r{number}": biased_writer.invented(rng) for number in range(recordings)}
    chooser = DistractorChooser([], facts)
    ids = random.Random(f"ids {recordings}")
    seeded_ids = patch("benchside.db.tables.base.uuid4", lambda: UUID(int=ids.getrandbits(128)))
    with seeded_ids, transaction() as db:
        project, stored = projects.get_or_create(db, "default"), []
        for name, its in facts.items():
            recording = Recording(
                project_id=project.id, name=name, duration=its.duration, intro_seconds=its.intro
            )
            recording.has_video = recording.media_ready = True
            stored.append(insert(db, recording))
            made = []
            for number, (stage, span, fields) in enumerate(_items(name, its, chooser, rng)):
                item = Item(recording_id=recording.id, annotation_id=f"{rng.random()}", group=stage)
                item.state, item.position = ItemState.ACCEPTED, number
                times = {"reference_start": span.start, "reference_end": span.end}
                if stage != INTERVIEW:
                    times["window_start"] = max(span.start - 15, its.intro)
                    times["window_end"] = min(max(span.start, its.intro) + 15, its.duration)
                made.append((item, Revision(item_id=item.id, **times, **fields)))
            for table in zip(*made, strict=True):
                db.add_all(table)
                db.flush()
        return releases.freeze(db, None, Selection(project, stored))


def _items(
    name: str, facts: RecordingFacts, chooser: DistractorChooser, rng: random.Random
) -> Iterator[tuple[str, Period, dict]]:
    def sentence() -> str:
        return " ".join(rng.choices(WORDS, k=rng.randint(5, 9)))

    lines = [each for each in facts.lines if each.start > facts.intro]
    spans = [(each, "INTENT_REASONING") for each in rng.sample(lines, OTHER_REMARKS)]
    for stage, label in ((STAGE2, "PLAN"), (STAGE3, "ASSESSMENT")):
        for question, blind, grounded in biased_writer.drafts(name, facts, stage, TIMED_ITEMS[stage], rng):
            options, caveat = chooser.choose(question, blind, grounded)
            chooser.count(replace(question, options=options, caveat=caveat))
            [true], point = question.periods, question.current_point
            span = true if stage == STAGE3 else Period(true.middle, true.middle + 4)
            spans.append((span, label))
            fields = {"question": "When?", "answer": options[0], "distractors": list(options[1:])}
            yield stage, span, fields | {"category": label, "current_point": point and str(point)}
    spans.sort()
    for at in range(0, len(spans), SET_SIZE):
        fields = new_set(QUESTIONS[SetKind.REASON], [sentence() for _ in range(SET_SIZE)])
        for (span, label), each in zip(spans[at : at + SET_SIZE], fields, strict=True):
            yield STAGE1, span, each | {"category": label}
    for moment in rng.sample(lines, INTERVIEW_ITEMS):
        fields = {"question": "Why?", "answer": sentence(), "distractors": [sentence(), sentence()]}
        yield INTERVIEW, moment, fields | {"category": "INTERVIEW_INTENT"}


def publish(release: Release) -> tuple[list[HubRow], HubDataset]:
    """The rows as a stranger reads them, with their answers hidden, and the data set that has the answers."""
    with transaction() as db:
        hidden, shown = (dataset_of(db, release, Splits(hide_answers=hide)) for hide in (True, False))
    return read_rows(hidden.files()[split_path(TEST)], "the rows"), shown


class Seen(NamedTuple):
    """A row, and what else a stranger can see of it."""

    row: HubRow
    number: int  # its place in the file
    periods: list[Period]  # its options, if they are times
    others: list[HubRow]  # the other rows of its recording


Scores = Sequence[float]
Rule = Callable[[Seen], Scores]


def _letter(seen: Seen, number: int) -> Scores:
    return [index == number % len(seen.row.options) for index in range(len(seen.row.options))]


def _number_in(name: str) -> int:
    return int(re.findall("_([0-9a-f]+)", name)[0], 16)


def _rank_in_set(seen: Seen, key: Callable[[HubRow], object]) -> int:
    return sum(
        key(each) < key(seen.row) for each in seen.others if each.contrast_set == seen.row.contrast_set
    )


def _order_in_set(key: Callable[[HubRow], object]) -> Rule:
    return lambda seen: _letter(seen, _rank_in_set(seen, key)) if seen.row.contrast_set else []


def _undone_shuffle(seen: Seen) -> Scores:
    """Benchside's code is open, so anyone can try which order of the clips gives a set's order of options."""
    row = seen.row
    if not row.contrast_set:
        return []
    rank, fitting = _rank_in_set(seen, _frames), []
    for order in permutations(row.options):
        if [each["answer_position"] for each in new_set("", order)] == list(map(row.options.index, order)):
            fitting.append(order[rank])
    return list(map(fitting.count, row.options))


def _frames(row: HubRow) -> tuple[list[float], str]:
    return row.frame_times, row.id


def _stated(row: HubRow) -> list[Period]:
    """The times in a prompt that are not its options: a current point, or an interview's moment."""
    return [Period.parse(each) for each in re.findall(r"(\d+s-\d+s) in the video", row.prompt)]


def _options(row: HubRow) -> list[Period]:
    return list(filter(None, map(Period.parse, row.options)))


def _clip_frames(row: HubRow) -> list[Period]:
    return [Period(row.frame_times[0], row.frame_times[-1])] if row.stage == STAGE1 else []


def _overlaps(times_of: Callable[[HubRow], list[Period]], stage: str | None = None) -> Rule:
    def rule(seen: Seen) -> Scores:
        if not seen.periods:
            return []
        times = [time for each in seen.others if stage in (None, each.stage) for time in times_of(each)]
        return [sum(option.distance(time) < 0 for time in times) for option in seen.periods]

    return rule


ROW_RULES: dict[str, Rule] = {
    "first letter": lambda seen: _letter(seen, 0),
    "last letter": lambda seen: _letter(seen, -1),
    "id": lambda seen: _letter(seen, _number_in(seen.row.id)),
    "row number": lambda seen: _letter(seen, seen.number),
    "file name": lambda seen: _letter(seen, _number_in(seen.row.video)),
    "labels": lambda seen: _letter(seen, len("".join(seen.row.labels))),
    "set id": lambda seen: _letter(seen, _number_in(seen.row.contrast_set)) if seen.row.contrast_set else [],
    "order of a set's ids": _order_in_set(lambda row: row.id),
    "order of a set's files": _order_in_set(lambda row: row.video),
    "order of a set's frame times": _order_in_set(_frames),
    "undoing a set's shuffle": _undone_shuffle,
    "frames in the option": lambda seen: [
        sum(start <= time < end for time in seen.row.frame_times) for start, end in seen.periods
    ],
    "frames near the option": lambda seen: [
        sum(start - 30 <= time < end + 30 for time in seen.row.frame_times) for start, end in seen.periods
    ],
    "other rows' options": _overlaps(_options),
    "other rows' current points": _overlaps(_stated, STAGE2),
    "other rows' interview moments": _overlaps(_stated, INTERVIEW),
    "other rows' clip frames": _overlaps(_clip_frames),
}


class Result(NamedTuple):
    points: float  # from chance
    count: int


def results(rows: Sequence[HubRow], answers: Mapping[str, str]) -> dict[tuple[str, str], Result]:
    """Each rule's result by stage. A rule that does worse than chance tells something too."""
    by_recording, found = grouped(rows, lambda row: row.recording), {}
    everything = [
        Seen(row, number, _options(row), [each for each in by_recording[row.recording] if each is not row])
        for number, row in enumerate(rows)
    ]
    for stage, seen in grouped(everything, lambda each: each.row.stage).items():
        keys = [ascii_uppercase.index(answers[each.row.id]) for each in seen]
        questions = [_question(each.row, key) for each, key in zip(seen, keys, strict=True)]
        guessed = guesser.guess(questions, measured := measure(questions))
        credits = {"guesser": [] if guessed is None else guessed.tolist()}
        for name, each in rule_credits(measured, len(questions)).items():
            credits[name] = each[~np.isnan(each)].tolist()
        for name, rule in ROW_RULES.items():
            scored = zip(map(rule, seen), keys, strict=True)
            credits[name] = [pick_probabilities(np.array(row))[key].item() for row, key in scored if row]
        for name, each in credits.items():
            if each:
                found[stage, name] = Result(100 * (fmean(each) - 1 / 3), len(each))
    return found


def _question(row: HubRow, key: int) -> Question:
    options = (row.options[key], *row.options[:key], *row.options[key + 1 :])
    point = _stated(row)[0] if row.stage == STAGE2 else None
    return Question(
        row.id, row.id, row.stage, row.recording, row.prompt, options, point, contrast_set=row.contrast_set
    )


def with_clip_times(rows: Sequence[HubRow], dataset: HubDataset) -> list[HubRow]:
    """A leak: each clip's frames are timed on the recording's clock. Matching pictures tells the same."""
    starts = {path: clip.start for video in dataset.videos for path, clip in video.clips.items()}
    return [
        replace(row, frame_times=[time + starts.get(row.video, 0) for time in row.frame_times])
        for row in rows
    ]


def main(recordings: int = 60, seed: int = 1) -> None:
    rows, dataset = publish(make_release(recordings, random.Random(seed)))
    answers = {row.id: row.answer for row in dataset.rows[TEST]}
    found, leaked = results(rows, answers), results(with_clip_times(rows, dataset), answers)
    print("Points from chance, as published and then with the clips' places known:")
    for stage in (STAGE1, *TIMED_STAGES, INTERVIEW):
        print(f"{stage}, {found[stage, 'guesser'].count} items")
        for key in (key for key in found if key[0] == stage):
            print(f"  {key[1]:32}{found[key].points:+6.1f}{leaked[key].points:+7.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(BENCHSIDE_HOME=home, BENCHSIDE_DATABASE_URL="", BENCHSIDE_SENTENCE_MODEL="none")
        open_home()
        main(*map(int, sys.argv[1:]))
