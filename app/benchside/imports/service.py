from collections.abc import Iterator, Sequence

from sqlmodel import Session, select

from benchside.analysis.timeline import check, in_order
from benchside.errors import InputError
from benchside.formats.item_metadata import ItemMetadata
from benchside.formats.labels import LabelledSpan
from benchside.formats.rttm import Turn
from benchside.formats.vqa import VqaItem
from benchside.imports.bundles import Bundle
from benchside.projects.labels import extend_scheme
from benchside.questions import service as questions
from benchside.questions.models import Item, ItemState, Revision
from benchside.recordings import service as recordings
from benchside.recordings.models import Recording
from benchside.spans import placing
from benchside.spans import service as spans
from benchside.spans.models import Origin, Span
from benchside.timeline import entries, scenes, states
from benchside.timeline.redrafting import IMPORTED
from benchside.transcripts import service as transcripts
from benchside.transcripts import speakers
from benchside.wording import counted


def check_fit(db: Session, project_id: str, bundle: Bundle) -> None:
    """Refuse speakers with no transcript, and a transcript that would pull the words from under spans."""
    recording = recordings.named(db, project_id, bundle.name)
    if bundle.turns and not bundle.transcript and not (recording and recording.transcript_version):
        raise InputError(f"“{bundle.name}” has no transcript to give these speakers to. Transcribe it first.")
    anchored = recording and any(span.start_line_id for span in spans.agreed(db, recording.id))
    if recording and anchored and _has_new_transcript(db, recording, bundle):
        raise InputError(f"“{bundle.name}” has spans on a different transcript. Choose another --name.")


def timeline_warnings(bundle: Bundle) -> list[str]:
    timeline = bundle.timeline or []
    faults = [f"Timeline: {finding.message}" for finding in check(in_order(timeline)) if finding.is_fault]
    return (
        faults
        if timeline == in_order(timeline)
        else ["The timeline was out of order, and is now sorted.", *faults]
    )


def store(db: Session, project_id: str, bundle: Bundle, origin: Origin = Origin.IMPORT) -> list[str]:
    """Store all but the media, and say what was new. Storing it again changes nothing."""
    check_fit(db, project_id, bundle)
    recording = recordings.named_or_new(db, project_id, bundle.name)
    news = []
    if (lines := bundle.transcript) and _has_new_transcript(db, recording, bundle):
        transcripts.replace(db, recording, lines)
        placing.place_all(db, recording)
        news.append(f"a transcript of {counted(len(lines), 'line')}")
    news += _store_speakers(db, recording, bundle.turns or [])
    if goals := sum(recordings.set_goal_document(db, recording.id, *goal) for goal in bundle.goals.items()):
        news.append(counted(goals, "goal document"))
    news += _store_spans(db, recording, bundle.spans or [], origin)
    news += _store_timeline(db, recording, bundle)
    if items := _store_items(db, recording, bundle.items or []):
        news.append(counted(items, "item"))
    if bundle.metadata and (placed := _store_metadata(db, recording, bundle.metadata)) and not items:
        news.append(f"times for {counted(placed, 'item')}")
    return news


def _has_new_transcript(db: Session, recording: Recording, bundle: Bundle) -> bool:
    stored, lines = transcripts.lines_of(db, recording.id), bundle.transcript
    if (
        lines and bundle.turns
    ):  # which change the speakers and split the lines, so only the words can be compared
        return " ".join(line.text for line in stored) != " ".join(line.text for line in lines)
    return bool(lines and not transcripts.says_the_same(stored, lines))


def _store_speakers(db: Session, recording: Recording, turns: Sequence[Turn]) -> Iterator[str]:
    def attribution() -> list[str | None]:
        return [line.speaker for line in transcripts.lines_of(db, recording.id)]

    if turns:
        before, count = attribution(), speakers.assign(db, recording, turns)
        if attribution() != before:
            yield counted(count, "speaker")


def _store_timeline(db: Session, recording: Recording, bundle: Bundle) -> Iterator[str]:
    if bundle.scenes and scenes.replace(db, recording.id, bundle.scenes, IMPORTED):
        yield counted(len(bundle.scenes), "scene")
    if bundle.states and states.replace(db, recording.id, bundle.states, IMPORTED):
        yield counted(len(bundle.states), "clip state")
    if bundle.timeline and entries.replace(db, recording.id, bundle.timeline, IMPORTED):
        yield f"a timeline of {counted(sum(entry.is_action for entry in bundle.timeline), 'action')}"


def _store_spans(
    db: Session, recording: Recording, labelled: Sequence[LabelledSpan], origin: Origin
) -> Iterator[str]:
    new_labels = extend_scheme(db, recording.project_id, (name for each in labelled for name in each.labels))
    if added := placing.add_imported(db, recording, labelled, origin):
        loose = sum(bool(span.quote) and span.start_line_id is None for span in added)
        yield counted(len(added), "span") + (f" ({loose} not found in the transcript)" if loose else "")
    if new_labels:
        yield f"{counted(len(new_labels), 'new label')} ({', '.join(new_labels)})"


def _store_items(db: Session, recording: Recording, found: Sequence[VqaItem]) -> int:
    known = {item.key for item in db.exec(select(Item).where(Item.recording_id == recording.id))}
    sources = {
        span.annotation_id: span for span in db.exec(select(Span).where(Span.recording_id == recording.id))
    }
    new = [each for each in found if each.key not in known]
    for position, each in enumerate(new, len(known)):
        span = sources.get(each.annotation_id)
        item = Item(
            recording_id=recording.id,
            span_id=span.id if span else None,
            annotation_id=each.annotation_id,
            group=each.stage,
            position=position,
            state=ItemState.ACCEPTED,
        )
        revision = Revision(
            item_id=item.id,
            question=each.question,
            answer=each.answer,
            distractors=list(each.distractors),
            rationale=each.rationale,
            category=each.category,
            current_point=each.current_point,
            quote=span.quote if span else "",
            extra=each.extra,
        )
        questions.add(db, item, revision)
    return len(new)


def _store_metadata(db: Session, recording: Recording, metadata: ItemMetadata) -> int:
    """Give their times to the items that have none, and return how many those were."""
    items = questions.current(db, [recording.id], list(ItemState))
    if not items:
        raise InputError(f"“{recording.name}” has no items for this metadata. Import its vqa.json with it.")
    recording.duration = recording.duration if recording.media_ready else metadata.duration
    recording.intro_seconds, recording.extra = metadata.intro_seconds, metadata.extra
    queries = metadata.queries | metadata.interview_queries
    placed = 0
    for item, revision in items:
        if revision.reference_start is None and (query := queries.get(item.annotation_id)):
            revision.reference_start, revision.reference_end = query.reference_start, query.reference_end
            revision.window_start, revision.window_end = query.window or (None, None)
            revision.reference_extra = query.extra
            placed += 1
    return placed
