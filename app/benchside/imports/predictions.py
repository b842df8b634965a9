"""Answers to published rows, as runs. Benchside marks them, so their sender needs no answer key."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import PurePath
from string import ascii_uppercase
from typing import Any

from sqlmodel import Session, col, select

from benchside.analysis.answers import PARSER_VERSION, read_answer
from benchside.analysis.scoring import Outcome, outcome_of_choice
from benchside.core.errors import InputError
from benchside.core.grouping import grouped
from benchside.core.model_names import bare_id, checked_model_name
from benchside.core.text import normalise
from benchside.core.wording import applicable, counted
from benchside.db import lock_row
from benchside.db.tables import Account, ModelResponse, Project, ResultsFile, Run, new_id
from benchside.evaluation.answers import details_of
from benchside.evaluation.leaderboard.pools import RowKey
from benchside.formats.conditions import BLIND, VIDEO_ONLY, Condition
from benchside.formats.predictions import Prediction, Predictions
from benchside.imports import published_ids, results
from benchside.imports.published_ids import IdList
from benchside.imports.results import ImportReport
from benchside.projects import activity
from benchside.prompts.request import Applied
from benchside.publishing.portable.marking import letter_of_text
from benchside.questions.service import as_asked

CONDITIONS = {"video": VIDEO_ONLY, "blind": BLIND}

Responses = list[dict[str, Any]]


@dataclass(frozen=True)
class PredictionsFile:
    """A file, with what its sender said of it."""

    path: str
    predictions: Predictions
    model: str = ""
    condition: Condition | None = None
    release: str = ""  # the name of an `IdList`
    partial: bool = False

    @property
    def known_model(self) -> str:
        return self.model.strip() or self.predictions.model

    @property
    def known_condition(self) -> Condition | None:
        saw_video = self.predictions.saw_video
        return self.condition if saw_video is None else VIDEO_ONLY if saw_video else BLIND

    @property
    def likely_model(self) -> str:
        """lmms-eval names a log after its task, and the log's folder after the model."""
        path = PurePath(self.path)
        folder = "" if path.parent.name == ".." else path.parent.name.replace("__", "/")
        return self.known_model or (path.stem if self.predictions.is_plain else folder)

    @property
    def likely_condition(self) -> Condition:
        return self.known_condition or (BLIND if "blind" in PurePath(self.path).name.lower() else VIDEO_ONLY)


@dataclass(frozen=True)
class CheckedFile:
    """A file whose ids are all known, and none repeated."""

    file: PredictionsFile
    fits: list[IdList]
    missing: list[str]

    @property
    def gaps(self) -> str:
        """Says what is missing, unless nothing is or the sender knows."""
        if self.file.partial or not self.missing:
            return ""
        cause = "" if self.file.predictions.is_finished else "is of a run that did not finish, and "
        missing = published_ids.listed(self.missing, "missing")
        return f"{self.file.path} {cause}has {missing} of {self.fits[0].title}."

    @property
    def needs_choices(self) -> bool:
        return bool(
            self.gaps or len(self.fits) > 1 or not (self.file.known_model and self.file.known_condition)
        )


def check(db: Session, project_id: str, files: Sequence[PredictionsFile]) -> list[CheckedFile]:
    lists = published_ids.id_lists(db, project_id) if files else []
    return [check_file(file, lists) for file in files]


def check_file(file: PredictionsFile, lists: Sequence[IdList]) -> CheckedFile:
    wanted = [each for each in lists if file.release in ("", each.name)]
    if not wanted:
        raise InputError(f"There is no release called “{file.release}” for {file.path}. Choose another.")
    fits = published_ids.best_fits(wanted, file.predictions, file.path)
    if not fits[0].task.has_answers:
        raise InputError(
            f"{file.path} cannot be marked here, where the answers are hidden. Send it to their owners."
        )
    if file.condition not in (None, file.known_condition):
        shown = "was shown video" if file.predictions.saw_video else "was shown no video"
        raise InputError(f"{file.path} records that the model {shown}, so it is of no other condition.")
    if all(each.reply is None for each in file.predictions.answers):
        first = normalise(file.predictions.answers[0].error or "")[:200]
        raise InputError(f"{file.path} has no reply, since every call failed. The first error is “{first}”")
    return CheckedFile(file, fits, fits[0].missing(file.predictions))


def store(db: Session, actor: Account | None, project_id: str, files: Sequence[CheckedFile]) -> ImportReport:
    """Each epoch becomes a run. All are marked before the project is locked."""
    made = [(each, _runs(project_id, each)) for each in files]
    _refuse_overlaps(made)
    if files:
        lock_row(db, Project, project_id)  # so that a file which is sent twice at once is stored once
    report = ImportReport()
    for checked, runs in made:
        added, replaced = [], 0
        for run, responses in runs:
            earlier = _earlier_replies(db, run)
            given = {each["revision_id"]: each["reply"] for each in responses}
            same = next((id_ for id_, replies in earlier.items() if given.items() <= replies.items()), None)
            report.run_ids.append(same or run.id)
            if not same:
                replaced += len(given.keys() & {id_ for replies in earlier.values() for id_ in replies})
                source = ResultsFile(run_id=run.id, name=PurePath(checked.file.path).name)
                results.insert_run(db, run, responses, source)
                added += responses
        if replaced and not (checked.file.known_model and checked.file.known_condition):
            raise InputError(
                f"{checked.file.path} would go into a row of {runs[0][0].model} that has other answers. "
                "Name this file's model, and give its condition: with video, or blind."
            )
        if added:
            report.added.append(_summary(checked, [run for run, _ in runs], len(added)))
            report.warnings += _warnings(checked, added, replaced)
    if report.added:
        activity.log(db, actor, project_id, "imported results")
    return report


def _runs(project_id: str, checked: CheckedFile) -> list[tuple[Run, Responses]]:
    assert not checked.gaps, "The sender is asked about gaps, and about several fits, first"
    file, [ids] = checked.file, checked.fits
    predictions, runs = file.predictions, []
    try:
        model = checked_model_name(bare_id(normalise(file.likely_model)))
    except InputError as error:
        raise InputError(f"{file.path}: {error}") from error
    for epoch, answers in sorted(grouped(predictions.answers, lambda each: each.epoch).items()):
        run = Run(
            project_id=project_id,
            release_id=ids.release_id,
            task=ids.task.name,
            provider="",
            model=model,
            setting=str(file.likely_condition),
            temperature=predictions.temperature or 0,
            repeat=epoch if predictions.epochs > 1 else 0,
            parser_version=PARSER_VERSION,
            applied=[asdict(Applied(None))] if predictions.temperature is None else [],
        )
        runs.append((run, [_response(run, ids, file, each) for each in answers]))
    return runs


def _response(run: Run, ids: IdList, file: PredictionsFile, answer: Prediction) -> dict[str, Any]:
    item, revision = ids.items[answer.id]
    options, key = as_asked(item, revision)
    if answer.options and list(map(normalise, answer.options)) != list(map(normalise, options)):
        raise InputError(
            f"{file.path}: “{answer.id}” was not asked with the options of {ids.title} in their published "
            "order, so its letters mean something else. Run it again without shuffling or rewording them."
        )
    choices = dict(zip(ascii_uppercase, options, strict=False))
    if file.predictions.is_plain:
        answer = replace(answer, reply=letter_of_text(answer.reply, choices) or answer.reply)
    letter, correct = read_answer(answer.reply, choices), ascii_uppercase[key]
    return {
        "id": new_id(),
        "run_id": run.id,
        "revision_id": revision.id,
        "choices": choices,
        "correct_letter": correct,
        "outcome": Outcome.FAILED if answer.reply is None else outcome_of_choice(letter, correct),
        "letter": letter,
        "input_tokens": answer.input_tokens,
        "output_tokens": answer.output_tokens,
        "error": answer.error,
        "reply": answer.reply,
    }


def _refuse_overlaps(made: Sequence[tuple[CheckedFile, list[tuple[Run, Responses]]]]) -> None:
    """One of two such files would silently take the other's place."""
    first: dict[tuple[RowKey, int, str], tuple[str, str | None]] = {}
    for checked, runs in made:
        for run, responses in runs:
            row = RowKey.of(run)
            for each in responses:
                given = checked.file.path, each["reply"]
                path, reply = first.setdefault((row, run.repeat, each["revision_id"]), given)
                if reply != each["reply"]:
                    raise InputError(
                        f"{path} and {checked.file.path} both answer the same items as {run.model}, in one "
                        "condition. Import them one at a time, under different names to keep both."
                    )


def _earlier_replies(db: Session, run: Run) -> dict[str, dict[str, str | None]]:
    """The replies by revision, of each run that was imported into the same row and repeat."""
    query = select(Run).where(Run.project_id == run.project_id, Run.task == run.task, Run.provider == "")
    alike = db.exec(query.where(Run.model == run.model, Run.repeat == run.repeat)).all()
    replies = select(ModelResponse.revision_id, col(ModelResponse.reply))
    return {
        each.id: dict(db.exec(replies.where(ModelResponse.run_id == each.id)).all())
        for each in alike
        if RowKey.of(each) == RowKey.of(run)
    }


def _summary(checked: CheckedFile, runs: Sequence[Run], answers: int) -> str:
    details = [checked.file.likely_condition.title.lower(), *details_of(runs[0])]
    details = [each for each in details if not each.startswith("repeat ")]
    details += applicable(len(runs) > 1 and counted(len(runs), "repeat"))
    return (
        f"{counted(answers, 'answer')} by {runs[0].model} ({', '.join(details)}) to {checked.fits[0].title}"
    )


def _warnings(checked: CheckedFile, added: Responses, replaced: int) -> list[str]:
    path, predictions, ids = checked.file.path, checked.file.predictions, checked.fits[0]
    covered = len(ids.recordings_of({each.id for each in predictions.answers}))
    total = len(ids.recordings_of(ids.items))
    failed = sum(each["outcome"] == Outcome.FAILED for each in added)
    unparsed = sum(each["outcome"] == Outcome.UNPARSED for each in added)
    unranked = "Its row is marked as incomplete, and has no rank, until the rest is imported."
    return applicable(
        not checked.file.known_model
        and f"{path} does not name its model, so it is listed as “{checked.file.likely_model}”.",
        not checked.file.known_condition
        and f"{path} does not say whether video was shown. Going by its name, its condition is "
        f"“{checked.file.likely_condition.title}”.",
        checked.missing and f"{path} has {published_ids.listed(checked.missing, 'missing')}. {unranked}",
        not checked.missing and covered < total and f"{path} covers {covered} of {total} recordings.",
        not predictions.is_finished and f"{path} is of a run that did not finish.",
        failed and f"{path} has {counted(failed, 'failed call')}, counted as not correct.",
        unparsed and f"{path} has {counted(unparsed, 'answer')} naming no option, counted as not correct.",
        replaced
        and f"That row had {counted(replaced, 'answer')} to the same items. For each recording, the fuller "
        "file counts, or else the later. To keep both, import them under different names.",
    )
