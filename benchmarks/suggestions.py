"""How many of the lines that give questions the local model suggests, as examples accumulate.

The labels of the demo and of two hours of Spacewalk-18 are model-labelled. The model was tuned on the demo
and the first hour. Run: python -m benchmarks.suggestions TRANSCRIPTS [--held-out]
"""

import argparse
import csv
import json
import time
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import precision_recall_curve

from benchside.annotation.suggestions.examples import Example
from benchside.core.decoding import decode
from benchside.core.settings import get_settings
from benchside.formats.lines import TranscriptLine
from benchside.projects.labels import STANDARD_SCHEME
from benchside.prompts.suggestions import LabelGuide, LabelledText
from benchside_workers.providers.sentences import load_sentence_model
from benchside_workers.suggesting import local
from benchside_workers.suggesting.classifier import Embed

DEMO = Path(__file__).parents[1] / "demo" / "titration"
HOURS = json.loads(Path(__file__).with_name("suggestions_labels.json").read_text())
GUIDELINES = tomllib.loads(files("benchside.projects").joinpath("standard_guidelines.toml").read_text())
GUIDES = [
    LabelGuide(name, definition, bool(stages), **GUIDELINES[name])
    for name, definition, stages in STANDARD_SCHEME
]
GIVES_QUESTIONS = np.array([guide.gives_questions for guide in GUIDES])
QUESTION_LABELS = {guide.name for guide in GUIDES if guide.gives_questions}
PARTS = 6
HEADINGS = ("Suggested", "Found", "Precision", "Found at 50% precision", "Right label", "Other labels right")


class Labelled(NamedTuple):
    line: TranscriptLine
    labels: tuple[str, ...]


def demo() -> list[Labelled]:
    lines = json.loads((DEMO / "transcripts" / "titration_transcript.json").read_text())
    spans = json.loads((DEMO / "annotations" / "label_annotations.json").read_text())["annotations"]

    def labels(id_: int) -> tuple[str, ...]:
        categories = (span["category"] for span in spans if id_ in span["transcript_line_ids"])
        return tuple(name for each in categories for name in ([each] if isinstance(each, str) else each))

    return [
        Labelled(TranscriptLine(each["start"], each["end"], each["text"]), labels(each["id"]))
        for each in lines
    ]


def hour(folder: Path, name: str) -> list[Labelled]:
    """Rows are counted from 0, after the heading."""
    chosen = HOURS[name]
    rows = csv.DictReader(decode((folder / chosen["file"]).read_bytes(), chosen["file"]).splitlines())
    lines = (TranscriptLine(float(r["Global start"]), float(r["Global end"]), r["Sentence"]) for r in rows)
    return [
        Labelled(line, tuple(label for label, numbers in chosen["rows"].items() if number in numbers))
        for number, line in enumerate(lines)
        if chosen["start"] <= line.start < chosen["end"]
    ]


def probabilities(
    scored: Sequence[Labelled],
    learnt: Sequence[Labelled],
    embed: Embed,
    guides: Sequence[LabelGuide] = GUIDES,
) -> np.ndarray:
    examples = [
        Example("other", line.start, line.end, LabelledText(line.text, labels)) for line, labels in learnt
    ]
    return local.probabilities(
        "scored", [each.line for each in scored], guides, examples, embed, lambda *_: None
    )


def gives_question(data: Sequence[Labelled]) -> np.ndarray:
    return np.array([not QUESTION_LABELS.isdisjoint(each.labels) for each in data])


def found_at_half_precision(data: Sequence[Labelled], scores: np.ndarray) -> float:
    precision, recall, _ = precision_recall_curve(gives_question(data), scores)
    return float(recall[precision >= 0.5].max())


def selection(data: Sequence[Labelled], picked: np.ndarray, scores: np.ndarray) -> list[str]:
    wanted = gives_question(data)
    shares = picked[wanted].mean(), wanted[picked].mean() if picked.any() else 0
    return [str(picked.sum()), *(f"{each:.0%}" for each in (*shares, found_at_half_precision(data, scores)))]


def figures(data: Sequence[Labelled], chances: np.ndarray) -> list[str]:
    """All but the last are about suggestions whose label gives questions."""
    proposals = [local.proposal(each.line, GUIDES, row) for each, row in zip(data, chances, strict=True)]
    names = [proposal.labels[0] if proposal else None for proposal in proposals]
    picked = np.array([name in QUESTION_LABELS for name in names])
    right = np.array([name in each.labels for name, each in zip(names, data, strict=True)])
    others = np.array([name is not None for name in names]) & ~picked
    return [
        *selection(data, picked, chances[:, GIVES_QUESTIONS].sum(axis=1)),
        f"{right[picked & gives_question(data)].sum() / max((picked & gives_question(data)).sum(), 1):.0%}",
        f"{right[others].sum()} of {others.sum()}",
    ]


def with_examples(data: Sequence[Labelled], parts: int, embed: Embed) -> tuple[int, np.ndarray]:
    """Each sixth is scored after learning the parts that follow it, going round. Count the labelled lines."""
    split = [[data[index] for index in part] for part in np.array_split(range(len(data)), PARTS)]
    learnt = [[each for n in range(parts) for each in split[(at + 1 + n) % PARTS]] for at in range(PARTS)]
    labelled = round(sum(bool(each.labels) for examples in learnt for each in examples) / PARTS)
    return labelled, np.vstack([probabilities(*pair, embed) for pair in zip(split, learnt, strict=True)])


def row(title: str, cells: Sequence[str]) -> None:
    print(f"| {title} | {' | '.join([*cells, *[''] * (len(HEADINGS) - len(cells))])} |")


def report(title: str, data: Sequence[Labelled], embed: Embed, other: Sequence[Labelled] = ()) -> None:
    wanted, began = gives_question(data), time.process_time()
    chances = probabilities(data, [], embed)
    print(f"\n{title}: {wanted.sum()} of {len(data)} lines give questions ({wanted.mean():.0%}).", end=" ")
    print(f"Scoring them took {time.process_time() - began:.1f} s of CPU time.\n")
    row("", HEADINGS)
    count = int((chances[:, GIVES_QUESTIONS].sum(axis=1) >= local.THRESHOLD).sum())
    row("Every line", selection(data, np.ones(len(data), bool), np.ones(len(data))))
    lengths = np.array([len(each.line.text) for each in data])
    for name, scores in (
        ("A random pick", np.random.default_rng(0).random(len(data))),
        ("The longest lines", lengths),
    ):
        row(name, selection(data, np.argsort(np.argsort(-scores)) < count, scores))
    row("No examples", figures(data, chances))
    once = cache(lambda text: embed([text])[0])

    def remembered(texts: Sequence[str]) -> np.ndarray:
        return np.array(list(map(once, texts)))

    for parts in (1, 2, 3, 5):
        labelled, chances = with_examples(data, parts, remembered)
        row(f"{labelled} labelled lines", figures(data, chances))
    if other:
        row("The tuning hour as examples", figures(data, probabilities(data, other, remembered)))
    bare = [LabelGuide(*guide[:3]) for guide in GUIDES]
    row("No examples, definitions alone", figures(data, probabilities(data, [], remembered, bare)))
    row("No examples, no sentence model", figures(data, probabilities(data, [], local.no_embedding)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path, help="the folder of Spacewalk-18's transcripts")
    parser.add_argument("--held-out", action="store_true", help="score the hour that was not tuned on")
    arguments = parser.parse_args()
    embed = load_sentence_model(get_settings().sentence_model, lambda *_: None).embed
    tuning = hour(arguments.transcripts, "tuning")
    if arguments.held_out:
        report("The held-out hour", hour(arguments.transcripts, "held_out"), embed, tuning)
    else:
        report("The demo", demo(), embed)
        report("The tuning hour", tuning, embed)


if __name__ == "__main__":
    main()
