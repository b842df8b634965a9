"""One file that is not media, read whole."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from benchside.core.wording import MAX_NAME
from benchside.formats.clip_states import read_clip_states
from benchside.formats.document_kinds import DocumentKind, detect_kind
from benchside.formats.goal_documents import is_untimed_word_document, read_goal
from benchside.formats.interview import read_interview
from benchside.formats.item_metadata import read_item_metadata
from benchside.formats.rttm import read_rttm
from benchside.formats.scenes import read_scenes
from benchside.formats.suggestions import FILE_NAME as SUGGESTIONS_FILE
from benchside.formats.suggestions import read_suggestions
from benchside.formats.timeline import read_timeline
from benchside.formats.transcript import read_transcript_document
from benchside.formats.vqa import read_vqa
from benchside.recordings.service import tidy_name

# For each kind, the attribute of a bundle that it fills, and its reader.
_READERS: dict[DocumentKind, tuple[str, Callable[[bytes, str], object]]] = {
    DocumentKind.SPEAKERS: ("turns", read_rttm),
    DocumentKind.SUGGESTIONS: ("suggestions", read_suggestions),
    DocumentKind.INTERVIEW: ("interview", read_interview),
    DocumentKind.SCENES: ("scenes", read_scenes),
    DocumentKind.CLIP_STATES: ("states", read_clip_states),
    DocumentKind.TIMELINE: ("timeline", read_timeline),
    DocumentKind.VQA: ("items", read_vqa),
    DocumentKind.ITEM_METADATA: ("metadata", read_item_metadata),
}


@dataclass(frozen=True)
class Document:
    """`parts` is keyed by the attributes of a bundle. It is empty for a kind that no bundle holds."""

    name: str
    kind: DocumentKind
    format_name: str
    parts: dict[str, Any]
    notes: list[str] = field(default_factory=list)


def read_document(data: bytes, name: str) -> Document:
    kind = detect_kind(data, name)
    if kind == DocumentKind.LABELS and PurePath(name).name == SUGGESTIONS_FILE:
        kind = DocumentKind.SUGGESTIONS  # Another program's file lacks the key that says so.
    if kind == DocumentKind.GOAL or is_untimed_word_document(data, name):
        goal = read_goal(data, name)
        notes = ["It is read as a goal document, not as a transcript.", *goal.notes]
        goals = {tidy_name(PurePath(goal.name).name[-MAX_NAME:]): goal.text}
        return Document(name, DocumentKind.GOAL, goal.format_name, {"goals": goals}, notes)
    if kind in (DocumentKind.TRANSCRIPT, DocumentKind.LABELS):
        parsed = read_transcript_document(data, name)
        if parsed.spans is None:
            transcript = {"transcript": parsed.lines}
            return Document(name, DocumentKind.TRANSCRIPT, parsed.format_name, transcript, parsed.notes)
        parts = {"spans": parsed.spans, "spare_transcript": parsed.lines}
        return Document(name, DocumentKind.LABELS, parsed.format_name, parts, parsed.notes)
    if kind not in _READERS:
        return Document(name, kind, "JSON", {})
    attribute, reader = _READERS[kind]
    form = "RTTM" if kind == DocumentKind.SPEAKERS else "JSON"
    return Document(name, kind, form, {attribute: reader(data, name)})
