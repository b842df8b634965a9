import tomllib
from collections.abc import Iterable, Sequence
from importlib.resources import files

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from benchside.core.errors import InputError
from benchside.db.tables import HIGHLIGHT, HUES, PASSAGE, Label

STANDARD_SCHEME: list[tuple[str, str, list[str]]] = [
    ("GOAL", "States what the whole experiment is for", []),
    ("PLAN", "Prepares for, or announces, something later", ["stage1", "stage2"]),
    ("ACTION", "Narrates what they are doing", []),
    ("ASSESSMENT", "Judges the state of things", ["stage1", "stage3"]),
    ("INTENT_REASONING", "Gives the reason for an act", ["stage1"]),
    ("RISK_MANAGEMENT", "Guards against harm or failure", ["stage1"]),
    ("KNOWLEDGE", "Gives background", []),
]
INTERVIEW_SCHEME = [
    Label(name=PASSAGE, position=0, hue=2, definition="What is said about one moment of the experiment"),
    Label(
        name=HIGHLIGHT, position=1, hue=4, definition="The words in a passage that give an intent or a reason"
    ),
]

_SCHEME = select(Label).where(Label.project_id == bindparam("project")).order_by(col(Label.position))


def add_standard_scheme(db: Session, project_id: str) -> None:
    guidelines = tomllib.loads(files(__package__).joinpath("standard_guidelines.toml").read_text("utf-8"))
    for name, definition, stages in STANDARD_SCHEME:
        append(db, project_id, name, definition).sqlmodel_update({"stages": stages, **guidelines[name]})


def append(db: Session, project_id: str, name: str, definition: str) -> Label:
    """A new label goes last, and takes the colour that is used least."""
    labels = scheme(db, project_id)
    hues = [label.hue for label in labels if not label.archived]
    label = Label(
        project_id=project_id,
        position=labels[-1].position + 1 if labels else 1,
        hue=min(range(1, HUES + 1), key=hues.count),
        name=name,
        definition=definition,
    )
    db.add(label)
    return label


def scheme(db: Session, project_id: str) -> Sequence[Label]:
    return db.exec(_SCHEME, params={"project": project_id}).all()


def current_names(db: Session, project_id: str) -> dict[str, str]:
    """Map every name that a label has had to its current name."""
    return current_names_of(scheme(db, project_id))


def current_names_of(labels: Iterable[Label]) -> dict[str, str]:
    return {name: label.name for label in labels for name in (*label.former_names, label.name)}


def renamed(names: Iterable[str], current: dict[str, str]) -> list[str]:
    """Give a span's labels their current names, each once. A name that no label has had stays as it is."""
    return list(dict.fromkeys(current.get(name, name) for name in names))


def with_current_names(names: str | list[str], current: dict[str, str]) -> str | list[str]:
    """Give an item's category, which is one label or several, in the labels' current names."""
    if isinstance(names, str):
        return current.get(names, names)
    return [current.get(name, name) for name in names]


def resolve(db: Session, project_id: str, names: Iterable[str]) -> list[str]:
    """The current names of these labels, in the scheme's order. Archived labels are accepted."""
    labels, names = scheme(db, project_id), list(names)
    known = current_names_of(labels)
    for name in names:
        if name not in known:
            choices = ", ".join(label.name for label in labels if not label.archived)
            raise InputError(f"“{name}” is not one of this project's labels: {choices}.")
    return [label.name for label in labels if label.name in map(known.get, names)]


def refuse_reserved(names: Iterable[str]) -> None:
    for name in names:
        if name in (PASSAGE, HIGHLIGHT):
            raise InputError(f"The label {name} is reserved for interviews. Choose another name.")


def extend_scheme(db: Session, project_id: str, names: Iterable[str]) -> list[str]:
    """Add the labels that the scheme lacks, and return their names."""
    new = sorted(set(names) - set(current_names(db, project_id)))
    refuse_reserved(new)
    for name in new:
        append(db, project_id, name, "From an imported file")
    return new
