"""Which recording is an interview about which."""

from collections.abc import Sequence

from sqlmodel import Session, col, select

from benchside.annotation.spans import layers
from benchside.annotation.spans import service as spans
from benchside.core.errors import InputError
from benchside.db.tables import Account, Recording
from benchside.projects import activity
from benchside.recordings.locks import lock_recording
from benchside.recordings.service import of_project


def about(db: Session, experiment: Recording) -> Sequence[Recording]:
    query = select(Recording).where(Recording.interview_of_id == experiment.id)
    return db.exec(query.order_by(col(Recording.created_at))).all()


def possible_experiments(db: Session, recording: Recording) -> list[Recording]:
    others = of_project(db, recording.project_id)
    return [each for each in others if each.id != recording.id and each.interview_of_id is None]


def why_kind_is_fixed(db: Session, recording: Recording) -> str | None:
    """Why it must stay an interview, or stay an experiment."""
    if interviews := about(db, recording):
        interview = interviews[0]
        return f"{recording.name} cannot be an interview, since {interview.name} is an interview about it."
    if not spans.agreed(db, recording.id) and not layers.exist(db, recording.id):
        return None
    if recording.interview_of_id:
        return f"{recording.name} has passages, so it stays an interview."
    return f"{recording.name} has labelled spans, so it cannot become an interview."


def set_experiment(db: Session, actor: Account, recording: Recording, experiment_id: str | None) -> None:
    link(db, recording, experiment_id)
    activity.log_on_recording(db, actor, recording, "set what it is an interview about")


def link(db: Session, recording: Recording, experiment_id: str | None) -> None:
    lock_recording(db, recording)
    changes_kind = bool(experiment_id) != bool(recording.interview_of_id)
    if changes_kind and (reason := why_kind_is_fixed(db, recording)):
        raise InputError(reason)
    if experiment_id and experiment_id not in (each.id for each in possible_experiments(db, recording)):
        raise InputError("An interview is about another recording of its project that is not an interview.")
    recording.interview_of_id = experiment_id
