"""How a bundle fits its recording: what is refused, what looks wrong, and what would be replaced."""

from collections.abc import Iterator

from sqlmodel import Session

from benchside.analysis.timeline import check_timeline, sorted_by_start
from benchside.annotation import interviews
from benchside.annotation.suggestions import store
from benchside.annotation.transcripts import service as transcripts
from benchside.core.errors import InputError
from benchside.core.wording import clock, counted
from benchside.db.tables import Recording
from benchside.formats.lines import TranscriptLine
from benchside.formats.rttm import Turn
from benchside.imports import items, spans
from benchside.imports.bundles import Bundle
from benchside.imports.digests import was_imported, was_replaced
from benchside.projects.labels import current_names, current_names_of, refuse_reserved, renamed, scheme
from benchside.recordings import service as recordings
from benchside.timeline import entries, scenes

MAX_LABELS = 200
_OVERRUN_SECONDS = 30  # a line whose end was guessed may pass the media's


def check_fit(db: Session, project_id: str, bundle: Bundle) -> None:
    """Refuse what the recording cannot take, before its media is copied."""
    recording = recordings.named(db, project_id, bundle.name)
    if bundle.turns and not lines_for(recording, bundle) and not (recording and recording.transcript_version):
        raise InputError(f"“{bundle.name}” has no transcript to give these speakers to. Transcribe it first.")
    labels = bundle.labels
    refuse_reserved(labels)
    if len(labels) > MAX_LABELS:
        raise InputError(
            f"These spans have {len(labels):,} different labels, over the limit of {MAX_LABELS}. "
            "Check which column or tier holds them."
        )
    if bundle.metadata and not bundle.items and not (recording and items.keys_of(db, recording)):
        raise InputError(f"“{bundle.name}” has no items for this metadata. Import its vqa.json with it.")
    is_interview = recording and recording.interview_of_id
    if bundle.labelled and is_interview:
        raise InputError(
            f"“{bundle.name}” is an interview, which has no labels. Import into a recording of another name."
        )
    becomes_interview = bundle.experiment and not is_interview
    if recording and becomes_interview and (reason := interviews.why_kind_is_fixed(db, recording)):
        raise InputError(f"{reason} Import into a recording of another name.")


def warnings(db: Session, project_id: str, bundle: Bundle) -> list[str]:
    """List what looks wrong, or is passed over, without stopping the import."""
    recording, messages = recordings.named(db, project_id, bundle.name), _timeline_warnings(bundle)
    messages += items.set_warnings(db, recording, bundle.items) if bundle.items else []
    messages += _archived_label_warnings(db, project_id, bundle)
    spare = bundle.spare_transcript
    if spare and lines_for(recording, bundle) is not spare:
        kept = bundle.transcript or (transcripts.lines_of(db, recording.id) if recording else [])
        if [line.text for line in kept] != [line.text for line in spare]:
            messages.append(f"“{bundle.name}” has a transcript, so the one in the file of spans is not used.")
    content = transcripts.comparable(bundle.transcript or [])
    if recording and bundle.is_folder and was_replaced(recording, "transcript", content):
        messages.append(
            f"“{bundle.name}” keeps the transcript that replaced this folder's. "
            "To bring the folder's back, import its file alone."
        )
    ends = [line.end for line in lines_for(recording, bundle)] + [span.end for span in bundle.labelled]
    length = recording.duration if recording and recording.media_ready else None
    if length and max(ends, default=0) > length + _OVERRUN_SECONDS:
        messages.append(
            f"The times run to {clock(max(ends))}, but “{bundle.name}” lasts {clock(length)}. "
            "Check the recording, and the unit of time."
        )
    return messages


def consequences(db: Session, project_id: str, bundle: Bundle) -> Iterator[str]:
    """Say what storing the bundle would change, beyond adding to the recording."""
    if new := sorted(bundle.labels - set(current_names(db, project_id))):
        yield f"The project's labels will gain {', '.join(new)}."
    recording = recordings.named(db, project_id, bundle.name)
    if recording is None:
        return
    lines = lines_for(recording, bundle)
    is_new = is_new_transcript(recording, bundle)
    if recording.transcript_version and is_new and transcript_differs(db, recording, lines, bundle.turns):
        yield "This replaces the present transcript, which can be restored in Details. Spans carry over."
    matches = spans.match(db, recording, bundle)
    if matches.corrections:
        yield f"This changes the labels or note of {counted(len(matches.corrections), 'span')}."
    if known := len(matches.known) - len(matches.corrections):
        yield f"“{bundle.name}” already has {known:,} of these spans, and keeps them as they are there."
    for source in bundle.suggestions:
        if present := store.of_source(db, recording.id, source.name, imported=source.imported):
            yield f"This replaces {counted(len(present), 'suggestion')} from {present[0].source}."
    if bundle.scenes and scenes.rows_of(db, recording.id) not in ([], bundle.scenes):
        yield "This replaces the present scenes."
    if bundle.timeline and entries.rows_of(db, recording.id) not in ([], sorted_by_start(bundle.timeline)):
        yield "Unless it is the one that was imported last, this replaces the present timeline."


def lines_for(recording: Recording | None, bundle: Bundle) -> list[TranscriptLine]:
    """A file of spans gives its transcript only to a recording that would otherwise have none."""
    has_transcript = recording and (recording.transcript_version or recording.transcribed_until)
    return bundle.transcript or (None if has_transcript else bundle.spare_transcript) or []


def is_new_transcript(recording: Recording, bundle: Bundle) -> bool:
    """One that was imported before is new again once another has replaced it, unless it is in a folder."""
    if not (content := transcripts.comparable(lines_for(recording, bundle))):
        return False
    is_wanted_back = was_replaced(recording, "transcript", content) and not bundle.is_folder
    return is_wanted_back or not was_imported(recording, "transcript", content)


def transcript_differs(
    db: Session, recording: Recording, lines: list[TranscriptLine], turns: list[Turn] | None
) -> bool:
    stored = transcripts.lines_of(db, recording.id)
    if turns:  # Turns change the speakers and split the lines, so only the words can be compared.
        return " ".join(line.text for line in stored) != " ".join(line.text for line in lines)
    return transcripts.comparable(stored) != transcripts.comparable(lines)


def _archived_label_warnings(db: Session, project_id: str, bundle: Bundle) -> list[str]:
    labels = scheme(db, project_id)
    suggested = renamed(bundle.suggested_labels, current_names_of(labels))
    return [
        f"{label.name} is archived, so it is not suggested until it is restored."
        for label in labels
        if label.archived and label.name in suggested
    ]


def _timeline_warnings(bundle: Bundle) -> list[str]:
    timeline = bundle.timeline or []
    ordered = sorted_by_start(timeline)
    faults = [f"Timeline: {issue.message}" for issue in check_timeline(ordered) if issue.is_fault]
    return faults if timeline == ordered else ["The timeline was out of order, and is now sorted.", *faults]
