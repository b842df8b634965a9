"""One item as the desk shows it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlmodel import Session, col, select

from benchside.analysis.checks import CHECKS
from benchside.analysis.items import TIMED_STAGES
from benchside.analysis.timed_options import TimedOptions
from benchside.core.times import Period
from benchside.db import fetch
from benchside.db.tables import (
    Account,
    Candidate,
    CandidateSource,
    Finding,
    HumanAnswer,
    Item,
    Job,
    JobKind,
    Recording,
    Revision,
    Span,
)
from benchside.projects.labels import current_names, with_current_names
from benchside.questions import findings, staleness
from benchside.questions import service as questions
from benchside.questions.review import history, human_answers, queue, steps
from benchside.recordings.media import why_unplayable


@dataclass(frozen=True)
class ItemEvidence:
    """What is shown beside an item. Any of it may give the answer away."""

    span: Span | None
    stale: staleness.StaleItem | None
    findings: Sequence[Finding]
    events: list[history.HistoryEvent]
    own_answer: HumanAnswer | None  # the reader's own answer
    wrong_answers: list[history.HistoryEvent]
    regeneration_job: Job | None

    @property
    def author(self) -> str | None:
        """The first revision's author."""
        return next(event.who for event in reversed(self.events) if isinstance(event.row, Revision))


@dataclass(frozen=True)
class ItemCard:
    revision: Revision
    facts: dict[str, object]  # for the page's script
    evidence: ItemEvidence | None  # none while the key is hidden


def of_item(db: Session, item: Item, reader: Account, *, answer_first: bool) -> ItemCard:
    revision, recording = questions.revision_of(db, item), fetch(db, Recording, item.recording_id)
    attempt = human_answers.find(db, revision, reader)
    hidden = answer_first and attempt is None and bool(revision.distractors)
    category = with_current_names(revision.category, current_names(db, recording.project_id))
    facts: dict[str, object] = {
        "id": item.id,
        "stamp": steps.of_item(db, item).stamp,
        "version": item.version,
        "state": item.state,
        "stage": item.group,
        "labels": [name for name in ([category] if isinstance(category, str) else category) if name],
        "recording": {
            "id": recording.id,
            "name": recording.name,
            "duration": recording.duration,
            "intro": recording.intro_seconds,
            "pictured": recording.has_video,
            "unplayable": why_unplayable(db, recording),
        },
        "question": revision.question,
        "currentPoint": revision.current_point,
        "hidden": hidden,
    }
    if hidden:
        timed = item.group in TIMED_STAGES or Period.parse(revision.answer)
        facts["options"], _ = questions.as_asked(item, revision)
        facts["clip"] = None if timed else _clip(revision)
        facts["seen"] = human_answers.has_seen_key(db, item, reader)
        return ItemCard(revision, facts, None)
    evidence = _evidence(db, item, revision, attempt)
    facts["options"] = [revision.answer, *revision.distractors]
    facts["clip"] = _clip(revision)
    facts["flags"] = queue.flags_of(db, col(Item.id) == item.id).get(item.id, [])
    facts["comments"] = sum(event.kind == "comment" for event in evidence.events)
    facts["candidates"] = _candidates(db, item, revision, recording)
    facts["faults"] = {row.check: row.message for row in evidence.findings if CHECKS[row.check].hard}
    return ItemCard(revision, facts, evidence)


def _clip(revision: Revision) -> tuple[float, float] | None:
    """The clip is what a model is shown, extended to the end of what was said."""
    start = revision.reference_start if revision.window_start is None else revision.window_start
    if start is None:
        return None
    return start, max(start, revision.window_end or 0, revision.reference_end or 0)


def _evidence(db: Session, item: Item, revision: Revision, attempt: HumanAnswer | None) -> ItemEvidence:
    events = history.of_item(db, item)
    answers = [(event, event.row) for event in events if isinstance(event.row, HumanAnswer)]
    return ItemEvidence(
        span=db.get(Span, item.span_id) if item.span_id else None,
        stale=staleness.among(db, col(Item.id) == item.id).get(item.id),
        findings=findings.of_item(db, item),
        events=events,
        own_answer=attempt,
        wrong_answers=[
            event for event, answer in answers if answer.revision_id == revision.id and not answer.correct
        ],
        regeneration_job=_last_regeneration(db, item),
    )


def _last_regeneration(db: Session, item: Item) -> Job | None:
    """Find the last job that was to replace this revision. If it ended without doing so, it says why."""
    query = select(Job).where(
        Job.recording_id == item.recording_id,
        Job.kind == JobKind.REGENERATE,
        col(Job.options)["items", item.id, 0].as_integer() == item.version,
    )
    job = db.exec(query.order_by(col(Job.queued_at).desc())).first()
    return None if job is None or job.dismissed else job


def _candidates(db: Session, item: Item, revision: Revision, recording: Recording) -> list[dict[str, str]]:
    """Times are cut to the answer's width, so that swapping one in gives no shortcut."""
    answer, timed = Period.parse(revision.answer), None
    offered: dict[str, dict[str, str]] = {}
    for candidate in questions.candidates_of(db, item.id):
        text, period = candidate.text, Period.parse(candidate.text)
        if answer and period and period.width != answer.width and text not in revision.distractors:
            if timed is None:
                facts = replace(findings.facts_of(db, recording), option_seconds=round(answer.width))
                timed = TimedOptions(facts, item.group, Period.parse(revision.current_point), period.end)
            text = str(timed.option_for(period))
        offered.setdefault(text, {"text": text, "source": candidate.source, "origin": _origin(candidate)})
    return list(offered.values())


def _origin(candidate: Candidate) -> str:
    if candidate.source == CandidateSource.PERSON:
        return "written by hand"
    if candidate.source == CandidateSource.DRAWN:
        return "picked by the timing rules"
    seen = "with the video" if candidate.saw_video else "without the video"
    fooled = "; it fooled a model that had the video" if candidate.fooled else ""
    return f"by {candidate.model or 'a model'}, {seen}{fooled}"
