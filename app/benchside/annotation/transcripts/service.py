from collections.abc import Sequence
from itertools import islice

from sqlalchemy import bindparam
from sqlmodel import Session, col, delete, func, insert, select, update

from benchside.annotation.transcripts.options import TranscribeOptions
from benchside.db.tables import Account, Job, Line, Recording, new_id
from benchside.formats.lines import TranscriptLine, Word, evenly_timed_words
from benchside.jobs import service as jobs
from benchside.projects import activity
from benchside.recordings import exclusions

_BATCH_SIZE = 5000
_ALL_LINES = select(Line).where(Line.recording_id == bindparam("recording")).order_by(col(Line.position))
_LINE_RANGE = _ALL_LINES.where(col(Line.position).between(bindparam("first"), bindparam("last")))


def start_transcribing(
    db: Session, recording: Recording, options: TranscribeOptions, *, private: bool = False
) -> Job:
    return jobs.add_for_recording(db, recording, f"Transcribe {recording.name}", options, private=private)


def start_transcribing_for(
    db: Session, actor: Account, recording: Recording, options: TranscribeOptions
) -> None:
    start_transcribing(db, recording, options)
    activity.log_on_recording(db, actor, recording, "started a transcription")


def needs_transcribing(db: Session, recording: Recording) -> bool:
    """Whether its transcript is missing, or was left by a job that stopped before finding the speakers."""
    return not recording.transcript_version or awaits_speakers(db, recording)


def awaits_speakers(db: Session, recording: Recording) -> bool:
    return recording.transcribed_until > 0 and not has_speakers(db, recording.id)


def has_speakers(db: Session, recording_id: str) -> bool:
    attributed = select(Line.id).where(Line.recording_id == recording_id, col(Line.speaker).is_not(None))
    return db.exec(attributed.limit(1)).first() is not None


def language_of(db: Session, recording_id: str) -> str | None:
    """The first language that Whisper was sure of."""
    known = select(Line.language).where(Line.recording_id == recording_id, col(Line.language).is_not(None))
    return db.exec(known.order_by(col(Line.position)).limit(1)).first()


def lines_of(db: Session, recording_id: str, positions: range | None = None) -> Sequence[Line]:
    if positions is None:
        return db.exec(_ALL_LINES, params={"recording": recording_id}).all()
    bounds = {"first": positions.start, "last": positions.stop - 1}
    return db.exec(_LINE_RANGE, params={"recording": recording_id, **bounds}).all()


def shared_lines(db: Session, recording_id: str) -> list[TranscriptLine]:
    """The transcript as models and exports get it, without what is said in excluded stretches."""
    return exclusions.withheld(db, recording_id).lines(map(to_transcript_line, lines_of(db, recording_id)))


def count_lines(db: Session, recording_id: str) -> int:
    return db.exec(select(func.count()).where(Line.recording_id == recording_id)).one()


def word_times(db: Session, recording_id: str) -> list[tuple[float, float]]:
    return [(word.start, word.end) for line in lines_of(db, recording_id) for word in words_of(line)]


def words_of(line: Line | TranscriptLine) -> list[Word]:
    """The line's measured word times, or else its time spread over its text."""
    if line.words:
        return [Word(*word) for word in line.words]
    return evenly_timed_words(line.text, line.start, line.end)


def to_transcript_line(line: Line) -> TranscriptLine:
    words = tuple(Word(*word) for word in line.words)
    return TranscriptLine(
        line.start, line.end, line.text, line.speaker, line.speaker_label, words, extra=line.extra
    )


def advance(db: Session, recording: Recording, start: float, end: float) -> bool:
    """Move an unfinished transcript on from `start` to `end`. Return False if it is no longer there."""
    if_unchanged = update(Recording).where(
        col(Recording.id) == recording.id,
        col(Recording.transcript_version) == 0,
        col(Recording.transcribed_until) == start,
    )
    return bool(db.exec(if_unchanged.values(transcribed_until=end)).rowcount)


def append(
    db: Session, recording: Recording, lines: Sequence[TranscriptLine], language: str | None = None
) -> None:
    """Rows are inserted as dicts, since an object for each line would take most of a long import's time."""
    rows = (
        {
            "id": new_id(),
            "recording_id": recording.id,
            "position": position,
            "source_id": line.source_id,
            "speaker": line.speaker,
            "speaker_label": line.speaker_label,
            "text": line.text,
            "language": language,
            "start": line.start,
            "end": line.end,
            "words": line.words,
            "extra": line.extra,
        }
        for position, line in enumerate(lines, count_lines(db, recording.id))
    )
    while batch := list(islice(rows, _BATCH_SIZE)):
        db.connection().execute(insert(Line), batch)


def comparable(lines: Sequence[Line | TranscriptLine]) -> list[tuple[object, ...]]:
    return [(line.start, line.end, line.text, line.speaker, line.speaker_label) for line in lines]


def replace(db: Session, recording: Recording, lines: Sequence[TranscriptLine]) -> None:
    db.exec(delete(Line).where(col(Line.recording_id) == recording.id))
    append(db, recording, lines)
    recording.transcript_version += 1
    recording.transcribed_until = 0
    if recording.duration is None:
        recording.duration = max((line.end for line in lines), default=None)
