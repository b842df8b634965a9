"""Detects what a file holds from its content, never from its name."""

import re
from enum import StrEnum

from benchside.core.errors import InputError
from benchside.formats import suggestions
from benchside.formats.delimited import refuse_unnamed_columns
from benchside.formats.file_formats import FileFormat, detect_format
from benchside.formats.jsonfile import check_count, document_text, skim_json
from benchside.formats.label_studio import is_label_studio
from benchside.formats.labels import label_name
from benchside.formats.pdf import is_pdf
from benchside.formats.speech_services import speech_reader
from benchside.formats.xlsx import is_workbook

HEAD_BYTES = 4096  # This much of a file is enough to tell a document from media.

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_ASCII = re.compile(r"[ -~\n]")
_KNOWN_FILES = (
    "transcripts and spans (JSON, subtitles, Teams, Otter, ELAN, Praat, Audacity, BORIS, "
    "or a table with “start” and “text”), RTTM, scenes, "
    "interview_annotations.json, inferred_states.json, ground_truth_actions.json, vqa.json, "
    "item_metadata.json and eval_results.json"
)


class DocumentKind(StrEnum):
    TRANSCRIPT = "transcript"  # Subtitles and tables count as this, even if they turn out to hold spans.
    LABELS = "labels"
    SUGGESTIONS = "suggestions"
    INTERVIEW = "interview"
    VQA = "vqa"
    ITEM_METADATA = "item_metadata"
    SPEAKERS = "speakers"
    SCENES = "scenes"
    CLIP_STATES = "clip_states"
    TIMELINE = "timeline"
    RESULTS = "results"
    GOAL = "goal"


def detect_kind(data: bytes, name: str) -> DocumentKind:
    """Check only a few distinctive keys, so that the kind's own reader can say what else is wrong."""
    if is_pdf(data):
        return DocumentKind.GOAL
    if is_workbook(data):
        return DocumentKind.TRANSCRIPT
    text = document_text(data, name)
    file_format = detect_format(text)
    if file_format and file_format != FileFormat.JSON:
        return DocumentKind.SPEAKERS if file_format == FileFormat.RTTM else DocumentKind.TRANSCRIPT
    if not file_format:
        refuse_unnamed_columns(text, name)
    document = skim_json(text, name) if file_format else None
    check_count(len(document) if isinstance(document, list) else 0, name)
    if (kind := _kind_of_json(document)) is None:
        raise InputError(f"{name} holds nothing that Benchside knows. Beside media, it reads {_KNOWN_FILES}.")
    return kind


def is_document(data: bytes) -> bool:
    return is_pdf(data) or is_workbook(data[:HEAD_BYTES]) or is_text(data)


def is_text(data: bytes) -> bool:
    """Tell whether a file begins like a text document, of one, two or four bytes a unit, or like media."""
    head = data[:HEAD_BYTES]
    # Any bytes at all decode as UTF-16, but a document has a byte order mark, or spaces and digits.
    wide = (head.decode(unit, "replace") for unit in ("utf-16-le", "utf-16-be", "utf-32"))
    likely = (text for text in wide if text[:1] == "\ufeff" or len(_ASCII.findall(text)) > len(text) // 8)
    return any(map(_is_readable, (head.decode("latin-1"), *likely)))


def _is_readable(text: str) -> bool:
    content = text.rstrip("\0")
    # One stray control character does not make a document binary.
    is_binary = len(_CONTROL.findall(content)) > max(1, len(content) // 200)
    return bool(content) and len(text) - len(content) < 16 and not is_binary


def _kind_of_json(document: object) -> DocumentKind | None:
    match document:
        case _ if is_label_studio(document):
            return DocumentKind.TRANSCRIPT
        case _ if speech_reader(document):
            return DocumentKind.TRANSCRIPT
        case {"results": list()}:
            return DocumentKind.RESULTS
        case {"video_duration_seconds": _} | {"queries": dict()}:
            return DocumentKind.ITEM_METADATA
        case {"reference_video": _}:
            return DocumentKind.INTERVIEW
        case {"annotations": list(rows)} if _has_key(rows, "core_highlights"):
            return DocumentKind.INTERVIEW
        case {"kind": str(kind), "annotations": _} if label_name(kind) == label_name(suggestions.KIND):
            return DocumentKind.SUGGESTIONS
        case {"annotations": list(rows)} if not rows or _has_key(rows, "category", "start"):
            return DocumentKind.LABELS
        case list(rows) if _has_key(rows, "correct_answer", "incorrect_answer1"):
            return DocumentKind.VQA
        case list(rows) if _has_key(rows, "inferred_local_state"):
            return DocumentKind.CLIP_STATES
        case list(rows) if _has_key(rows, "activity"):
            return DocumentKind.SCENES
        case list(rows) if _has_key(rows, "type") and _has_key(rows, "action", "state"):
            return DocumentKind.TIMELINE
        case list(rows) | {"segments": list(rows)} if _has_key(rows, "text") and _has_key(rows, "start"):
            return DocumentKind.TRANSCRIPT
    return None


def _has_key(rows: list[object], *keys: str) -> bool:
    return any(isinstance(row, dict) and key in row for row in rows for key in keys)
