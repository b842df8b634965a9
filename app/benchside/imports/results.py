"""Result files that were made elsewhere, as runs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import PurePath
from typing import Any

from pydantic import TypeAdapter, ValidationError
from sqlmodel import Session, col, select
from sqlmodel import insert as insert_into

from benchside.analysis.answers import PARSER_VERSION
from benchside.analysis.scoring import Outcome, read_row
from benchside.core.errors import InputError
from benchside.core.model_names import bare_id, checked_model_name
from benchside.core.text import normalise
from benchside.core.wording import counted, short_list
from benchside.db import insert, lock_row
from benchside.db.tables import Account, ModelResponse, Project, ResultsFile, Run, new_id
from benchside.evaluation.answers import details_of
from benchside.evaluation.leaderboard import packed_responses
from benchside.formats.eval_results import APPLIED, EvalResults, ResultRow, read_results, unknown_keys
from benchside.formats.results_name import ResultsName, slug
from benchside.imports.result_matches import match
from benchside.projects import activity
from benchside.prompts.request import Applied

_MAX_TOKENS = 2**31 - 1
# These are the names that Benchside, Gemini and OpenAI use. Gemini counts thinking apart from the reply.
_INPUT_KEYS = ("input_tokens", "prompt_token_count", "prompt_tokens")
_OUTPUT_KEYS = ("output_tokens", "candidates_token_count", "completion_tokens")
_THINKING_KEYS = ("thoughts_token_count",)


@dataclass(frozen=True)
class ParsedResults:
    path: str
    name: ResultsName
    results: EvalResults
    recording: str | None = None  # set if its folder, or the user, names the recording
    optional: bool = False  # it was found in a folder, whose import goes on even if it matches nothing


@dataclass
class ImportReport:
    added: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    run_ids: list[str] = field(default_factory=list)  # those that hold the predictions, new or not


def read_results_file(
    data: bytes, path: str, recording: str | None = None, *, optional: bool = False
) -> ParsedResults:
    results, name = read_results(data, path), ResultsName.parse(PurePath(path).name)
    if name is None:
        raise InputError(
            f"{path}: only a result file's name says what the model was given, and this one does not. "
            "Name it as `benchside evaluate` would, such as eval_results_only_video.json."
        )
    if not results.rows:
        raise InputError(f"{path} has no rows under “results”, so there is nothing to import.")
    circular = name.circular or any(row.rotation is not None for row in results.rows)
    first_rows: dict[object, int] = {}
    for number, row in enumerate(results.rows, 1):
        place = f"{path}, results, row {number}"
        if circular and row.rotation is None:
            raise InputError(
                f"{place}: “rotation” is missing, which every row of a circular run needs. Add it."
            )
        if (first := first_rows.setdefault((row.key, row.rotation), number)) != number:
            raise InputError(f"{place}: row {first} has the same key, “{row.key}”. Remove one of them.")
    try:
        model = checked_model_name(bare_id(normalise(results.model)) or name.model)
        name = replace(name, condition=name.condition.checked(), model=model, circular=circular)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return ParsedResults(path, name, results, recording, optional)


def store(
    db: Session, actor: Account | None, project_id: str, files: Sequence[ParsedResults]
) -> ImportReport:
    """Rows that match no revision are named, and left out. It raises if a whole file matches none."""
    report = ImportReport()
    if files:
        lock_row(db, Project, project_id)  # so that a file which is sent twice at once is stored once
    for file in files:
        report.warnings += unknown_keys(file.results, file.path)
        matches = match(db, project_id, file.results, file.recording, file.path)
        if not matches:
            reason = "no row shows the question and options of an item here, in any of its wordings"
            if not file.optional:
                raise InputError(f"{file.path}: {reason}. Import the vqa.json that it was run on first.")
            report.warnings.append(f"Not imported: {file.path}, as {reason}.")
            continue
        rows = enumerate(file.results.rows)
        if skipped := [f"row {at + 1} ({normalise(row.key)})" for at, row in rows if at not in matches]:
            report.warnings.append(
                f"{file.path}: left out {counted(len(skipped), 'row')} whose question, options and answer "
                f"no item here has had: {short_list(skipped)}."
            )
        if run := _add_run(db, project_id, file, matches):
            details = ", ".join([file.name.condition.title.lower(), *details_of(run)])
            report.added.append(f"{counted(len(matches), 'answer')} by {file.name.model} ({details})")
    if report.added:
        activity.log(db, actor, project_id, "imported results")
    return report


def insert_run(db: Session, run: Run, responses: Sequence[dict[str, Any]], source: ResultsFile) -> None:
    insert(db, run)
    db.exec(insert_into(ModelResponse).execution_options(render_nulls=True), params=responses)
    db.add(source)
    packed_responses.refresh(db, run)


def _add_run(db: Session, project_id: str, file: ParsedResults, matches: dict[int, str]) -> Run | None:
    name, rows = file.name, [file.results.rows[index] for index in matches]
    run = Run(
        project_id=project_id,
        provider="",
        model=name.model if file.results.model.strip() else _full_model_id(db, project_id, name.model),
        setting=str(name.condition),
        temperature=name.temperature,
        repeat=name.repeat,
        circular=name.circular,
        part=name.part,
        parser_version=PARSER_VERSION,
        applied=_applied(file),
    )
    responses = [_response(run, *each) for each in zip(matches.values(), rows, strict=True)]
    if _is_stored(db, run, responses):
        return None
    extra = {
        response["id"]: row.unknown for response, row in zip(responses, rows, strict=True) if row.unknown
    }
    source = ResultsFile(
        run_id=run.id, name=PurePath(file.path).name, extra=file.results.extra, row_extra=extra
    )
    insert_run(db, run, responses, source)
    return run


def _applied(file: ParsedResults) -> list[dict[str, Any]]:
    try:
        return [asdict(each) for each in TypeAdapter(list[Applied]).validate_python(file.results.applied)]
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{file.path}, {APPLIED}: “{first['loc'][-1]}”: {first['msg']}.") from error


def _full_model_id(db: Session, project_id: str, name: str) -> str:
    """A file's name has only a slug of the model's id."""
    known = db.exec(select(Run.model).where(Run.project_id == project_id).order_by(col(Run.created_at)))
    return next((model for model in known.all() if slug(model) == slug(name)), name)


def _is_stored(db: Session, run: Run, responses: Sequence[dict[str, Any]]) -> bool:
    """Whether one run has all these replies: that of an earlier import, or the one that wrote the file."""
    same_columns = ["project_id", "task", "model", "setting", "repeat", "circular"]
    if run.used.temperature is not None:  # A file is not named after a temperature that was ignored.
        same_columns.append("temperature")
    query = select(
        ModelResponse.run_id, ModelResponse.revision_id, ModelResponse.rotation, ModelResponse.reply
    )
    query = query.join(Run).where(*(getattr(Run, name) == getattr(run, name) for name in same_columns))
    runs: dict[str, dict[tuple[str, int], str | None]] = defaultdict(dict)
    for run_id, revision_id, rotation, reply in db.exec(query):
        runs[run_id][revision_id, rotation] = reply
    given = {(each["revision_id"], each["rotation"]): each["reply"] for each in responses}
    return any(
        all(key in stored and reply in (None, stored[key]) for key, reply in given.items())
        for stored in runs.values()
    )


def _response(run: Run, revision_id: str, row: ResultRow) -> dict[str, Any]:
    letter, outcome = read_row(row)
    failed = outcome == Outcome.FAILED
    return {
        "id": new_id(),
        "run_id": run.id,
        "revision_id": revision_id,
        "rotation": row.rotation or 0,
        "choices": row.choices,
        "correct_letter": row.correct_letter,
        "outcome": outcome,
        "letter": letter,
        "input_tokens": _tokens(row, _INPUT_KEYS),
        "output_tokens": min(_tokens(row, _OUTPUT_KEYS) + _tokens(row, _THINKING_KEYS), _MAX_TOKENS),
        "error": (row.error or "The file has no reply.") if failed else None,
        "reply": None if failed else row.response,
        "prompt": row.prompt,
    }


def _tokens(row: ResultRow, names: Sequence[str]) -> int:
    counts = map((row.usage or {}).get, names)
    return next((each for each in counts if type(each) is int and 0 <= each <= _MAX_TOKENS), 0)
