"""What was understood of each file, in a form that a person can check at a glance."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from benchside.core.wording import applicable, clock, counted
from benchside.formats.clip_states import StateRow
from benchside.formats.interview import Interview
from benchside.formats.item_metadata import ItemMetadata
from benchside.formats.labels import LabelledSpan
from benchside.formats.lines import TranscriptLine
from benchside.formats.rttm import Turn
from benchside.formats.scenes import SceneRow
from benchside.formats.suggestions import SuggestionSets
from benchside.formats.timeline import Entry
from benchside.formats.vqa import VqaItem
from benchside.imports.documents import Document


class PreviewRow(NamedTuple):
    """`tags` are its speaker, labels or stage."""

    times: tuple[float, float] | None
    tags: Sequence[str]
    text: str


@dataclass(frozen=True)
class PreviewSection:
    title: str
    noun: str
    rows: list[PreviewRow]
    tag_heading: str = ""
    details: list[str] = field(default_factory=list)

    @property
    def facts(self) -> list[str]:
        times = [each.times for each in self.rows if each.times]
        extent = [f"{clock(min(times)[0])} to {clock(max(end for _, end in times))}"] if times else []
        return [counted(len(self.rows), self.noun), *extent, *self.details]

    @property
    def tags(self) -> list[tuple[str, int]]:
        return Counter(tag for each in self.rows for tag in each.tags).most_common()


def sections_of(document: Document) -> list[PreviewSection]:
    return [_PARTS[part](content) for part, content in document.parts.items() if content or part != _SPARE]


def _transcript(lines: list[TranscriptLine]) -> PreviewSection:
    samples = [PreviewRow((line.start, line.end), applicable(line.who), line.text) for line in lines]
    timed = ["with word times"] if any(line.words for line in lines) else []
    return PreviewSection("Transcript", "line", samples, "Speakers", timed)


def _spans(spans: list[LabelledSpan]) -> PreviewSection:
    samples = [PreviewRow((span.start, span.end), span.labels, span.text) for span in spans]
    silent = sum(not span.text for span in spans)
    return PreviewSection("Spans", "span", samples, "Labels", [f"{silent:,} without words"] if silent else [])


def _suggestions(sets: SuggestionSets) -> PreviewSection:
    section = _spans([row for rows in sets.values() for row in rows])
    sources = f"from {', '.join(source.name for source in sets)}"
    return replace(section, title="Suggestions", noun="suggestion", details=[*section.details, sources])


def _turns(turns: list[Turn]) -> PreviewSection:
    samples = [PreviewRow((turn.start, turn.end), [turn.speaker], "") for turn in turns]
    return PreviewSection("Who speaks when", "turn", samples, "Speakers")


def _interview(interview: Interview) -> PreviewSection:
    samples = [PreviewRow(passage.reference, [], passage.text) for passage in interview.passages]
    highlights = counted(sum(len(passage.highlights) for passage in interview.passages), "highlight")
    details = [highlights, f"about {interview.reference_video}"]
    return PreviewSection("Interview", "passage", samples, details=details)


def _scenes(rows: list[SceneRow]) -> PreviewSection:
    samples = [PreviewRow((row.start, row.end), [], row.activity) for row in rows]
    return PreviewSection("Scenes", "scene", samples)


def _states(rows: list[StateRow]) -> PreviewSection:
    samples = [PreviewRow((row.start, row.end), [], row.summary) for row in rows]
    return PreviewSection("Clip states", "clip", samples)


def _timeline(entries: list[Entry]) -> PreviewSection:
    samples = [PreviewRow((each.start, each.end), applicable(each.subject), each.text) for each in entries]
    actions = counted(sum(each.is_action for each in entries), "action")
    return PreviewSection("Timeline", "row", samples, "Subjects", [actions])


def _items(items: list[VqaItem]) -> PreviewSection:
    samples = [PreviewRow(None, [item.stage], item.question) for item in items]
    return PreviewSection("Questions", "item", samples, "Stages")


def _metadata(metadata: ItemMetadata) -> PreviewSection:
    queries = (metadata.queries | metadata.interview_queries).items()
    samples = [PreviewRow((each.reference_start, each.reference_end), [], key) for key, each in queries]
    details = [f"of {clock(metadata.duration)}"]
    return PreviewSection("Times for questions", "moment", samples, details=details)


def _goals(goals: dict[str, str]) -> PreviewSection:
    lines = (line for text in goals.values() for line in text.splitlines() if line.strip())
    return PreviewSection("Goal document", "line", [PreviewRow(None, [], line) for line in lines])


_SPARE = "spare_transcript"
_PARTS: dict[str, Callable[[Any], PreviewSection]] = {
    "transcript": _transcript,
    _SPARE: _transcript,
    "spans": _spans,
    "suggestions": _suggestions,
    "turns": _turns,
    "interview": _interview,
    "scenes": _scenes,
    "states": _states,
    "timeline": _timeline,
    "items": _items,
    "metadata": _metadata,
    "goals": _goals,
}
