"""The hard subset of result files, from the blind runs beside them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from benchside.analysis.hardness import Hardness, hardness_by_set
from benchside.analysis.result_sets import with_set_keys
from benchside.analysis.scoring import mark_row
from benchside.core.errors import InputError
from benchside.core.model_names import bare_id
from benchside.formats.conditions import BLIND
from benchside.formats.eval_results import EvalResults, ResultRow
from benchside.formats.results_name import RESULTS_GLOB, ResultsName, slug

Reader = Callable[[Path], EvalResults]


def only_hard(
    files: Mapping[Path, EvalResults], model: str | None, read: Reader, *, strict: bool
) -> tuple[str, dict[Path, list[ResultRow]]]:
    """Return the one model that decides what is hard, and each file's rows that it got wrong blind."""
    parents = dict.fromkeys(each.parent for each in files)
    folders = {folder: list(_blind_runs(folder, read)) for folder in parents}
    models = {slug(name): name for runs in folders.values() for name, _ in runs}
    if not model and len(models) > 1:
        raise InputError(
            f"Several models have run blind here: {', '.join(models.values())}. "
            "One must filter for all, so name it with --hard-by."
        )
    chosen = bare_id(model) if model else next(iter(models.values()), "any model")
    hard = {}
    for folder, runs in folders.items():
        rows = [row for name, results in runs if slug(name) == slug(chosen) for row in results.rows]
        if not rows:
            raise InputError(
                f"{folder} holds no blind run (eval_results_{BLIND}*.json) by {chosen}, so no item there is "
                "known to be hard. Make one with `benchside evaluate --find-hard`."
            )
        hard[folder] = _missed_questions(rows, strict)
    kept = {
        path: [row for row in results.rows if _was_missed(row, hard[path.parent])]
        for path, results in files.items()
    }
    if not any(kept.values()):
        raise InputError(f"{chosen} missed none of these items blind, so none counts as hard.")
    return chosen, kept


def _blind_runs(folder: Path, read: Reader) -> Iterator[tuple[str, EvalResults]]:
    for path in sorted(folder.glob(RESULTS_GLOB)):
        name = ResultsName.parse(path.name)
        if name and name.condition == BLIND and not name.circular:
            results = read(path)
            yield bare_id(results.model) or name.model, results


def _missed_questions(blind: list[ResultRow], strict: bool) -> dict[tuple[str, ...], set[str]]:
    """For each hard item, the wordings of its question that were missed."""
    outcomes, missed = defaultdict(set), defaultdict(set)
    for row in blind:
        outcomes[row.identity, row.question].add(mark_row(row, strict))
    set_of = {(row.identity, row.question): keys for row, keys in with_set_keys(blind) if keys}
    for (identity, question), kind in hardness_by_set(outcomes, set_of).items():
        if kind == Hardness.HARD:
            missed[identity].add(question)
    return dict(missed)


def _was_missed(row: ResultRow, missed: dict[tuple[str, ...], set[str]]) -> bool:
    """A file may omit the text of its questions, and then any wording matches."""
    questions = missed.get(row.identity, set())
    return bool(questions & {row.question, ""} if row.question else questions)
