"""Storing a written item with its distractors and candidates, or the reason that none was written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlmodel import Session, col, delete, update

from benchside.analysis.distractor_choice import DistractorChooser
from benchside.analysis.items import Question
from benchside.core.times import Period
from benchside.db.tables import (
    Candidate,
    CandidateSource,
    GenerationFailure,
    Item,
    ItemState,
    Recording,
    Revision,
)
from benchside.prompts.context import DraftQuestion
from benchside.questions import contrast_sets, findings, writer_context
from benchside.questions import service as questions
from benchside.questions.service import ItemRevision, RevisionFields
from benchside.questions.slots import ItemSlot

INTERVIEW_CATEGORY = "INTERVIEW_INTENT"


@dataclass(frozen=True)
class Proposals:
    """A model's candidates for distractors. The blind one that fooled it, if any, comes first."""

    blind: Sequence[str] = ()
    grounded: Sequence[str] = ()
    fooled: str | None = None  # the candidate that a video-only run chose
    model: str | None = None
    saw_video: bool = False  # whether the grounded call was shown video


def new_item(recording: Recording, slot: ItemSlot) -> Item:
    span = slot.span
    return Item(
        recording_id=recording.id, span_id=span.id, annotation_id=span.annotation_id, group=slot.stage
    )


def without_distractors(item: Item, draft: DraftQuestion, quote: str) -> Question:
    options, point = (draft.answer,), draft.current_point
    return Question(item.id, item.key, item.group, item.recording_id, draft.question, options, point, quote)


def fields_from_draft(
    db: Session, recording: Recording, slot: ItemSlot, draft: DraftQuestion
) -> RevisionFields:
    """Make all of a revision's fields except its options."""
    labels = [INTERVIEW_CATEGORY] if slot.passage else slot.span.labels
    fields = writer_context.fields_from_span(db, recording, slot.span)
    if draft.clip:
        fields["window_start"], fields["window_end"] = draft.clip
    return fields | {
        "question": draft.question,
        "rationale": draft.rationale or None,
        "cue": draft.cue,
        "current_point": str(draft.current_point) if draft.current_point else None,
        "category": labels[0] if len(labels) == 1 else labels,
    }


def lock_if_unchanged(db: Session, item: Item, version: int, state: ItemState) -> bool:
    """Return whether the item is unchanged. If it is, it stays locked until this transaction ends."""
    unchanged = update(Item).where(
        col(Item.id) == item.id, col(Item.version) == version, col(Item.state) == state
    )
    return bool(db.exec(unchanged.values(version=version)).rowcount)


def choose_options(
    chooser: DistractorChooser,
    question: Question,
    proposals: Proposals,
    replaced: ItemRevision | None,
    *,
    keep_answer: bool = False,
) -> tuple[RevisionFields, list[Candidate]]:
    """Choose the options and the candidates to offer. The chooser counts them in place of `replaced`."""
    if replaced and replaced.item.state in findings.LIVE_STATES:
        chooser.count(findings.to_question(*replaced), -1)
    choice = chooser.choose(question, proposals.blind, proposals.grounded, keep_answer=keep_answer)
    chooser.count(replace(question, options=choice.options, caveat=choice.caveat))
    answer, *distractors = choice.options
    offered = [
        Candidate(
            item_id=question.id,
            source=source,
            text=text if (period := Period.parse(text)) is None else fit_period(chooser, question, period),
            model=proposals.model,
            saw_video=proposals.saw_video and source == CandidateSource.GROUNDED,
            fooled=text == proposals.fooled,
        )
        for source, texts in (
            (CandidateSource.BLIND, proposals.blind),
            (CandidateSource.GROUNDED, proposals.grounded),
        )
        for text in texts
    ]
    offered += [
        Candidate(item_id=question.id, source=CandidateSource.DRAWN, text=text) for text in distractors
    ]
    options = RevisionFields(answer=answer, distractors=distractors, caveat=choice.caveat)
    return options, [each for each in offered if each.text != answer]


def fit_period(chooser: DistractorChooser, question: Question, period: Period) -> str:
    """Cut a time to the width at which the item would offer it."""
    with_period = replace(question, options=(question.options[0], str(period)))
    return str(chooser.timed_options(with_period).option_for(period)) if with_period.periods else str(period)


def store(
    db: Session,
    recording: Recording,
    item: Item,
    fields: RevisionFields,
    candidates: Sequence[Candidate],
    author_id: str | None = None,
) -> None:
    _add_revision(db, item, fields, author_id)
    questions.add_candidates(db, item.id, candidates)
    findings.recheck(db, recording, [item.id])


def store_set(
    db: Session, recording: Recording, question: str, members: Sequence[tuple[Item, str, RevisionFields]]
) -> None:
    """Store three items as a contrast set. Each comes with its answer and any other fields that change."""
    shared = contrast_sets.new_set(question, [answer for _, answer, _ in members])
    for (item, _, fields), set_fields in zip(members, shared, strict=True):
        _add_revision(db, item, fields | set_fields, None)
    findings.recheck(db, recording, [item.id for item, _, _ in members])


def _add_revision(db: Session, item: Item, fields: RevisionFields, author_id: str | None) -> None:
    """Store the first revision of a new item, or the next revision of a stored one."""
    if item not in db:
        questions.add(db, item, Revision(item_id=item.id, author_id=author_id, **fields))
    else:
        if "question" in fields:  # what was proposed for another question would only mislead
            generated = col(Candidate.item_id) == item.id, col(Candidate.source) != CandidateSource.PERSON
            db.exec(delete(Candidate).where(*generated))
        questions.revise(db, item, item.version, author_id, **fields)
    _clear_failure(db, item.span_id, item.group)


def record_failure(db: Session, slot: ItemSlot, reason: str, model: str, *, declined: bool) -> None:
    span_id, stage = slot.span.id, slot.stage
    _clear_failure(db, span_id, stage)
    failure = GenerationFailure(
        span_id=span_id, stage=stage, basis=slot.basis, declined=declined, reason=reason, model=model
    )
    db.add(failure)


def _clear_failure(db: Session, span_id: str | None, stage: str) -> None:
    of_slot = col(GenerationFailure.span_id) == span_id, col(GenerationFailure.stage) == stage
    db.exec(delete(GenerationFailure).where(*of_slot))
