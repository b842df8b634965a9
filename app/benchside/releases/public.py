"""Exports that may leave the group: nothing in them should lead back to the people who were recorded."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

from sqlmodel import Session, col, select

from benchside.analysis.checks import word_ngrams
from benchside.annotation import interviews
from benchside.db.tables import Line, Recording
from benchside.formats.item_metadata import Query, read_item_metadata, write_item_metadata
from benchside.formats.vqa import read_vqa, write_vqa
from benchside.releases.item_files import METADATA, VQA

_ROLES = {"speaker", "experimenter", "interviewer", "participant", "student", "scientist", "unknown", "the"}


class Leak(NamedTuple):
    recording: Recording
    key: str
    message: str


def neutral_name(recording: Recording) -> str:
    """The name is the same in every export, and gives no clue to the recording's own name or date."""
    return f"video_{sha256(recording.id.encode()).hexdigest()[:8]}"


def anonymise(files: Mapping[str, bytes], name: str) -> dict[str, bytes]:
    """Unknown keys go too, since they could hold anything."""

    def without_extra(queries: dict[str, Query]) -> dict[str, Query]:
        return {key: replace(query, extra={}) for key, query in queries.items()}

    items, metadata = read_vqa(files[VQA], VQA), read_item_metadata(files[METADATA], METADATA)
    queries, interview_queries = without_extra(metadata.queries), without_extra(metadata.interview_queries)
    neutral = replace(
        metadata, video=f"{name}.mp4", queries=queries, interview_queries=interview_queries, extra={}
    )
    return {
        VQA: write_vqa(replace(item, rationale=None, extra={}) for item in items),
        METADATA: write_item_metadata(neutral),
    }


def leaks(db: Session, recording: Recording, vqa: bytes) -> Iterator[Leak]:
    """Find the items that name a speaker, or quote what was said in the recording or an interview."""
    ids = [each.id for each in (recording, *interviews.about(db, recording))]
    query = select(Line.text, Line.speaker, Line.speaker_label).where(col(Line.recording_id).in_(ids))
    lines = db.exec(query.order_by(col(Line.recording_id), col(Line.position))).all()
    spoken = set(word_ngrams(" ".join(text for text, *_ in lines)))
    speakers = {name for _, *names in lines for name in names if name}
    names = {
        part for name in speakers for part in re.findall(r"[^\W\d_]{2,}", name) if part.lower() not in _ROLES
    }
    for item in read_vqa(vqa, VQA):
        texts = (item.question, item.answer, *item.distractors)
        if name := next((name for name in sorted(names) for text in texts if _has_name(text, name)), None):
            yield Leak(recording, item.key, f"names {name}")
        if quoted := next((ngram for text in texts for ngram in word_ngrams(text) if ngram in spoken), None):
            yield Leak(recording, item.key, f"quotes “{quoted}”")


def _has_name(text: str, name: str) -> bool:
    """A name counts only with a capital, or “Will” and “Mark” would be everywhere."""
    spellings = f"{name.title()}|{name.upper()}|{name[0].upper()}{name[1:]}"
    return bool(re.search(rf"(?<![A-Za-z])({spellings})(?![a-z])", text))
