from collections.abc import Iterator, Sequence

from sqlmodel import Session, or_, select

from benchside.analysis.timeline import check, in_order
from benchside.errors import InputError
from benchside.formats.item_metadata import ItemMetadata
from benchside.formats.labels import LabelledSpan
from benchside.formats.lines import TranscriptLine
from benchside.formats.rttm import Turn
from benchside.formats.vqa import VqaItem
from benchside.imports.bundles import Bundle
from benchside.imports.repeats import came_before, has_changed, is_first
from benchside.projects.labels import extend_scheme, present_names, refuse_reserved
from benchside.questions import checking
from benchside.questions import service as questions
from benchside.questions.models import Item, ItemState, Revision
from benchside.recordings import interviews
from benchside.recordings import service as recordings
from benchside.recordings.models import Recording
from benchside.recordings.turns import take_turn
from benchside.spans import passages, placing
from benchside.spans.models import Origin, Span
from benchside.timeline import entries, scenes, states
from benchside.timeline.redrafting import IMPORTED
from benchside.transcripts import replacing, speakers
from benchside.transcripts import service as transcripts
from benchside.wording import clock, counted

MAX_LABELS = 200
_OVERRUN_SECONDS = 30  # a line whose end was guessed may pass the media's


def check_fit(db: Session, project_id: str, bundle: Bundle) -> None:
    """Refuse what the recording cannot take, before its media is copied."""
    recording = recordings.named(db, project_id, bundle.name)
    if bundle.turns and not _lines(recording, bundle) and not (recording and recording.transcript_version):
        raise InputError(f"“{bundle.name}” has no transcript to give these speakers to. Transcribe it first.")
    refuse_reserved(labels := _labels(bundle))
    if len(labels) > MAX_LABELS:
        raise InputError(
            f"These spans have {len(labels):,} different labels, over the limit of {MAX_LABELS}. "
            "Check which column or tier holds them."
        )
    if bundle.metadata and not bundle.items and not (recording and _item_keys(db, recording)):
        raise InputError(f"“{bundle.name}” has no items for this metadata. Import its vqa.json with it.")
    is_interview = recording and recording.interview_of_id
    if bundle.spans and is_interview:
        raise InputError(f"“{bundle.name}” is an interview, which has no labels. Choose another --name.")
    if (
        bundle.experiment
        and recording
        and not is_interview
        and (reason := interviews.why_fixed(db, recording))
    ):
        raise InputError(f"{reason} Choose another --name.")


def warnings(db: Session, project_id: str, bundle: Bundle) -> list[str]:
    """What looks wrong, or is passed over, without stopping the import."""
    recording, found = recordings.named(db, project_id, bundle.name), _timeline_warnings(bundle)
    spare = bundle.spare_transcript
    if spare and _lines(recording, bundle) is not spare:
        kept = bundle.transcript or (transcripts.lines_of(db, recording.id) if recording else [])
        if [line.text for line in kept] != [line.text for line in spare]:
            found.append(f"“{bundle.name}” has a transcript, so the one in the file of spans is not used.")
    ends = [line.end for line in _lines(recording, bundle)] + [span.end for span in bundle.spans or []]
    length = recording.duration if recording and recording.media_ready else None
    if length and max(ends, default=0) > length + _OVERRUN_SECONDS:
        found.append(
            f"The times run to {clock(max(ends))}, but “{bundle.name}” lasts {clock(length)}. "
            "Check the recording, and the unit of time."
        )
    return found


def consequences(db: Session, project_id: str, bundle: Bundle) -> Iterator[str]:
    """What storing would change beyond adding to the recording."""
    if new := sorted(_labels(bundle) - set(present_names(db, project_id))):
        yield f"The project's labels will gain {', '.join(new)}."
    recording = recordings.named(db, project_id, bundle.name)
    if recording is None:
        return
    lines = _lines(recording, bundle)
    is_new = lines and not came_before(recording, "transcript", transcripts.gist(lines))
    if recording.transcript_version and is_new and _differs(db, recording, lines, bundle.turns):
        yield "This replaces the present transcript, which can be restored in Details. Spans carry over."
    if known := len({span.id for span in bundle.spans or []} & placing.known_ids(db, recording)):
        yield f"“{bundle.name}” already has {known:,} of these spans, and keeps them as they are there."
    if bundle.scenes and scenes.rows_of(db, recording.id) not in ([], bundle.scenes):
        yield "This replaces the present scenes."
    if bundle.timeline and entries.rows_of(db, recording.id) not in ([], in_order(bundle.timeline)):
        yield "Unless it is the one that was imported last, this replaces the present timeline."


def _labels(bundle: Bundle) -> set[str]:
    return {name for span in bundle.spans or [] for name in span.labels}


def _lines(recording: Recording | None, bundle: Bundle) -> list[TranscriptLine]:
    """A file of spans gives its transcript only to a recording that would otherwise have none."""
    has_one = recording and (recording.transcript_version or recording.transcribed_until)
    return bundle.transcript or (None if has_one else bundle.spare_transcript) or []


def _timeline_warnings(bundle: Bundle) -> list[str]:
    timeline = bundle.timeline or []
    faults = [f"Timeline: {finding.message}" for finding in check(in_order(timeline)) if finding.is_fault]
    return (
        faults
        if timeline == in_order(timeline)
        else ["The timeline was out of order, and is now sorted.", *faults]
    )


def store(db: Session, project_id: str, bundle: Bundle, origin: Origin = Origin.IMPORT) -> list[str]:
    """Store all but the media, and say what was new. Repeating it undoes nobody's edits."""
    check_fit(db, project_id, bundle)
    recording = recordings.named_or_new(db, project_id, bundle.name)
    take_turn(db, recording)
    news = [
        *_store_transcript(db, recording, bundle),
        *_store_goals(db, recording, bundle.goals),
        *_store_spans(db, recording, bundle.spans or [], origin),
        *_store_interview(db, recording, bundle),
        *_store_timeline(db, recording, bundle),
    ]
    if items := _store_items(db, recording, bundle.items or []):
        news.append(counted(items, "item"))
    if bundle.metadata and (placed := _store_metadata(db, recording, bundle.metadata)) and not items:
        news.append(f"times for {counted(placed, 'item')}")
    _link_items(db, recording.interview_of_id or recording.id)
    checking.recheck(db, db.get_one(Recording, recording.interview_of_id or recording.id))
    return news


def _store_transcript(db: Session, recording: Recording, bundle: Bundle) -> Iterator[str]:
    lines = _lines(recording, bundle)
    gist = transcripts.gist(lines)
    if lines and is_first(recording, "transcript", gist) and _differs(db, recording, lines, bundle.turns):
        replacing.replace(db, recording, lines)
        loose = replacing.about_loose_spans(db, recording)
        yield f"a transcript of {counted(len(lines), 'line')}" + (f" ({loose})" if loose else "")
    if bundle.turns and (not lines or is_first(recording, "speakers", (gist, bundle.turns))):
        yield from _store_speakers(db, recording, bundle.turns)


def _store_goals(db: Session, recording: Recording, goals: dict[str, str]) -> Iterator[str]:
    fresh = [(name, text) for name, text in goals.items() if has_changed(recording, f"goal/{name}", text)]
    if stored := sum(recordings.set_goal_document(db, recording.id, *goal) for goal in fresh):
        yield counted(stored, "goal document")


def _store_interview(db: Session, recording: Recording, bundle: Bundle) -> Iterator[str]:
    if not (bundle.interview and bundle.experiment):
        return
    if not recording.interview_of_id:
        experiment = recordings.named_or_new(db, recording.project_id, bundle.experiment)
        interviews.set_experiment(db, recording, experiment.id)
        yield f"a link to {experiment.name}"
    recording.extra = bundle.interview.extra | {"reference_video": bundle.interview.reference_video}
    if added := passages.add_imported(db, recording, bundle.interview.passages):
        yield _counted_spans(added, "passage")


def _counted_spans(added: Sequence[Span], noun: str) -> str:
    loose = sum(span.is_loose for span in added)
    return counted(len(added), noun) + (f" ({loose} not found in the transcript)" if loose else "")


def _differs(
    db: Session, recording: Recording, lines: list[TranscriptLine], turns: list[Turn] | None
) -> bool:
    stored = transcripts.lines_of(db, recording.id)
    if turns:  # which change the speakers and split the lines, so only the words can be compared
        return " ".join(line.text for line in stored) != " ".join(line.text for line in lines)
    return transcripts.gist(stored) != transcripts.gist(lines)


def _store_speakers(db: Session, recording: Recording, turns: Sequence[Turn]) -> Iterator[str]:
    def attribution() -> list[str | None]:
        return [line.speaker for line in transcripts.lines_of(db, recording.id)]

    before, count = attribution(), speakers.assign(db, recording, turns)
    if attribution() != before:
        yield counted(count, "speaker")


def _store_timeline(db: Session, recording: Recording, bundle: Bundle) -> Iterator[str]:
    if bundle.scenes and scenes.replace(db, recording.id, bundle.scenes, IMPORTED):
        yield counted(len(bundle.scenes), "scene")
    if bundle.states and states.replace(db, recording.id, bundle.states, IMPORTED):
        yield counted(len(bundle.states), "clip state")
    if (
        bundle.timeline
        and has_changed(recording, "timeline", bundle.timeline)
        and entries.replace(db, recording.id, bundle.timeline, IMPORTED)
    ):
        yield f"a timeline of {counted(sum(entry.is_action for entry in bundle.timeline), 'action')}"


def _store_spans(
    db: Session, recording: Recording, labelled: Sequence[LabelledSpan], origin: Origin
) -> Iterator[str]:
    added = placing.add_imported(db, recording, labelled, origin)
    new_labels = extend_scheme(db, recording.project_id, (name for span in added for name in span.labels))
    if added:
        yield _counted_spans(added, "span")
    if new_labels:
        yield f"{counted(len(new_labels), 'new label')} ({', '.join(new_labels)})"


def _item_keys(db: Session, recording: Recording) -> set[str]:
    return {item.key for item in db.exec(select(Item).where(Item.recording_id == recording.id))}


def _store_items(db: Session, recording: Recording, found: Sequence[VqaItem]) -> int:
    known = _item_keys(db, recording)
    new = [each for each in found if each.key not in known]
    for position, each in enumerate(new, len(known)):
        item = Item(
            recording_id=recording.id,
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
            extra=each.extra,
        )
        questions.add(db, item, revision)
    return len(new)


def _link_items(db: Session, recording_id: str) -> None:
    """Tie items to their spans and highlights, whichever came first."""
    own = or_(Recording.id == recording_id, Recording.interview_of_id == recording_id)
    sources = {span.annotation_id: span for span in db.exec(select(Span).join(Recording).where(own))}
    for item, revision in questions.current(db, [recording_id], list(ItemState)):
        if item.span_id is None and (span := sources.get(item.annotation_id)):
            item.span_id, revision.quote = span.id, span.quote


def _store_metadata(db: Session, recording: Recording, metadata: ItemMetadata) -> int:
    """Give their times to the items that have none, and return how many those were."""
    items = questions.current(db, [recording.id], list(ItemState))
    recording.duration = recording.duration if recording.media_ready else metadata.duration
    recording.extra = metadata.extra
    if metadata.intro_seconds and has_changed(recording, "intro", metadata.intro_seconds):
        recording.intro_seconds = metadata.intro_seconds
    queries = metadata.queries | metadata.interview_queries
    placed = 0
    for item, revision in items:
        if revision.reference_start is None and (query := queries.get(item.annotation_id)):
            revision.reference_start, revision.reference_end = query.reference_start, query.reference_end
            revision.window_start, revision.window_end = query.window or (None, None)
            revision.reference_extra = query.extra
            placed += 1
    return placed
