"""What was understood of each file, in a form that a person can check at a glance."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from benchside.formats.clip_states import StateRow
from benchside.formats.interview import Interview
from benchside.formats.item_metadata import ItemMetadata
from benchside.formats.labels import LabelledSpan
from benchside.formats.lines import TranscriptLine
from benchside.formats.rttm import Turn
from benchside.formats.scenes import SceneRow
from benchside.formats.timeline import Entry
from benchside.formats.vqa import VqaItem
from benchside.imports.documents import Document
from benchside.wording import clock, counted, given


class Sample(NamedTuple):
    """`tags` are its speaker, labels or stage."""

    times: tuple[float, float] | None
    tags: Sequence[str]
    text: str


@dataclass(frozen=True)
class Part:
    title: str
    noun: str
    samples: list[Sample]
    tagged_as: str = ""
    details: list[str] = field(default_factory=list)

    @property
    def facts(self) -> list[str]:
        times = [each.times for each in self.samples if each.times]
        reach = [f"{clock(min(times)[0])} to {clock(max(end for _, end in times))}"] if times else []
        return [counted(len(self.samples), self.noun), *reach, *self.details]

    @property
    def tags(self) -> list[tuple[str, int]]:
        return Counter(tag for each in self.samples for tag in each.tags).most_common()


def parts_of(document: Document) -> list[Part]:
    return [_PARTS[place](content) for place, content in document.parts.items() if content or place != _SPARE]


def _transcript(lines: list[TranscriptLine]) -> Part:
    samples = [Sample((line.start, line.end), given(line.who), line.text) for line in lines]
    timed = ["with word times"] if any(line.words for line in lines) else []
    return Part("Transcript", "line", samples, "Speakers", timed)


def _spans(spans: list[LabelledSpan]) -> Part:
    samples = [Sample((span.start, span.end), span.labels, span.text) for span in spans]
    silent = sum(not span.text for span in spans)
    return Part("Spans", "span", samples, "Labels", [f"{silent:,} without words"] if silent else [])


def _turns(turns: list[Turn]) -> Part:
    samples = [Sample((turn.start, turn.end), [turn.speaker], "") for turn in turns]
    return Part("Who speaks when", "turn", samples, "Speakers")


def _interview(interview: Interview) -> Part:
    samples = [Sample(passage.reference, [], passage.text) for passage in interview.passages]
    highlights = counted(sum(len(passage.highlights) for passage in interview.passages), "highlight")
    return Part("Interview", "passage", samples, details=[highlights, f"about {interview.reference_video}"])


def _scenes(rows: list[SceneRow]) -> Part:
    return Part("Scenes", "scene", [Sample((row.start, row.end), [], row.activity) for row in rows])


def _states(rows: list[StateRow]) -> Part:
    return Part("Clip states", "clip", [Sample((row.start, row.end), [], row.summary) for row in rows])


def _timeline(entries: list[Entry]) -> Part:
    samples = [Sample((each.start, each.end), given(each.subject), each.text) for each in entries]
    actions = counted(sum(each.is_action for each in entries), "action")
    return Part("Timeline", "row", samples, "Subjects", [actions])


def _items(items: list[VqaItem]) -> Part:
    return Part("Questions", "item", [Sample(None, [item.stage], item.question) for item in items], "Stages")


def _metadata(metadata: ItemMetadata) -> Part:
    queries = metadata.queries | metadata.interview_queries
    samples = [Sample((each.reference_start, each.reference_end), [], key) for key, each in queries.items()]
    return Part("Times for questions", "moment", samples, details=[f"of {clock(metadata.duration)}"])


_SPARE = "spare_transcript"
_PARTS: dict[str, Callable[[Any], Part]] = {
    "transcript": _transcript,
    _SPARE: _transcript,
    "spans": _spans,
    "turns": _turns,
    "interview": _interview,
    "scenes": _scenes,
    "states": _states,
    "timeline": _timeline,
    "items": _items,
    "metadata": _metadata,
}
