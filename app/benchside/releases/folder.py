"""A recording as the whole folder that cognitive-vqa's scripts read, and that imports again."""

from pathlib import Path

from sqlmodel import Session

from benchside.formats.clip_states import write_clip_states
from benchside.formats.labels import LabelledSpan, write_labels
from benchside.formats.scenes import write_scenes
from benchside.formats.timeline import write_timeline
from benchside.formats.transcript import TranscriptLine, Word, write_transcript
from benchside.recordings import media
from benchside.recordings.models import Recording
from benchside.recordings.service import goal_documents
from benchside.releases.export import video_name
from benchside.spans import service as spans
from benchside.spans.models import Span
from benchside.timeline import entries, scenes, states
from benchside.transcripts.models import Line
from benchside.transcripts.service import lines_of


def sources(db: Session, recording: Recording) -> dict[str, bytes | Path]:
    """All that the recording's items are made from, by place in the folder. Media is given as its path."""
    name, video = recording.name, video_name(db, recording)
    transcript = f"{name}_transcript.json"
    files: dict[str, bytes | Path] = {
        f"goal/{document.name}": document.text.encode() for document in goal_documents(db, recording.id)
    }
    if media.originals(db, recording.id):
        files[f"videos/{video}"] = media.playable(db, recording)[0]
    if lines := lines_of(db, recording.id):
        files[f"transcripts/{transcript}"] = write_transcript([_plain_line(line) for line in lines])
    if labelled := spans.agreed(db, recording.id):
        positions: dict[str | None, int] = {line.id: line.position for line in lines}
        plain = [_plain_span(span, positions) for span in labelled]
        files["annotations/label_annotations.json"] = write_labels(plain, video, transcript)
    if scene_rows := scenes.rows_of(db, recording.id):
        files[f"annotations/{name}_segments.json"] = write_scenes(scene_rows)
    if state_rows := states.rows_of(db, recording.id):
        files["annotations/inferred_states.json"] = write_clip_states(state_rows, video)
    if timeline := entries.rows_of(db, recording.id):
        files["annotations/ground_truth_actions.json"] = write_timeline(timeline)
    return files


def _plain_line(line: Line) -> TranscriptLine:
    words = tuple(Word(*word) for word in line.words)
    return TranscriptLine(
        line.start, line.end, line.text, line.speaker, line.speaker_label, words, extra=line.extra
    )


def _plain_span(span: Span, positions: dict[str | None, int]) -> LabelledSpan:
    covered = (
        range(positions[span.start_line_id], positions[span.end_line_id] + 1) if span.start_line_id else []
    )
    line_ids = tuple(map(str, covered))
    return LabelledSpan(
        span.annotation_id, span.start, span.end, tuple(span.labels), span.quote, line_ids, span.extra
    )
