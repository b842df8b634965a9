"""Files chosen in the browser. They are read again to be stored, so a preview leaves nothing behind."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from sqlmodel import Session

from benchside.core.errors import InputError
from benchside.db.tables import Account
from benchside.formats.document_kinds import DocumentKind, is_document
from benchside.imports import bundle_checks
from benchside.imports import service as imports
from benchside.imports.bundles import NAMELESS, Bundle, named_after, split_interview
from benchside.imports.documents import Document, read_document
from benchside.recordings.service import tidy_name

MAX_FILES = 20


@dataclass
class ImportPlan:
    """Nothing is stored while there is a refusal."""

    documents: list[Document] = field(default_factory=list)
    bundles: list[Bundle] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)


def plan(db: Session, project_id: str, files: Iterable[tuple[str, bytes]], name: str) -> ImportPlan:
    """Every file is read, so that all their faults are told at once."""
    made = ImportPlan()
    for file_name, data in files:
        try:
            made.documents.append(_read(data, file_name, made.documents))
        except InputError as error:
            made.refusals.append(str(error))
    if made.documents and not made.refusals:
        try:
            made.bundles = _bundles(made.documents, name)
            for bundle in made.bundles:
                bundle_checks.check_fit(db, project_id, bundle)
                made.warnings += bundle_checks.consequences(db, project_id, bundle)
                made.warnings += bundle_checks.warnings(db, project_id, bundle)
        except InputError as error:
            made.refusals.append(str(error))
    return made


def store(db: Session, actor: Account, project_id: str, made: ImportPlan) -> dict[str, list[str]]:
    """What was new, by recording."""
    if made.refusals or not made.bundles:
        raise InputError(made.refusals[0] if made.refusals else "Choose one or more files.")
    return {bundle.name: imports.import_bundle(db, actor, project_id, bundle) for bundle in made.bundles}


def _read(data: bytes, name: str, others: list[Document]) -> Document:
    if data and not is_document(data):
        raise InputError(f"{name} is not a document. Video and sound go to “Upload a recording”.")
    document = read_document(data, name)
    if not document.parts:
        raise InputError(f"{name} is not one of a recording's files. Results go to the Leaderboard.")
    if other := next((each for each in others if each.kind == document.kind), None):
        raise InputError(f"{other.name} and {name} cannot belong to one recording. Import them in turn.")
    return document


def _bundles(documents: list[Document], name: str) -> list[Bundle]:
    bundle = Bundle("")
    for document in documents:
        bundle.take(document)
    in_order = sorted(documents, key=lambda document: document.kind != DocumentKind.TRANSCRIPT)
    own_names = (named_after(PurePosixPath(each.name)) for each in in_order if each.name not in NAMELESS)
    if not (name := name.strip() or next(own_names, None) or bundle.experiment_named or ""):
        raise InputError("These files do not say which recording they belong to. Choose one, or type a name.")
    bundle.name = tidy_name(name)
    return split_interview(bundle)
