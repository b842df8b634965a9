"""One item as the desk shows it, with the rest of its contrast set unless the key is hidden."""

from collections.abc import Collection, Sequence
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
    Project,
    Recording,
    Revision,
    Screening,
    ScreeningTest,
    Span,
)
from benchside.projects.labels import current_names, with_current_names
from benchside.questions import contrast_sets, findings, screening, staleness
from benchside.questions import service as questions
from benchside.questions.review import (
    history,
    human_answers,
    option_wording,
    queue,
    set_cards,
    set_edits,
    steps,
    swaps,
    units,
    votes,
)
from benchside.questions.review.decisions import NOT_OVERRIDDEN
from benchside.questions.review.set_cards import SetClip
from benchside.questions.service import ItemRevision
from benchside.recordings import exclusions

# These are shown with the model's reasoning, passed or failed, and so not among the findings.
_MODEL_TESTS = (ScreeningTest.BLIND, ScreeningTest.VIDEO)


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
    screenings: list[Screening]
    restorable: Collection[int]  # the numbers of the revisions that it can go back to
    clips: list[SetClip]  # empty unless it is in a contrast set
    hides_votes: bool = False  # while more are needed

    @property
    def author(self) -> str | None:
        """The first revision's author."""
        return next(event.who for event in reversed(self.events) if isinstance(event.row, Revision))

    def clip_of(self, revision_id: str) -> int | None:
        return next((clip.number for clip in self.clips if clip.revision.id == revision_id), None)


@dataclass(frozen=True)
class ItemCard:
    revision: Revision
    member_ids: list[str]  # of its set, or just its own
    facts: dict[str, object]  # for the page's script
    evidence: ItemEvidence | None  # none while the key is hidden


def of_item(db: Session, item: Item, reader: Account, *, answer_first: bool) -> ItemCard:
    """An item that is revised meanwhile is read again, or its old wording would pass for a job's result."""
    while True:
        card = _read(db, item, reader, answer_first=answer_first)
        if db.exec(select(Item.version).where(Item.id == item.id)).first() in (card.revision.number, None):
            return card
        db.expire_all()


def _read(db: Session, item: Item, reader: Account, *, answer_first: bool) -> ItemCard:
    revision, recording = questions.revision_of(db, item), fetch(db, Recording, item.recording_id)
    group = contrast_sets.of_item(db, item) if revision.contrast_set else None
    members = group.members if group else [ItemRevision(item, revision)]
    ids = [each.item.id for each in members]
    attempt = human_answers.find(db, [each.revision for each in members], reader)
    hidden = answer_first and attempt is None and bool(revision.distractors)
    category = with_current_names(revision.category, current_names(db, recording.project_id))
    needed = fetch(db, Project, recording.project_id).reviewers_needed
    tallies = votes.of_items(db, ids, needed)
    facts: dict[str, object] = {
        "id": item.id,
        "stamp": units.joint_stamp({each.id: steps.of_item(db, each).stamp for each, _ in members}),
        "version": item.version,
        "state": votes.joint_state_for(reader.id, ((tallies[each.id], each.state) for each, _ in members)),
        "stage": item.group,
        "labels": [name for name in ([category] if isinstance(category, str) else category) if name],
        "recording": {
            "id": recording.id,
            "name": recording.name,
            "duration": recording.duration,
            "intro": recording.intro_seconds,
            "pictured": recording.has_video,
        },
        "question": revision.question,
        "currentPoint": revision.current_point,
        "hidden": hidden,
    }
    if hidden:
        timed = item.group in TIMED_STAGES or Period.parse(revision.answer)
        facts["options"], _ = questions.as_asked(item, revision)
        facts["clip"] = None if timed else _clip(revision)
        facts["blanked"] = _blanked(db, recording)
        facts["seen"] = bool(human_answers.seen_keys(db, ids, reader))
        return ItemCard(revision, ids, facts, None)
    evidence = _evidence(db, item, members, set_cards.clips_of(db, group) if group else [], attempt)
    if needed > 1:
        facts["settles"] = all(tallies[id_].can_be_settled for id_ in ids)
        if not all(tallies[id_].is_complete for id_ in ids):
            events = history.without_others_views(evidence.events, reader.id)
            evidence = replace(evidence, events=events, hides_votes=True)
    facts["options"] = [revision.answer, *revision.distractors]
    facts["clip"] = _clip(revision)
    facts["flags"] = queue.joint_flags(queue.flags_of(db, col(Item.id).in_(ids)), ids)
    facts["comments"] = sum(event.kind == "comment" for event in evidence.events)
    facts["candidates"] = [] if group else _candidates(db, item, revision, recording)
    hard = (row for row in evidence.findings if CHECKS[row.check].hard and row.check not in NOT_OVERRIDDEN)
    facts["faults"] = {row.check: row.message for row in hard}
    if any(row.check == findings.EXCLUDED for row in evidence.findings):
        facts["excluded"] = True
    if group:
        stale = {clip.item.id for clip in evidence.clips if clip.stale}
        facts |= {
            "question": group.question,
            "options": group.options,
            "labels": [],
            "broken": not group.is_whole,
        }
        facts["members"] = [
            each and _member(each) | {"stale": each.item.id in stale} for each in group.places
        ]
    return ItemCard(revision, ids, facts, evidence)


def replacements(db: Session, item: Item, place: int, reader: Account) -> list[dict[str, object]]:
    """Describe the drafts that could take a place in the item's set. This shows the reader their keys."""
    offered = swaps.offers(db, swaps.set_of(db, item, place), place)
    human_answers.record_key_views(db, [each.item.id for each in offered], reader)
    return [_member(each) for each in offered]


def _member(member: ItemRevision) -> dict[str, object]:
    item, revision = member
    said = {"answer": revision.answer, "quote": revision.quote, "act": revision.cue}
    return {"id": item.id, "version": item.version, "clip": _clip(revision), **said}


def _blanked(db: Session, recording: Recording) -> list[dict[str, float]]:
    """The stretches in which a model is shown black."""
    intro = [Period(0, recording.intro_seconds)] if recording.intro_seconds else []
    return [each._asdict() for each in (*intro, *exclusions.periods(db, recording.id))]


def _clip(revision: Revision) -> tuple[float, float] | None:
    """The clip is what a model is shown, extended to the end of what was said."""
    start = revision.reference_start if revision.window_start is None else revision.window_start
    if start is None:
        return None
    return start, max(start, revision.window_end or 0, revision.reference_end or 0)


def _evidence(
    db: Session, item: Item, members: list[ItemRevision], clips: list[SetClip], attempt: HumanAnswer | None
) -> ItemEvidence:
    events = history.of_item(db, item, [each.item.id for each in members])
    answers = [(event, event.row) for event in events if isinstance(event.row, HumanAnswer)]
    current = {each.revision.id for each in members}
    found = set_cards.findings_of(db, clips) if clips else _findings(db, item)
    results = [result for each in members for result in screening.of_revision(db, each.revision)]
    was_revised = sum(event.kind == "revision" for event in events) > 1
    return ItemEvidence(
        span=db.get(Span, item.span_id) if item.span_id else None,
        stale=staleness.among(db, col(Item.id) == item.id).get(item.id),
        findings=[each for each in found if each.check not in _MODEL_TESTS],
        events=events,
        own_answer=attempt,
        wrong_answers=[
            event for event, answer in answers if answer.revision_id in current and not answer.correct
        ],
        regeneration_job=_last_regeneration(db, item),
        screenings=[each for each in results if each.test in _MODEL_TESTS],
        restorable=set_edits.ways_back(db, item, members).keys() if was_revised else (),
        clips=clips,
    )


def _findings(db: Session, item: Item) -> list[Finding]:
    return [
        Finding(item_id=item.id, check=row.check, message=option_wording.with_digits(row.message))
        for row in findings.of_item(db, item)
    ]


def _last_regeneration(db: Session, item: Item) -> Job | None:
    """Find the last job that was to replace this revision. If it ended without doing so, it says why."""
    query = select(Job).where(
        Job.recording_id == item.recording_id,
        Job.kind == JobKind.REGENERATE,
        col(Job.options)["items", item.id, 0].as_integer() == item.version,
        ~select(Revision.id).where(Revision.item_id == item.id, Revision.created_at > Job.queued_at).exists(),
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
        offered.setdefault(text, {"text": text, "origin": _origin(candidate)})
    return list(offered.values())


def _origin(candidate: Candidate) -> str:
    if candidate.source == CandidateSource.PERSON:
        return "written by hand"
    if candidate.source == CandidateSource.DRAWN:
        return "picked by the timing rules"
    seen = "with the video" if candidate.saw_video else "without the video"
    fooled = "; it fooled a model that had the video" if candidate.fooled else ""
    return f"by {candidate.model or 'a model'}, {seen}{fooled}"
