"""Storing a bundle."""

from collections.abc import Iterable, Iterator, Sequence

from sqlmodel import Session

from benchside.annotation import interviews, transcript_replacement
from benchside.annotation.spans import passages, placement
from benchside.annotation.transcripts import service as transcripts
from benchside.annotation.transcripts import speakers
from benchside.core.wording import counted
from benchside.db.tables import Account, Recording, Span
from benchside.formats.rttm import Turn
from benchside.imports import items, spans, suggestions
from benchside.imports.bundle_checks import check_fit, is_new_transcript, lines_for, transcript_differs
from benchside.imports.bundles import Bundle
from benchside.imports.digests import has_changed, is_first_import, was_replaced
from benchside.projects import activity
from benchside.projects.labels import extend_scheme
from benchside.questions import findings
from benchside.recordings import service as recordings
from benchside.recordings.locks import lock_recording
from benchside.timeline import clip_states, entries, scenes
from benchside.timeline.replacement import IMPORTED


def import_bundle(
    db: Session, actor: Account | None, project_id: str, bundle: Bundle, *, has_new_media: bool = False
) -> list[str]:
    added = (["its media"] if has_new_media else []) + store(db, project_id, bundle)
    if added:
        recording = recordings.get_or_create(db, project_id, bundle.name)
        activity.log_on_recording(db, actor, recording, "imported files")
    return added


def store(db: Session, project_id: str, bundle: Bundle) -> list[str]:
    """Store all but the media, and say what was new. Repeating it undoes nobody's edits."""
    check_fit(db, project_id, bundle)
    recording = recordings.get_or_create(db, project_id, bundle.name)
    lock_recording(db, recording)
    added = [
        *_store_transcript(db, recording, bundle),
        *_store_goals(db, recording, bundle.goals),
        *_store_spans(db, recording, bundle),
        *_store_suggestions(db, recording, bundle),
        *_store_interview(db, recording, bundle),
        *_store_timeline(db, recording, bundle),
    ]
    if new_items := items.add(db, recording, bundle.items or []):
        added.append(counted(new_items, "item"))
    if bundle.metadata and (timed := items.add_times(db, recording, bundle.metadata)) and not new_items:
        added.append(f"times for {counted(timed, 'item')}")
    experiment_id = recording.interview_of_id or recording.id
    items.link(db, experiment_id)
    findings.recheck(db, db.get_one(Recording, experiment_id))
    return added


def _store_transcript(db: Session, recording: Recording, bundle: Bundle) -> Iterator[str]:
    lines = lines_for(recording, bundle)
    comparable = transcripts.comparable(lines)
    is_new = is_new_transcript(recording, bundle)
    if is_new and transcript_differs(db, recording, lines, bundle.turns):
        transcript_replacement.replace(db, recording, lines)
        loose = transcript_replacement.loose_spans_message(db, recording)
        yield f"a transcript of {counted(len(lines), 'line')}" + (f" ({loose})" if loose else "")
    if is_new:
        is_first_import(recording, "transcript", comparable)
    voiced = comparable, bundle.turns
    if not bundle.turns or (not is_new and was_replaced(recording, "speakers", voiced)):
        return
    if not lines or is_first_import(recording, "speakers", voiced):
        yield from _store_speakers(db, recording, bundle.turns)


def _store_goals(db: Session, recording: Recording, goals: dict[str, str]) -> Iterator[str]:
    changed = [(name, text) for name, text in goals.items() if has_changed(recording, f"goal/{name}", text)]
    if stored := sum(recordings.set_goal_document(db, recording.id, *goal) for goal in changed):
        yield counted(stored, "goal document")


def _store_interview(db: Session, recording: Recording, bundle: Bundle) -> Iterator[str]:
    if not (bundle.interview and bundle.experiment):
        return
    if not recording.interview_of_id:
        experiment = recordings.get_or_create(db, recording.project_id, bundle.experiment)
        interviews.link(db, recording, experiment.id)
        yield f"a link to {experiment.name}"
    recording.extra = bundle.interview.extra | {"reference_video": bundle.interview.reference_video}
    if added := passages.add_imported(db, recording, bundle.interview.passages):
        yield _counted_spans(added, "passage")


def _counted_spans(added: Sequence[Span], noun: str) -> str:
    loose = sum(span.is_loose for span in added)
    return counted(len(added), noun) + (f" ({loose} not found in the transcript)" if loose else "")


def _store_speakers(db: Session, recording: Recording, turns: Sequence[Turn]) -> Iterator[str]:
    def line_speakers() -> list[str | None]:
        return [line.speaker for line in transcripts.lines_of(db, recording.id)]

    before, count = line_speakers(), speakers.assign(db, recording, turns)
    if line_speakers() != before:
        yield counted(count, "speaker")


def _store_timeline(db: Session, recording: Recording, bundle: Bundle) -> Iterator[str]:
    if bundle.scenes and scenes.replace(db, recording.id, bundle.scenes, IMPORTED):
        yield counted(len(bundle.scenes), "scene")
    if bundle.states and clip_states.replace(db, recording.id, bundle.states, IMPORTED):
        yield counted(len(bundle.states), "clip state")
    timeline = bundle.timeline or []
    is_new = timeline and has_changed(recording, "timeline", timeline)
    if is_new and entries.replace(db, recording.id, timeline, IMPORTED):
        yield f"a timeline of {counted(sum(entry.is_action for entry in timeline), 'action')}"


def _store_spans(db: Session, recording: Recording, bundle: Bundle) -> Iterator[str]:
    matches = spans.match(db, recording, bundle)
    added = placement.add_imported(db, recording, matches.new)
    spans.copy_notes(matches.new, added)
    spans.apply(recording, matches)
    changed = [*added, *(each.span for each in matches.corrections)]
    if added:
        yield _counted_spans(added, "span")
    if matches.corrections:
        yield f"corrections to {counted(len(matches.corrections), 'span')}"
    yield from _store_labels(db, recording, (name for span in changed for name in span.labels))


def _store_suggestions(db: Session, recording: Recording, bundle: Bundle) -> Iterator[str]:
    if added := list(suggestions.add(db, recording, bundle)):
        yield from added
        yield from _store_labels(db, recording, bundle.suggested_labels)


def _store_labels(db: Session, recording: Recording, names: Iterable[str]) -> Iterator[str]:
    if new_labels := extend_scheme(db, recording.project_id, names):
        yield f"{counted(len(new_labels), 'new label')} ({', '.join(new_labels)})"
