from sqlmodel import Session

from benchside.evaluation.models import Run


def refresh(db: Session, run: Run) -> None:
    """After a run's responses have changed."""
