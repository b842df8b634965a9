from collections.abc import Sequence
from dataclasses import replace

from dbos import DBOS

from benchside.analysis.timeline import in_order, repair
from benchside.db import fetch, transaction
from benchside.errors import BenchsideError
from benchside.formats.timeline import Entry
from benchside.model_names import ModelName
from benchside.prompts.timeline import Log, Window, check_request, reconcile_request
from benchside.recordings.models import Recording
from benchside.timeline import drafting, entries
from benchside.timeline.evidence import Evidence
from benchside.timeline.redrafting import spare_imported
from benchside.wording import counted
from benchside_workers.calls.caller import Caller
from benchside_workers.engine.attempt import Attempt
from benchside_workers.providers.base import CallError

UNRECONCILED = "The model's call failed here, so this is only what the camera saw."
UNCHECKED = "The model's second pass failed here, so this has not been checked."


@DBOS.step(name="timeline")
def run(attempt: Attempt) -> str:
    job = attempt.job()
    model = entries.Reconciliation(**job.options).model
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        spare_imported(entries.of(db, recording.id), model)
        basis, evidence = entries.basis(db, recording.id), Evidence.of(db, recording)

    failures: list[CallError] = []
    if entries.uses_model(evidence, ModelName.parse(model)):
        made_by = model
        timeline, failures = _reconcile(Caller(attempt, model), evidence)
    else:
        made_by = entries.DRAFTED + drafting.sources(evidence)
        timeline = repair(drafting.draft(evidence), 0, evidence.duration)

    with transaction() as db:
        entries.replace(db, recording.id, timeline, made_by)
        fetch(db, Recording, recording.id).timeline_basis = basis
    if failures:
        raise BenchsideError(
            f"{counted(len(failures), 'call')} failed; those parts are flagged. {failures[0]}"
        )
    actions = counted(sum(entry.is_action for entry in timeline), "action")
    doubts = sum(bool(entry.conflicts) for entry in timeline)
    return f"Logged {actions} ({made_by})." + (f" {doubts} to settle." if doubts else "")


def _reconcile(caller: Caller, evidence: Evidence) -> tuple[list[Entry], list[CallError]]:
    windows = list(evidence.windows())
    drafts: dict[int, Log] = {}
    checked: dict[int, Log] = {}

    def draft(index: int) -> None:
        drafts[index] = caller.ask_for(Log, f"draft:{index}", reconcile_request(windows[index]))

    def check(index: int) -> None:
        request = check_request(windows[index], drafts[index], drafts.get(index - 1))
        checked[index] = caller.ask_for(Log, f"check:{index}", request)

    failures = caller.each(range(len(windows)), draft, "Reconciling pictures with speech")
    if not drafts:  # then whatever timeline there is stays
        raise BenchsideError(f"{counted(len(failures), 'call')} failed. {failures[0]}")
    failures += caller.each(sorted(drafts), check, "Checking the timeline")

    timeline: list[Entry] = []
    for index, window in enumerate(windows):
        part = _best_of(window, checked.get(index), drafts.get(index), evidence)
        continues = index in checked and checked[index].continues
        timeline = _joined(timeline, part) if continues else [*timeline, *part]
    return timeline, failures


def _best_of(window: Window, checked: Log | None, draft: Log | None, evidence: Evidence) -> list[Entry]:
    if checked:
        found = checked.entries()
    elif draft:
        found = _flagged(draft.entries(), UNCHECKED)
    else:
        found = _flagged(drafting.draft(evidence), UNRECONCILED)
    return repair(found, window.start, window.end)


def _flagged(found: Sequence[Entry], doubt: str) -> list[Entry]:
    return [replace(each, conflicts=(*each.conflicts, doubt)) if each.is_action else each for each in found]


def _joined(before: list[Entry], after: list[Entry]) -> list[Entry]:
    """Make one entry of a task that runs from one window into the next."""
    last = next((entry for entry in reversed(before) if entry.is_action), None)
    first = next((entry for entry in after if entry.is_action), None)
    if last is None or first is None:
        return [*before, *after]
    whole = replace(last, end=first.end, conflicts=(*last.conflicts, *first.conflicts))
    return in_order(
        [whole, *(entry for entry in (*before, *after) if entry is not last and entry is not first)]
    )
