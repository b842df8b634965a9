"""Replaces a recording's whole transcript, and places its spans in the new one."""

from collections.abc import Sequence

from sqlmodel import Session

from benchside.annotation.spans import placement
from benchside.annotation.spans import service as spans
from benchside.annotation.transcripts import service as transcripts
from benchside.annotation.transcripts import speakers, versions
from benchside.core.decoding import Decoding
from benchside.core.wording import counted
from benchside.db.tables import Account, Recording
from benchside.formats.rttm import Turn
from benchside.formats.transcript import TranscriptLine, read_transcript
from benchside.projects import activity
from benchside.recordings import exclusions
from benchside.recordings.locks import lock_recording

REPLACED = "replaced"  # in `Recording.imported`, marks a file that the transcript no longer comes from


def replace(db: Session, recording: Recording, lines: Sequence[TranscriptLine]) -> None:
    _replace_lines(db, recording, lines)
    placement.place_all(db, recording)


def replace_with_transcribed(
    db: Session,
    recording: Recording,
    lines: Sequence[TranscriptLine],
    language: str | None,
    turns: Sequence[Turn],
) -> None:
    """Without `turns`, speakers and their names are carried over from the old transcript by time."""
    lock_recording(db, recording)
    old = [line for line in transcripts.lines_of(db, recording.id) if line.speaker and not turns]
    turns = turns or [Turn(line.start, line.end, str(line.speaker)) for line in old]
    names = {line.speaker: line.speaker_label for line in old}
    _replace_lines(db, recording, _with_excluded_words(db, recording, lines))
    speakers.assign(db, recording, turns)
    for line in transcripts.lines_of(db, recording.id):
        line.speaker_label, line.language = names.get(line.speaker), language
    placement.place_all(db, recording)


def restore(db: Session, actor: Account, recording: Recording, name: str) -> None:
    with Decoding("utf-8").applied():
        lines = read_transcript(versions.named(recording, name).path.read_bytes(), name)
    replace(db, recording, lines)
    activity.log_on_recording(db, actor, recording, "restored an earlier transcript")


def loose_spans_message(db: Session, recording: Recording) -> str:
    """The message is empty if every span was placed."""
    loose = sum(span.is_loose for span in spans.agreed(db, recording.id))
    return f"{counted(loose, 'span')} could not be placed" if loose else ""


def _with_excluded_words(
    db: Session, recording: Recording, heard: Sequence[TranscriptLine]
) -> Sequence[TranscriptLine]:
    """Speech models get silence in an excluded stretch, so it keeps the words that it has."""
    withheld = exclusions.withheld(db, recording.id)
    old = map(transcripts.to_transcript_line, exclusions.lines_in(db, recording.id, withheld.periods))
    if not (kept := [part for line in old for part in withheld.parts_within(line)]):
        return heard
    return sorted([*filter(withheld.line, heard), *kept], key=lambda line: line.start)


def _replace_lines(db: Session, recording: Recording, lines: Sequence[TranscriptLine]) -> None:
    lock_recording(db, recording)
    versions.save(db, recording)
    transcripts.replace(db, recording, lines)
    sources = (key for key in recording.imported if key.startswith(("transcript:", "speakers:")))
    recording.imported = recording.imported | dict.fromkeys(sources, REPLACED)
