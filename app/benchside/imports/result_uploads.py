"""The files that are sent from the leaderboard, whichever kind of results they hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from io import SEEK_END
from pathlib import PurePath
from typing import IO

from sqlmodel import Session

from benchside.core.errors import InputError
from benchside.db.tables import Account
from benchside.formats.harness_logs import HEAD_BYTES, holds_predictions, read_predictions
from benchside.formats.jsonfile import MAX_BYTES
from benchside.formats.results_name import RESULTS_GLOB
from benchside.imports import benchmark_results, predictions
from benchside.imports.predictions import CheckedFile, PredictionsFile
from benchside.imports.results import ImportReport
from benchside.tasks import detection


@dataclass(frozen=True)
class Choices:
    """What the sender was asked. The first three hold a value for each file of predictions, in order."""

    model: Sequence[str] = ()
    condition: Sequence[str] = ()
    release: Sequence[str] = ()
    partial: Sequence[str] = ()  # the indexes of the files that are known to have gaps

    def applied_to(self, file: PredictionsFile, index: int) -> PredictionsFile:
        model, condition, release = (
            each[index] if index < len(each) else "" for each in (self.model, self.condition, self.release)
        )
        chosen = predictions.CONDITIONS.get(condition)
        return replace(
            file, model=model, condition=chosen, release=release, partial=str(index) in self.partial
        )


@dataclass
class Uploads:
    predictions: list[CheckedFile] = field(default_factory=list)
    others: list[tuple[str, bytes]] = field(default_factory=list)

    @property
    def need_choices(self) -> bool:
        return any(each.needs_choices for each in self.predictions)


def read(db: Session, project_id: str, files: Sequence[tuple[str, IO[bytes]]], choices: Choices) -> Uploads:
    given: list[PredictionsFile] = []
    others, size = [], 0
    for name, file in files:
        if _is_of_predictions(file.read(HEAD_BYTES), name):
            given.append(choices.applied_to(PredictionsFile(name, read_predictions(file, name)), len(given)))
            continue
        if (size := size + file.seek(0, SEEK_END)) > MAX_BYTES:
            raise InputError(f"With {name}, these are over the limit of {MAX_BYTES >> 20} MB. Send fewer.")
        file.seek(0)
        others.append((name, file.read()))
    return Uploads(predictions.check(db, project_id, given), others)


def store(db: Session, actor: Account, project_id: str, uploads: Uploads) -> ImportReport:
    first = predictions.store(db, actor, project_id, uploads.predictions)
    second = benchmark_results.store_uploads(db, actor, project_id, uploads.others)
    return ImportReport(first.added + second.added, first.warnings + second.warnings)


def _is_of_predictions(head: bytes, name: str) -> bool:
    """A file of no other kind is taken for one too, so that its refusal says what is wrong with its ids."""
    is_own_format = PurePath(name).match(RESULTS_GLOB) or b'"results"' in head.replace(b"\0", b"")
    return holds_predictions(head, name) or not (is_own_format or detection.detect_benchmark(head))
