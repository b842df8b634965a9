"""A benchmark's result files that were made elsewhere, as runs."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sqlmodel import Session, col, select
from sqlmodel import insert as insert_into

from benchside.analysis.scoring import outcome_of
from benchside.core.errors import InputError
from benchside.core.model_names import checked_model_name
from benchside.core.wording import counted, short_list
from benchside.db import insert
from benchside.db.tables import Account, Judgement, ModelResponse, Run, new_id
from benchside.evaluation import answers as stored
from benchside.evaluation.leaderboard import packed_responses
from benchside.formats.benchmark_questions import BenchmarkAnswer
from benchside.imports import results
from benchside.imports.results import ImportReport
from benchside.projects import activity
from benchside.recordings import service as recordings
from benchside.recordings.service import tidy_name
from benchside.tasks import detection
from benchside.tasks.base import Benchmark

UNNAMED_JUDGE = "an unnamed model"


class BenchmarkResultsFile(NamedTuple):
    task: Benchmark
    path: Path
    data: bytes


class ModelAnswers(NamedTuple):
    """One model's answers by revision, from one file or from one for each group."""

    task: Benchmark
    model: str
    answers: dict[str, BenchmarkAnswer]


def store_uploads(
    db: Session, actor: Account, project_id: str, uploads: Sequence[tuple[str, bytes]]
) -> ImportReport:
    """Store uploaded result files, whichever task they are of."""
    own_files, benchmark_files = [], []
    for name, data in uploads:
        task, holds_questions = detection.detect_benchmark(data) or (None, False)
        if task and holds_questions:
            raise InputError(
                f"{name} holds questions of {task.title}, not results. "
                "Import it in a terminal, with `benchside import`."
            )
        if task:
            benchmark_files.append(BenchmarkResultsFile(task, Path(name), data))
        else:
            own_files.append(results.read_results_file(data, name))
    first = results.store(db, actor, project_id, own_files)
    second = store(db, actor, project_id, benchmark_files)
    return ImportReport(first.added + second.added, first.warnings + second.warnings)


def store(
    db: Session,
    actor: Account | None,
    project_id: str,
    files: Sequence[BenchmarkResultsFile],
    model: str | None = None,
) -> ImportReport:
    report = ImportReport()
    for given in read(db, project_id, files, model, report.warnings):
        if not find_run(db, project_id, given):
            run = add_run(db, project_id, given)
            waiting = (
                ", not yet judged (run `benchside judge`)" if given.task.judged and not run.judge else ""
            )
            report.added.append(f"{counted(len(given.answers), 'answer')} by {given.model}{waiting}")
    if report.added:
        activity.log(db, actor, project_id, "imported results")
    return report


def read(
    db: Session,
    project_id: str,
    files: Sequence[BenchmarkResultsFile],
    model: str | None,
    warnings: list[str],
) -> list[ModelAnswers]:
    """Judged answers come first. Rows that match no question are named in `warnings`, and left out."""
    ids = [each.id for each in recordings.of_project(db, project_id)]
    by_model: dict[tuple[bool, Benchmark, str], dict[str, BenchmarkAnswer]] = defaultdict(dict)
    # Only open answers come with the exact wording that they were given to.
    tasks = {each.task for each in files}
    known = {task: stored.questions_of(db, task, ids, first=not task.judged) for task in tasks}
    for task, path, data in files:
        if not known[task]:
            raise InputError(
                f"{path} holds answers to {task.title}, which is not here. Import its questions first."
            )
        revisions = {(each.group, each.id): id_ for id_, each in known[task].items()}
        rows = task.read_answers(data, path, list(known[task].values()))
        matched = {
            revisions[each.question.group, each.question.id]: each for each in rows if each.question.id
        }
        if not matched:
            raise InputError(
                f"{path}: no row shows a question that is here. Import those that it was run on."
            )
        if skipped := [f"row {number}" for number, each in enumerate(rows, 1) if not each.question.id]:
            how_many = counted(len(skipped), "row")
            warnings.append(f"{path}: left out {how_many} that match no question: {short_list(skipped)}.")
        name = checked_model_name(model or task.model_from_path(path))
        judged = any(each.verdict for each in rows)
        answers = by_model[judged, task, name]
        if answers.keys() & matched.keys():
            raise InputError(
                f"{path} and another file both hold answers by {name}. Import them one at a time. "
                "If their models differ, name each in a terminal, with `benchside import --model`."
            )
        answers |= matched
    return [
        ModelAnswers(task, name, by_model[judged, task, name])
        for judged, task, name in sorted(by_model, key=lambda key: not key[0])
    ]


def find_run(
    db: Session, project_id: str, given: ModelAnswers, judges: Collection[str] | None = None
) -> Run | None:
    """Find a run that has these answers already: an earlier import, or the run that wrote the files."""
    query = select(Run).where(Run.project_id == project_id, Run.task == given.task.name)
    questions = {id_: each.question for id_, each in given.answers.items()}
    for run in db.exec(query.order_by(col(Run.created_at).desc())).all():
        same_model = given.model == run.model or (
            run.provider and given.model.startswith(tidy_name(run.model))
        )
        if same_model and (judges is None or run.judge in judges):
            known = stored.of_run(db, run, questions)
            if all(_is_stored(given.task, new, known.get(id_)) for id_, new in given.answers.items()):
                return run
    return None


def _is_stored(task: Benchmark, new: BenchmarkAnswer, old: BenchmarkAnswer | None) -> bool:
    """A row without a reply brings nothing that could be missing."""
    if not task.judged:
        return new.reply is None or (old is not None and old.choice == new.choice)
    if not new.reply:
        return True
    if old is None or old.reply != new.reply:
        return False
    return new.verdict is None or (old.verdict is not None and old.verdict.reason == new.verdict.reason)


def add_run(db: Session, project_id: str, given: ModelAnswers) -> Run:
    task, judged = given.task, any(each.verdict for each in given.answers.values())
    run = Run(
        project_id=project_id,
        task=task.name,
        provider="",
        model=given.model,
        setting=str(task.default_condition),
        judge=UNNAMED_JUDGE if judged else "",
    )
    insert(db, run)
    responses = [_response(run, task, *each) for each in given.answers.items()]
    db.exec(insert_into(ModelResponse).execution_options(render_nulls=True), params=responses)
    db.add_all(
        Judgement(
            response_id=response["id"], verdict=verdict.word, score=verdict.score, reason=verdict.reason
        )
        for response, answer in zip(responses, given.answers.values(), strict=True)
        if (verdict := answer.verdict)
    )
    packed_responses.refresh(db, run)
    return run


def _response(run: Run, task: Benchmark, revision_id: str, answer: BenchmarkAnswer) -> dict[str, Any]:
    choices, correct = task.labelled_options(answer.question.options, answer.question.key)
    return {
        "id": new_id(),
        "run_id": run.id,
        "revision_id": revision_id,
        "choices": choices,
        "correct_letter": correct,
        "outcome": None if task.awaits_judge(answer) else outcome_of(answer),
        "letter": None if answer.choice is None else task.labels(answer.choice + 1)[-1],
        "error": answer.error,
        "reply": answer.reply,
    }
