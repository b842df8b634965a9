from collections.abc import Iterable, Sequence

from sqlmodel import Session, col, select

from benchside.errors import InputError
from benchside.projects.models import Label

STANDARD_SCHEME: list[tuple[str, str, list[str]]] = [
    ("GOAL", "States what the whole experiment is for", []),
    ("PLAN", "Prepares for, or announces, something later", ["stage1", "stage2"]),
    ("ACTION", "Narrates what they are doing", []),
    ("ASSESSMENT", "Judges the state of things", ["stage1", "stage3"]),
    ("INTENT_REASONING", "Gives the reason for an act", ["stage1"]),
    ("RISK_MANAGEMENT", "Guards against harm or failure", ["stage1"]),
    ("KNOWLEDGE", "Gives background", []),
]


def add_standard_scheme(db: Session, project_id: str) -> None:
    for position, (name, definition, stages) in enumerate(STANDARD_SCHEME, 1):
        db.add(
            Label(project_id=project_id, position=position, name=name, definition=definition, stages=stages)
        )


def scheme(db: Session, project_id: str) -> Sequence[Label]:
    return db.exec(select(Label).where(Label.project_id == project_id).order_by(col(Label.position))).all()


def resolve(db: Session, project_id: str, names: Iterable[str]) -> list[str]:
    """The present names of these labels, in the scheme's order. Archived ones count."""
    labels = scheme(db, project_id)
    known = {name: label.name for label in labels for name in label.former_names}
    known |= {label.name: label.name for label in labels}
    for name in (names := list(names)):
        if name not in known:
            offered = ", ".join(label.name for label in labels if not label.archived)
            raise InputError(f"“{name}” is not one of this project's labels: {offered}.")
    return [label.name for label in labels if label.name in map(known.get, names)]


def names_for_stage(db: Session, project_id: str, stage: str) -> list[str]:
    return [label.name for label in scheme(db, project_id) if stage in label.stages]


def extend_scheme(db: Session, project_id: str, names: Iterable[str]) -> list[str]:
    """Add the labels that the scheme lacks, and return their names."""
    known = [label.name for label in scheme(db, project_id)]
    new = sorted(set(names) - set(known))
    for position, name in enumerate(new, len(known) + 1):
        db.add(Label(project_id=project_id, position=position, name=name, definition="From an imported file"))
    return new
