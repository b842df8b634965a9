"""Files chosen in the browser. They are read again to be stored, so a preview leaves nothing behind."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from sqlmodel import Session

from benchside.core.decoding import ENCODINGS, Decoding
from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.db.tables import Account, Recording
from benchside.formats.document_kinds import DocumentKind, is_document
from benchside.imports import bundle_checks
from benchside.imports import service as imports
from benchside.imports.bundles import STANDARD_NAMES, Bundle, recording_name_from, split_interview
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
    decoding: Decoding = field(default_factory=Decoding)


def plan(
    db: Session,
    project_id: str,
    files: Iterable[tuple[str, bytes]],
    name: str,
    encoding: str = "",
    as_suggestions: bool = False,
) -> ImportPlan:
    """Every file is read, so that all their faults are reported at once."""
    if encoding and encoding not in ENCODINGS:
        raise InputError("Choose one of the listed encodings.")
    result = ImportPlan(decoding=Decoding(encoding, remedy="choose its encoding"))
    for file_name, data in files:
        try:
            with result.decoding.applied():
                result.documents.append(_read(data, file_name, result.documents))
        except InputError as error:
            result.refusals.append(str(error))
    if result.documents and not result.refusals:
        try:
            result.bundles = _bundles(result.documents, name)
            for bundle in result.bundles:
                if as_suggestions:
                    bundle.turn_spans_into_suggestions()
                bundle_checks.check_fit(db, project_id, bundle)
                result.warnings += bundle_checks.consequences(db, project_id, bundle)
                result.warnings += bundle_checks.warnings(db, project_id, bundle)
        except InputError as error:
            result.refusals.append(str(error))
    return result


def plan_transcript(db: Session, recording: Recording, file_name: str, data: bytes) -> ImportPlan:
    """The same for one file, which must be a transcript and nothing more."""
    result = plan(db, recording.project_id, [(normalise(file_name), data)], recording.name)
    if any(document.kind != DocumentKind.TRANSCRIPT for document in result.documents):
        raise InputError(f"{file_name} is not a transcript. The Import page takes the other kinds of file.")
    return result


def store(db: Session, actor: Account, project_id: str, checked: ImportPlan) -> dict[str, list[str]]:
    """Return what was new, by recording."""
    if checked.refusals or not checked.bundles:
        raise InputError(checked.refusals[0] if checked.refusals else "Choose one or more files.")
    return {bundle.name: imports.import_bundle(db, actor, project_id, bundle) for bundle in checked.bundles}


def _read(data: bytes, name: str, others: list[Document]) -> Document:
    if data and not is_document(data):
        raise InputError(f"{name} is not a document. Video and sound go to “Upload a recording”.")
    document = read_document(data, name)
    if not document.parts:
        raise InputError(f"{name} is not one of a recording's files. Results go to the Leaderboard.")
    other = next((each for each in others if each.kind == document.kind), None)
    if other and document.kind != DocumentKind.GOAL:
        raise InputError(f"{other.name} and {name} cannot belong to one recording. Import them in turn.")
    return document


def _bundles(documents: list[Document], name: str) -> list[Bundle]:
    bundle = Bundle("")
    for document in documents:
        bundle.add_document(document)
    in_order = sorted(
        (each for each in documents if each.kind != DocumentKind.GOAL),
        key=lambda document: document.kind != DocumentKind.TRANSCRIPT,
    )
    paths = (PurePosixPath(each.name) for each in in_order if each.name not in STANDARD_NAMES)
    file_names = map(recording_name_from, paths)
    if not (name := name.strip() or next(file_names, None) or bundle.experiment_named or ""):
        raise InputError("These files do not say which recording they belong to. Choose one, or type a name.")
    bundle.name = tidy_name(name)
    return split_interview(bundle)
