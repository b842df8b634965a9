"""The request that asks which lines of a transcript deserve a label."""

from collections.abc import Sequence
from typing import NamedTuple

from benchside.formats.lines import TranscriptLine
from benchside.prompts.catalog import PromptSet
from benchside.prompts.request import ReplySchema, Request


class LabelGuide(NamedTuple):
    """What a model is told of a label."""

    name: str
    definition: str
    gives_questions: bool
    description: str = ""
    examples: Sequence[str] = ()
    near_misses: Sequence[str] = ()


class LabelledText(NamedTuple):
    text: str
    labels: tuple[str, ...]  # empty for words that people left without a label


class SuggestedLines(ReplySchema):
    first: int
    last: int
    labels: list[str]
    confidence: float


class SuggestReply(ReplySchema):
    spans: list[SuggestedLines]


def suggest_request(
    prompts: PromptSet,
    field: str,
    guides: Sequence[LabelGuide],
    accepted: Sequence[LabelledText],
    lines: Sequence[TranscriptLine],
) -> Request:
    """Lines are numbered from 1. Spans accepted since a job began are no reason to pay for a call again."""
    rows = [f"{', '.join(each.labels)}: {each.text}" for each in accepted]
    examples = _listed(["Spans that were accepted elsewhere in this project:", *rows]) + "\n" if rows else ""
    numbered = _listed([f"{number}. {_spoken(line)}" for number, line in enumerate(lines, 1)])
    labels = "".join(map(_described, guides))
    text = prompts.fill("suggest.txt", field=field, labels=labels, accepted=examples, lines=numbered)
    return Request(text, system=prompts.text("suggest_system.txt"), schema=SuggestReply, hint=examples)


def _described(guide: LabelGuide) -> str:
    name = f"{guide.name} (gives questions)" if guide.gives_questions else guide.name
    rows = [
        f"{name}: {guide.definition}",
        guide.description,
        *(f"Example: {each}" for each in guide.examples),
        *(f"Near miss: {each}" for each in guide.near_misses),
    ]
    return _listed([row for row in rows if row]) + "\n"


def _spoken(line: TranscriptLine) -> str:
    return f"{line.who}: {line.text}" if line.who else line.text


def _listed(rows: Sequence[str]) -> str:
    """A line break inside a row would pass for the start of another."""
    return "".join(f"\n{' '.join(row.split())}" for row in rows)
