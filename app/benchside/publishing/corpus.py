"""How much each recording holds: as it stands today, or as a release's files have it."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import sqlalchemy
from sqlmodel import Session, col, func, select

from benchside.annotation.agreement import count_words
from benchside.core.times import Period
from benchside.db.tables import (
    HIGHLIGHT,
    IS_AGREED,
    PASSAGE,
    Line,
    Recording,
    Release,
    ReleasedRecording,
    Span,
)
from benchside.recordings import exclusions
from benchside.releases import folder, later_exclusions
from benchside.releases.archives import unzipped
from benchside.releases.item_files import METADATA


class Speech(NamedTuple):
    words: int = 0
    speakers: int = 0


@dataclass(frozen=True)
class RecordingCounts:
    recording_id: str | None  # None for a released interview that is no longer in the project
    is_interview: bool
    seconds: float
    speech: Speech
    spans: Counter[tuple[str, ...]]  # the agreed spans, by all the labels that each has


class _FrozenPart(NamedTuple):
    experiment: RecordingCounts
    interview: RecordingCounts | None
    interview_transcript: str | None  # its path, which is all that says which interview it was


# Both hold counts only, by the id of a recording or a released part, with the version that was counted.
_speech: dict[str, tuple[tuple[int, int, float], Speech]] = {}
_parts: dict[str, tuple[object, _FrozenPart]] = {}


def of_today(db: Session, recordings: Sequence[Recording]) -> list[RecordingCounts]:
    speech, spans = _speech_of(db, recordings), _agreed_spans(db, [each.id for each in recordings])
    return [
        RecordingCounts(
            each.id, bool(each.interview_of_id), each.duration or 0, speech[each.id], spans[each.id]
        )
        for each in recordings
    ]


def of_release(db: Session, release: Release, recordings: Sequence[Recording]) -> list[RecordingCounts]:
    """The files do not hold an interview's length, so that comes from `recordings`."""
    interviews = {
        folder.transcript_path(name): each
        for each in sorted(recordings, key=lambda each: each.created_at, reverse=True)
        if each.interview_of_id
        for name in each.names
    }
    counts = []
    for experiment, interview, transcript in _frozen_parts(db, release):
        counts.append(experiment)
        if interview and (today := interviews.get(transcript or "")):
            counts.append(replace(interview, recording_id=today.id, seconds=today.duration or 0))
        elif interview:
            counts.append(interview)
    return counts


def _count_speech(lines: Iterable[tuple[str, str | None]]) -> Speech:
    words, speakers = 0, set()
    for text, speaker in lines:
        words += count_words(text)
        speakers.add(speaker)
    return Speech(words, len(speakers - {None}))


def _speech_of(db: Session, recordings: Sequence[Recording]) -> dict[str, Speech]:
    versions = {
        each.id: (each.change_count, each.transcript_version, each.transcribed_until) for each in recordings
    }
    outdated = [id_ for id_, version in versions.items() if id_ not in _speech or _speech[id_][0] != version]
    query = select(Line.recording_id, Line.text, func.coalesce(Line.speaker_label, Line.speaker))
    query = query.where(col(Line.recording_id).in_(outdated)).order_by(col(Line.recording_id))
    lines = db.connection().execute(query.execution_options(yield_per=5000))
    counted = {
        id_: _count_speech(row[1:] for row in rows) for id_, rows in groupby(lines, lambda row: row[0])
    }
    _speech.update({id_: (versions[id_], counted.get(id_, Speech())) for id_ in outdated})
    return {id_: _speech[id_][1] for id_ in versions}


def _agreed_spans(db: Session, recording_ids: Sequence[str]) -> dict[str, Counter[tuple[str, ...]]]:
    """The labels are grouped as text, since PostgreSQL cannot compare JSON."""
    key = col(Span.recording_id), sqlalchemy.cast(Span.labels, sqlalchemy.Text)
    query = select(*key, func.count()).where(col(Span.recording_id).in_(recording_ids), IS_AGREED)
    spans: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for recording_id, labels, count in db.exec(query.group_by(*key)):
        spans[recording_id][tuple(json.loads(labels))] += count
    return spans


def _frozen_parts(db: Session, release: Release) -> list[_FrozenPart]:
    """Only a withdrawal or an exclusion changes what a release's files hold."""
    query = select(ReleasedRecording.id, ReleasedRecording.recording_id)
    held = dict(db.exec(query.where(ReleasedRecording.release_id == release.id)).all())
    affected = exclusions.affected(db, list(filter(None, held.values())))
    versions = {
        id_: (len(release.withdrawals), _excluded(db, recording_id) if recording_id in affected else [])
        for id_, recording_id in held.items()
    }
    outdated = [id_ for id_, version in versions.items() if id_ not in _parts or _parts[id_][0] != version]
    parts = select(ReleasedRecording).where(col(ReleasedRecording.id).in_(outdated))
    for part in db.exec(parts.execution_options(yield_per=20)):
        files = (
            later_exclusions.files_of(db, part) if part.recording_id in affected else unzipped(part.archive)
        )
        _parts[part.id] = versions[part.id], _count_part(part, files)
    return [_parts[id_][1] for id_ in versions if id_ in _parts]


def _excluded(db: Session, recording_id: str | None) -> list[list[Period]]:
    """The stretches of a recording, and of each of its interviews."""
    own = (col(Recording.id) == recording_id) | (col(Recording.interview_of_id) == recording_id)
    ids = db.exec(select(Recording.id).where(own).order_by(col(Recording.id))).all()
    return [exclusions.periods(db, id_) for id_ in ids]


def _count_part(part: ReleasedRecording, files: dict[str, bytes]) -> _FrozenPart:
    """Benchside wrote these files, so they need none of the checks that make its readers slower."""

    def speech(path: str | None) -> Speech:
        lines = json.loads(files.get(path or "", b"[]"))
        return _count_speech((line["text"], line["speaker_label"] or line["speaker"]) for line in lines)

    def spans(path: str) -> Iterator[tuple[str, ...]]:
        for row in json.loads(files[path])["annotations"] if path in files else ():
            if path == folder.PASSAGES:
                yield from [(PASSAGE,), *[(HIGHLIGHT,)] * len(row["core_highlights"])]
            else:
                yield (row["category"],) if isinstance(row["category"], str) else tuple(row["category"])

    own = folder.transcript_path(part.name)
    other = next((path for path in files if path.startswith("transcripts/") and path != own), None)
    seconds = json.loads(files[METADATA])["video_duration_seconds"]
    experiment = RecordingCounts(
        part.recording_id, False, seconds, speech(own), Counter(spans(folder.LABELS))
    )
    interview = RecordingCounts(None, True, 0, speech(other), Counter(spans(folder.PASSAGES)))
    return _FrozenPart(experiment, interview if other or interview.spans else None, other)
