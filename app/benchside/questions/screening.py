"""Testing drafts with a model before people spend time on them."""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

from sqlmodel import Session, col, delete, select

from benchside.analysis.items import CHOICE_TASK, STAGE1
from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.core.wording import applicable
from benchside.db import fetch
from benchside.db.tables import (
    Item,
    ItemState,
    Job,
    JobKind,
    Project,
    Recording,
    Revision,
    Screening,
    ScreeningTest,
)
from benchside.jobs import service as jobs
from benchside.jobs.options import ModelJobOptions
from benchside.prompts import screening as prompts
from benchside.prompts.answer_requests import AskedItem, RecordingMaterial
from benchside.prompts.catalog import PromptSet
from benchside.prompts.context import TimedText, WriterContext
from benchside.prompts.request import Request
from benchside.questions import excluded_items, writer_context
from benchside.questions import service as questions
from benchside.questions.findings import LIVE_STATES
from benchside.questions.service import ItemRevision
from benchside.recordings import views
from benchside.timeline import scenes

DATA_SENT = "each draft with its answer, its span, nearby drafts’ answers and, if it sees video, silent clips"
WHY_REWRITTEN = ", because it was guessed without the video."


class ScreenOptions(ModelJobOptions):
    kind = JobKind.SCREEN


def pending(
    db: Session, recording: Recording, model: ModelName
) -> list[tuple[ItemRevision, set[ScreeningTest]]]:
    """List the drafts that this model has still to test, each with the tests that it lacks."""
    results = results_by(db, recording.id, str(model))
    with_video = model.sees_video and scenes.has_ready_video(recording)
    found = []
    for item, revision in excluded_items.outside(
        db, questions.current(db, [recording.id], [ItemState.DRAFT])
    ):
        # A contrast set is at chance for any blind model, so asking one would tell nothing.
        applies = {
            ScreeningTest.BLIND: revision.contrast_set is None,
            ScreeningTest.VIDEO: with_video and revision.reference is not None,
        }
        tests = {test for test in applies if applies[test] and (revision.id, test) not in results}
        if tests and revision.distractors and item.task == CHOICE_TASK:
            found.append((ItemRevision(item, revision), tests))
    return found


def obstacle(db: Session, recording: Recording, model: ModelName) -> str | None:
    return None if pending(db, recording, model) else why_none(db, recording)


def why_none(db: Session, recording: Recording) -> str:
    return " ".join(applicable("No draft is waiting to be screened by this model.", left_out(db, recording)))


def left_out(db: Session, recording: Recording) -> str:
    """Say how many drafts are not screened because of an excluded stretch."""
    excluded = excluded_items.of_current(db, [recording.id])
    drafts = select(Item.id).where(col(Item.id).in_(excluded), Item.state == ItemState.DRAFT)
    return excluded_items.left_out_message(len(db.exec(drafts).all()) if excluded else 0)


def start(db: Session, recording: Recording, model: ModelName, *, private: bool = False) -> Job:
    if reason := obstacle(db, recording, model):
        raise InputError(reason)
    title = f"Screen the drafts of {recording.name}"
    return jobs.add_for_recording(db, recording, title, ScreenOptions(model=str(model)), private=private)


def planned_requests(db: Session, recording: Recording, model: ModelName) -> list[Request]:
    """List what the job would send if every written draft needed one round of rewriting."""
    prompt_set, requests = PromptSet(fetch(db, Project, recording.project_id).prompts), []
    material = material_of(db, recording)
    for (item, revision), tests in pending(db, recording, model):
        asked = asked_item(item, revision)
        if ScreeningTest.BLIND in tests:
            blind = prompts.blind_request(prompt_set, asked.question, asked.choices, asked.current_point)
            requests += [blind] * (
                len(asked.choices) if revision.current_point else 2 * len(asked.choices) + 1
            )
        if ScreeningTest.VIDEO in tests:
            requests.append(prompts.video_request(prompt_set, material, asked))
    return requests


def rewriting_context(db: Session, recording: Recording, model: ModelName) -> WriterContext:
    """Other items' answers stand in for their remarks. A guesser cannot tell them from the key by voice."""
    live = excluded_items.outside(db, questions.current(db, [recording.id], LIVE_STATES))
    answers = [
        TimedText(revision.reference, revision.answer)
        for item, revision in live
        if item.group == STAGE1 and revision.reference
    ]
    return replace(writer_context.of_recording(db, recording, model), remarks=sorted(answers))


def asked_item(item: Item, revision: Revision) -> AskedItem:
    choices = dict(zip(ascii_uppercase, questions.as_asked(item, revision)[0], strict=False))
    return AskedItem(
        item.group, revision.question, choices, revision.current_point, revision.reference, revision.window
    )


def material_of(db: Session, recording: Recording) -> RecordingMaterial:
    return RecordingMaterial(recording.duration, recording.intro_seconds, views.of(db, recording))


def record(db: Session, results: Sequence[Screening]) -> None:
    """Store results in place of the same models' earlier ones. The caller checks the items again."""
    for each in results:
        db.exec(delete(Screening).filter_by(revision_id=each.revision_id, test=each.test, model=each.model))
    db.add_all(results)


def results_by(db: Session, recording_id: str, model: str) -> set[tuple[str, ScreeningTest]]:
    """Return the revision's id and the test of each of this model's results."""
    query = select(Screening.revision_id, Screening.test).join(Revision).join(Item)
    query = query.where(Item.recording_id == recording_id, Screening.model == model)
    return {(id_, ScreeningTest(test)) for id_, test in db.exec(query)}


def of_revision(db: Session, revision: Revision) -> Sequence[Screening]:
    query = select(Screening).where(Screening.revision_id == revision.id)
    return db.exec(query.order_by(col(Screening.created_at))).all()
