"""What the models that have answered a release's items were shown of the video."""

from collections.abc import Collection

from sqlmodel import Session, col, select

from benchside.core.model_names import public_id
from benchside.db.tables import IS_CURRENT, Item, ItemState, ModelResponse, Revision, Run
from benchside.formats.conditions import Condition


def samplings(db: Session, project_id: str, recording_ids: Collection[str]) -> list[tuple[str, str, str]]:
    """List the model, condition and sampling of the runs with video over these recordings' accepted items."""
    answers = select(ModelResponse.id).join(Revision).join(Item, IS_CURRENT)
    answers = answers.where(ModelResponse.run_id == Run.id, col(ModelResponse.reply).is_not(None))
    answers = answers.where(col(Item.recording_id).in_(recording_ids), Item.state == ItemState.ACCEPTED)
    runs = db.exec(select(Run).where(Run.project_id == project_id, answers.exists()))
    rows = {
        (
            public_id(run.model),
            condition.title,
            (run.variant_used or "even") if run.provider else "unknown (imported)",
        )
        for run in runs
        if not (condition := Condition.parse(run.setting)).no_video
    }
    return sorted(rows)
