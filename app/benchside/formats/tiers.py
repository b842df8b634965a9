"""Tiers, as ELAN and Praat have them. One holds a speaker's lines, their words, or labelled spans."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from typing import NamedTuple

from benchside.core.errors import InputError
from benchside.core.grouping import grouped
from benchside.formats.columns import TITLES_BY_ROLE
from benchside.formats.jsonfile import check_count
from benchside.formats.labels import MAX_LABEL_LENGTH, METHOD_LABELS, LabelledSpan, label_name, label_names
from benchside.formats.lines import Times, TranscriptLine, locate_words, sort_and_number
from benchside.formats.overlaps import check_overlaps
from benchside.formats.sentences import SENTENCE_END, RecognizedWord, split_into_lines
from benchside.formats.transcript_document import LineIndex, TranscriptDocument, new_span, unique_spans

MAX_TIERS = 10_000
MAX_ANNOTATIONS = 600_000
# Benchside gives these types to the tiers that it writes. A tier of spans is named after its label.
LINE_TYPE, WORD_TYPE, SPAN_TYPE = "benchside-line", "benchside-word", "benchside-span"
NOTE_TYPE = "benchside-note"
DEFAULT_TIER = "default"  # ELAN gives this name to a new file's tier. It is not a speaker's name.

_NUMBER_SUFFIX = re.compile(r" \(\d+\)$")  # Overlapping annotations are written to “Name (2)” and so on.
_REFERENCE_NAMES = frozenset(("ref", "reference", "segnum"))
_TEXT_NAMES = frozenset((*TITLES_BY_ROLE["text"], "tx", "txt", "orth", "orthography", "trs", "utterances"))
_COMMENTARY_NAMES = frozenset(("ft", "fte", "gls", "gloss", "translation", "nt", "note", "notes", "comment"))
_REMARK_NAMES = frozenset(("note", "notes", "comment", "comments", "remarks", "translation"))
_CODING_NAMES = frozenset(
    (
        *("action", "actions", "activity", "activities", "behavior", "behaviors", "behaviour", "behaviours"),
        *("event", "events", "gaze", "gesture", "gestures", "silences"),
    )
)
_WORD_NAMES = frozenset(("word", "words", "wd", "ort"))
_SOUND_NAMES = frozenset(("phones", "phone", "phonemes", "phoneme", "syllables", "syllable", "mau", "kan"))
_MAX_PARENTS_TRIED = 20
_WORDS_COMPARED = 50
_ROLE_NOTES = {
    "speakers": "read as speakers",
    "labels": "read as labels",
    "references": "that give only times",
    "other": "that are not read",
}


class Annotation(NamedTuple):
    times: Times | None
    value: str
    number: int  # follows its tier's `place` in messages
    quote: str | None = None  # the value of the annotation whose times this one shares
    fault: str = ""  # why it has no times, which matters only if its tier is read


@dataclass(eq=False)
class Tier:
    """Its annotations must all be there before anything is asked of it, since the answers are kept."""

    id: str
    place: str
    annotations: list[Annotation] = field(default_factory=list)
    participant: str = ""
    type: str = ""
    parent: str = ""
    divides_parent: bool = False
    has_vocabulary: bool = False
    has_loose_words: bool = False  # It has a word an annotation, and no tier says where lines end.

    @property
    def name(self) -> str:
        return _NUMBER_SUFFIX.sub("", self.id) if self.type in (LINE_TYPE, SPAN_TYPE) else self.id

    @property
    def speaker(self) -> str | None:
        return self.participant or (None if self.name == DEFAULT_TIER else self.name)

    @cached_property
    def values(self) -> list[str]:
        return [each.value for each in self.annotations if each.value]

    @property
    def is_one_label(self) -> bool:
        return self.type == SPAN_TYPE or label_name(self.name) in METHOD_LABELS

    @cached_property
    def holds_labels(self) -> bool:
        if self.type in (LINE_TYPE, WORD_TYPE, NOTE_TYPE):
            return False
        if self.is_one_label or not (values := self.values):
            return self.is_one_label
        is_marked = self.has_vocabulary or self.is_named(frozenset(TITLES_BY_ROLE["label"]))
        is_coding = self.is_named(_CODING_NAMES) and not self.is_named(_TEXT_NAMES | _WORD_NAMES)
        if is_coding and fit_as_labels(values) and not any(map(SENTENCE_END.search, values)):
            return True
        return is_marked or all(label_name(value) in METHOD_LABELS for value in values)

    @cached_property
    def holds_references(self) -> bool:
        """Whether its values, if it has any, only number the segments, as “lab.001” does."""
        values = self.values
        if self.type == LINE_TYPE or self.holds_labels:
            return False
        if self.is_named(_REFERENCE_NAMES) and not any(" " in value for value in values):
            return True
        stems = {re.sub(r"\d+[a-z]?", "#", value) for value in values}
        is_numbered = len(set(values)) > 1 and len(stems) == 1
        return is_numbered or all("#" in stem and " " not in stem for stem in stems)

    @property
    def holds_remarks(self) -> bool:
        is_named_so = self.name.split("@")[0].lower() in _REMARK_NAMES
        return is_named_so and self.type != LINE_TYPE and not self.holds_references

    def is_named(self, names: frozenset[str]) -> bool:
        """What follows an “@” is a person's name, by ELAN's convention."""
        return not names.isdisjoint(re.findall(r"[a-z]+", f"{self.name.split('@')[0]} {self.type}".lower()))

    def times_of(self, annotation: Annotation) -> Times:
        if annotation.times is None:
            raise InputError(f"{self.place} {annotation.number}: {annotation.fault}")
        return annotation.times


def fit_as_labels(values: list[str]) -> bool:
    return all(len(value) <= MAX_LABEL_LENGTH for value in values)


def read_tiers(format_name: str, tiers: list[Tier], name: str) -> TranscriptDocument:
    children = grouped(tiers, lambda tier: tier.parent)
    # Each tier of speech, with the tier that gives its times: itself, or its reference tier.
    sources = {_speech_tier(tier, children[tier.id]): tier for tier in tiers if not tier.parent}
    if any(tier.values and not tier.holds_labels and not tier.holds_remarks for tier in sources):
        sources = {tier: source for tier, source in sources.items() if not source.holds_remarks}
    by_role = grouped(tiers, lambda tier: _role(tier, sources))
    lines = sort_and_number(
        line for tier in by_role["speakers"] for line in _lines(tier, sources[tier], children, name)
    )
    labelled = [each.times for tier in by_role["labels"] for each in tier.annotations if each.times]
    check_overlaps(lines, labelled, name)
    index = LineIndex(lines)
    references = {each.value for tier in by_role["references"] for each in tier.annotations}
    spans = unique_spans(map(index.with_line_ids, _spans(by_role["labels"], children, index, references)))
    notes = [
        f"Tiers {note}: {', '.join(dict.fromkeys(f'“{tier.name}”' for tier in by_role[role]))}."
        for role, note in _ROLE_NOTES.items()
        if by_role[role]
    ]
    if any(tier.type != LINE_TYPE for tier in by_role["speakers"][1:]):
        notes.append("If one of those speakers is a tier of labels, put “codes” in its name.")
    return TranscriptDocument(format_name, lines, spans or None, notes)


def read_flat_tiers(format_name: str, tiers: list[Tier], name: str) -> TranscriptDocument:
    """Read tiers from a file that does not say which depends on which. Their times and names show it."""
    check_count(len(tiers), name, "tiers", MAX_TIERS)
    candidates = [tier for tier in tiers if tier.values and not tier.holds_labels]
    roots: dict[Tier, set[Times | None]] = {}
    first_with: dict[tuple[str, Times | None], Tier] = {}
    for tier in sorted(candidates, key=_parents_first):
        times = [each.times for each in tier.annotations]
        same = first_with.get((tier.participant, times[0]))
        if same and roots[same].issuperset(times) and _may_depend(tier, same):
            tier.parent = same.id
        elif not tier.is_named(_WORD_NAMES | _SOUND_NAMES):
            roots[tier] = set(times)
            first_with |= {(tier.participant, each): tier for each in times}
    _attach_parts([tier for tier in candidates if not tier.parent and tier not in roots], list(roots))
    return read_tiers(format_name, tiers, name)


def _parents_first(tier: Tier) -> tuple[bool, ...]:
    is_part, is_commentary = tier.is_named(_WORD_NAMES | _SOUND_NAMES), tier.is_named(_COMMENTARY_NAMES)
    return is_part, not tier.holds_references, is_commentary, not tier.is_named(_TEXT_NAMES)


def _may_depend(tier: Tier, parent: Tier) -> bool:
    """Two speakers' tiers may share their boundaries, so equal times alone do not show it."""
    is_named_so = tier.is_named(_COMMENTARY_NAMES) or parent.is_named(_TEXT_NAMES)
    return (
        bool(tier.participant) or parent.holds_references or (is_named_so and not tier.is_named(_TEXT_NAMES))
    )


def _attach_parts(parts: list[Tier], roots: list[Tier]) -> None:
    """Put each tier of words under the tier that says them, if any. Tiers of sounds are not speech."""
    indexes = {root: LineIndex(_timed(root)) for root in roots}
    by_participant = grouped(roots, lambda root: root.participant)
    words = [part for part in parts if not part.is_named(_SOUND_NAMES)]
    for part in words:
        tried = by_participant[part.participant][:_MAX_PARENTS_TRIED]
        if parent := next((root for root in tried if _says(indexes[root], part)), None):
            part.parent, part.divides_parent = parent.id, True
            continue
        part.has_loose_words = not any(" " in value for value in part.values)
        # The Montreal Forced Aligner calls a speaker's tier “Ana - words”.
        part.participant = part.participant or part.name.rpartition(" - ")[0]
    for speech in (words or roots)[:1]:
        for part in parts:
            if part.is_named(_SOUND_NAMES):
                part.parent = speech.id


def _says(index: LineIndex, words: Tier) -> bool:
    sample = _timed(words)[:_WORDS_COMPARED]
    said = [
        any(word.text.casefold() in line.text.casefold() for line in index.lines(word.start, word.end)[:2])
        for word in sample
    ]
    return sum(said) * 2 > len(sample)


def _speech_tier(root: Tier, children: list[Tier]) -> Tier:
    """A reference tier has the times, and one of the tiers under it has the words."""
    worded = [tier for tier in children if tier.values and not tier.holds_labels and tier.type != NOTE_TYPE]
    if not worded or not root.holds_references:
        return root
    return min(
        worded,
        key=lambda tier: (
            tier.is_named(_COMMENTARY_NAMES),
            tier.divides_parent,
            not tier.is_named(_TEXT_NAMES),
        ),
    )


def _role(tier: Tier, sources: dict[Tier, Tier]) -> str:
    if tier.type == NOTE_TYPE:
        return "notes"
    if tier.holds_labels:
        return "labels"
    if not tier.parent and tier not in sources and tier.holds_references:
        return "references"
    if not tier.values:
        return "empty"
    if tier in sources:
        return "speakers"
    return "words" if tier.divides_parent else "other"


def _timed(tier: Tier) -> list[TranscriptLine]:
    timed = (TranscriptLine(*each.times, each.value) for each in tier.annotations if each.times)
    return sort_and_number(line for line in timed if line.text)


def _lines(tier: Tier, source: Tier, children: dict[str, list[Tier]], name: str) -> Iterator[TranscriptLine]:
    if tier.has_loose_words:
        loose = (RecognizedWord(f" {word.text}", word.start, word.end) for word in _timed(tier))
        speaker = None if tier.speaker in _WORD_NAMES else tier.speaker
        yield from (replace(line, speaker=speaker) for line in split_into_lines(loose, 0, inf))
        return
    below = (*children[tier.id], *children[source.id])
    dividing = (each for each in below if each.divides_parent and each is not tier)
    words = next((_timed(each) for each in dividing if each.values and not each.holds_labels), [])
    speaker, said = (
        tier.speaker,
        [(tier.times_of(each), each.value) for each in tier.annotations if each.value],
    )
    if source is not tier:
        speaker = tier.participant or source.participant or _named_in(source)
        # The words of a symbolic subdivision all have their parent's times.
        parts = grouped(said, lambda each: each[0])
        said = [(times, " ".join(value for _, value in part)) for times, part in parts.items()]
    check_overlaps(words, [times for times, _ in said], name)
    index = LineIndex(words)
    for times, text in said:
        spoken = [(word.text, (word.start, word.end)) for word in index.lines(*times)]
        yield TranscriptLine(*times, text, speaker, words=locate_words(spoken, text, times))


def _named_in(reference: Tier) -> str | None:
    name = reference.name.rpartition("@")[2]
    return None if name.lower() in (*_REFERENCE_NAMES, DEFAULT_TIER) else name


def _spans(
    tiers: list[Tier], children: dict[str, list[Tier]], index: LineIndex, references: set[str]
) -> Iterator[LabelledSpan]:
    """Annotations with the same times and words are one span with several labels."""
    merged: defaultdict[tuple[Times, str], dict[str, None]] = defaultdict(dict)
    notes: dict[tuple[Times, str], str] = {}
    for tier in tiers:
        below = (each for each in children[tier.id] if each.type == NOTE_TYPE)
        own_notes = {each.times_of(note): note.value for each in below for note in each.annotations}
        is_one_label, is_ours = tier.is_one_label, tier.type == SPAN_TYPE
        for annotation in tier.annotations:
            value = annotation.value
            labels = label_names(tier.name if is_one_label else value, f"{tier.place} {annotation.number}")
            if not labels:
                continue
            times = tier.times_of(annotation)
            if is_ours:
                quote = value
            elif annotation.quote is not None and annotation.quote not in references:
                quote = annotation.quote
            else:
                quote = index.words(*times) or (value if is_one_label else "")
            merged[times, quote] |= dict.fromkeys(labels)
            if is_one_label and value not in ("", quote) and label_name(value) not in labels:
                notes[times, quote] = value
            elif times in own_notes:
                notes[times, quote] = own_notes[times]
    return (
        replace(new_span(*times, tuple(labels), quote), note=notes.get((times, quote), ""))
        for (times, quote), labels in merged.items()
    )
