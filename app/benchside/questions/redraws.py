"""New distractors for the items that an audit flags. Rules draw times; prose needs the writing model."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import JsonValue
from sqlmodel import Session, col, select

from benchside.analysis import audit
from benchside.analysis.distractor_choice import DistractorChooser
from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.db import fetch
from benchside.db.tables import (
    IS_CURRENT,
    Account,
    Candidate,
    CandidateSource,
    Item,
    Job,
    JobKind,
    Recording,
    Revision,
)
from benchside.jobs import service as jobs
from benchside.jobs.options import JobOptions
from benchside.projects import activity
from benchside.questions import findings, regeneration
from benchside.questions import service as questions
from benchside.questions.audit import AuditReport

REASON = "Redrawn after an audit"


class RedrawOptions(JobOptions):
    kind = JobKind.REDRAW

    versions: dict[str, int]  # by item; one that has been edited since is left alone
    before: dict[str, JsonValue]  # the audit, as `benchside audit --json` prints it


def to_regenerate(db: Session, report: AuditReport) -> Sequence[Item]:
    return _load_in_order(db, [each.id for each in report.to_redraw if not each.periods])


def start(db: Session, actor: Account, project_id: str, report: AuditReport, writer: ModelName) -> None:
    if not (offenders := report.to_redraw):
        raise InputError("No distractors need redrawing.")
    timed = _load_in_order(db, [each.id for each in offenders if each.periods])
    options = RedrawOptions(
        versions={item.id: item.version for item in timed}, before=audit.summary(report.groups)
    )
    jobs.add(db, project_id, "Redraw timed options", options)
    if prose := to_regenerate(db, report):
        regeneration.start(db, project_id, prose, writer, distractors_only=True)
    activity.log(db, actor, project_id, "redrew distractors")


def last(db: Session, project_id: str) -> Job | None:
    job = jobs.latest(db, project_id=project_id, kind=JobKind.REDRAW)
    return job if job and not job.dismissed else None


def remove_from_balance(db: Session, chooser: DistractorChooser, options: RedrawOptions) -> list[Item]:
    """Take the items that are still to be redrawn out of the chooser's balance, and return them."""
    items = [each for each in _load_in_order(db, list(options.versions)) if _is_unchanged(each, options)]
    for item in items:
        chooser.count(findings.to_question(item, questions.revision_of(db, item)), -1)
    return items


def redraw(db: Session, chooser: DistractorChooser, item_id: str, options: RedrawOptions) -> bool:
    """Return whether the item changed."""
    item = fetch(db, Item, item_id)
    old = new = findings.to_question(item, questions.revision_of(db, item))
    if _is_unchanged(item, options):
        candidates = questions.candidates_of(db, item.id)
        grounded = [each.text for each in candidates if each.source == CandidateSource.GROUNDED]
        proposed = [each.text for each in candidates if each.source != CandidateSource.DRAWN]
        blind = [text for text in dict.fromkeys([*old.options[1:], *proposed]) if text not in grounded]
        choice = chooser.choose(replace(old, options=old.options[:1]), blind, grounded)
        new = replace(old, options=choice.options, caveat=choice.caveat)
    chooser.count(new)
    if new == old:
        return False
    answer, *distractors = new.options
    questions.revise(
        db, item, item.version, None, answer=answer, distractors=distractors, caveat=new.caveat, reason=REASON
    )
    for text in distractors:
        questions.add_candidate(db, Candidate(item_id=item.id, source=CandidateSource.DRAWN, text=text))
    return True


def _is_unchanged(item: Item, options: RedrawOptions) -> bool:
    return item.version == options.versions[item.id] and item.state in findings.LIVE_STATES


def _load_in_order(db: Session, ids: Sequence[str]) -> Sequence[Item]:
    """Each draw affects the next, so the order must be repeatable: the random id only breaks ties."""
    query = select(Item).join(Recording).join(Revision, IS_CURRENT).where(col(Item.id).in_(ids))
    return db.exec(query.order_by(col(Recording.name), *questions.IN_ORDER)).all()
