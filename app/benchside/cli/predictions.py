"""Importing {id: answer} files and harnesses' logs. What the page would ask, a flag says."""

from collections.abc import Sequence
from pathlib import Path

from sqlmodel import Session, select

from benchside.cli.output import warn
from benchside.core.errors import InputError
from benchside.core.grouping import grouped
from benchside.db import transaction
from benchside.db.tables import Project
from benchside.formats.files import read_file
from benchside.formats.harness_logs import HEAD_BYTES, LOG_GLOBS, holds_predictions, read_predictions
from benchside.formats.predictions import Predictions
from benchside.imports import predictions, published_ids
from benchside.imports.folders import FOLDER_CONTENTS, matching
from benchside.imports.predictions import CheckedFile, PredictionsFile
from benchside.imports.results import ImportReport
from benchside.projects import service as projects
from benchside.projects.bins import IS_IN_USE


def split_predictions(paths: Sequence[Path]) -> tuple[list[Path], list[tuple[Path, Predictions]]]:
    """Separate the files of predictions, and the folders of logs, from the other paths."""
    others, found = [], []
    for path in paths:
        files = [
            each for each in _candidates(path) if holds_predictions(read_file(each, HEAD_BYTES), each.name)
        ]
        for each in files:
            with each.open("rb") as file:
                found.append((each, read_predictions(file, str(each))))
        if not files:
            others.append(path)
    return others, found


def import_predictions(files: Sequence[PredictionsFile], project: str | None) -> dict[str, ImportReport]:
    """Return what was new, by project. Without `project`, each file goes to the one that knows its ids."""
    with transaction() as db:
        candidates = {each.name: published_ids.id_lists(db, each.id) for each in _projects(db, project)}
        checked = {
            name: [_settled(predictions.check_file(each, candidates[name])) for each in its_files]
            for name, its_files in grouped(files, lambda file: _project_of(file, candidates)).items()
        }
        reports = {
            name: predictions.store(db, None, projects.get_or_create(db, name).id, its_files)
            for name, its_files in checked.items()
        }
    warn(*(warning for each in reports.values() for warning in each.warnings))
    return reports


def _candidates(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.is_file() else []  # A pipe can be read only once.
    if any(matching(path, *FOLDER_CONTENTS, *(f"*/{each}" for each in FOLDER_CONTENTS))):
        return []
    return list(matching(path, *LOG_GLOBS, *(f"*/{each}" for each in LOG_GLOBS)))


def _projects(db: Session, name: str | None) -> Sequence[Project]:
    named = name and projects.named(db, name)
    if name and not named:
        raise InputError(f"There is no project called “{name}”. Leave out --project, and it is found.")
    if not (found := [named] if named else db.exec(select(Project).where(IS_IN_USE)).all()):
        raise InputError(
            "This home has no items to mark these answers by. Import them where they were released."
        )
    return found


def _project_of(file: PredictionsFile, candidates: dict[str, list[published_ids.IdList]]) -> str:
    """A project that can mark the answers comes before one in which they are hidden."""

    def fit(name: str) -> tuple[int, int]:
        markable = [each for each in candidates[name] if each.task.has_answers]
        known = published_ids.count_known(candidates[name], file.predictions)
        return known, published_ids.count_known(markable, file.predictions)

    by_fit = grouped(sorted(candidates), fit)
    best = by_fit[most := max(by_fit)]
    if projects.FIRST_PROJECT in best:
        return projects.FIRST_PROJECT
    if len(best) > 1 and most[1]:
        raise InputError(f"{file.path} could belong to {' or '.join(best)}. Name one with --project.")
    return best[0]


def _settled(checked: CheckedFile) -> CheckedFile:
    if len(checked.fits) > 1:
        flags = " or ".join(f"--release {each.name}" for each in checked.fits)
        titles = " and ".join(each.title for each in checked.fits)
        raise InputError(f"{checked.file.path} fits {titles}, whose wordings differ. Choose with {flags}.")
    if checked.gaps:
        raise InputError(f"{checked.gaps} Nothing was imported. Pass --partial to import it as incomplete.")
    if not checked.file.likely_model:
        raise InputError(f"{checked.file.path} does not name its model. Give it with --model.")
    return checked
