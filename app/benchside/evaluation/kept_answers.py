"""A run that completes a row of the leaderboard keeps the row's answers, and asks only what is missing."""

from collections.abc import Collection

from sqlmodel import Session, col, select

from benchside.core.model_names import ModelName
from benchside.db import fetch
from benchside.db.tables import Judgement, ModelResponse, Run
from benchside.formats.conditions import Condition
from benchside.prompts.request import Request
from benchside.tasks.registry import TASKS

Asked = tuple[str, int]  # a revision's id, and a rotation of its options

_ROW_FIELDS = {
    *("project_id", "task", "provider", "repeat", "model", "setting", "temperature", "variant"),
    *("prompt_version", "circular", "judge"),
}
_ANSWER_FIELDS = set(ModelResponse.model_fields) - {"id", "run_id"}


def earlier(db: Session, run: Run, asked: Collection[Asked], model: ModelName) -> dict[Asked, str]:
    """Find the ids of the row's latest answers. If none is missing, the run is meant to ask afresh."""
    same_row = (getattr(Run, name) == value for name, value in run.model_dump(include=_ROW_FIELDS).items())
    candidates = db.exec(select(Run).where(*same_row, Run.created_at < run.created_at)).all()
    run_ids = [each.id for each in candidates if _asked_alike(each, model)]
    query = select(ModelResponse.revision_id, ModelResponse.rotation, ModelResponse.id).join(Run)
    query = query.where(col(Run.id).in_(run_ids), col(ModelResponse.reply).is_not(None))
    rows = db.exec(query.order_by(col(Run.created_at)))
    answered = {(revision_id, rotation): id_ for revision_id, rotation, id_ in rows}
    found = {each: answered[each] for each in asked if each in answered}
    return found if len(found) < len(asked) else {}


def _asked_alike(run: Run, model: ModelName) -> bool:
    """A profile may have been changed since the run."""
    thinking, max_images = (model.profile.thinking, model.profile.max_images) if model.profile else ("", None)
    sends_video = model.profile and model.profile.video and not Condition.parse(run.setting).no_video
    same_frames = run.used.frames in ((0,) if sends_video else (None, max_images))
    return same_frames and {each.thinking for each in run.used.applied} == {thinking}


def of_stored_run(db: Session, run: Run, model: ModelName) -> dict[Asked, str]:
    asked = select(ModelResponse.revision_id, ModelResponse.rotation).where(ModelResponse.run_id == run.id)
    return earlier(db, run, [(revision_id, rotation) for revision_id, rotation in db.exec(asked)], model)


def answering(db: Session, response_id: str | None, request: Request) -> ModelResponse | None:
    """Load an earlier answer, unless it was given to another prompt, stretch of video or view."""
    old = db.get(ModelResponse, response_id) if response_id else None
    video = request.video
    asked = (request.text, *((video.start, video.end, video.media.key) if video else (None, None, "")))
    return old if old and (old.prompt, old.video_start, old.video_end, old.view_key) == asked else None


def copy(db: Session, old: ModelResponse, response_id: str) -> None:
    """The judge's verdict and any person's ruling come with the answer. A letter is read afresh."""
    verdict = db.exec(select(Judgement).where(Judgement.response_id == old.id)).first()
    response, task = fetch(db, ModelResponse, response_id), TASKS[fetch(db, Run, old.run_id).task]
    response.sqlmodel_update({name: getattr(old, name) for name in _ANSWER_FIELDS})
    if task.parser_version:
        response.letter, response.outcome = task.mark(old.reply or "", old.choices, old.correct_letter)
    if verdict:
        db.add(Judgement(**verdict.model_dump(exclude={"id", "response_id"}), response_id=response_id))
