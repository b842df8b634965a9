from collections.abc import Sequence
from dataclasses import replace

from dbos import DBOS

from benchside.analysis.timeline import repair_timeline, sorted_by_start
from benchside.core.errors import BenchsideError
from benchside.core.model_names import ModelName
from benchside.core.wording import counted
from benchside.db import fetch, transaction
from benchside.db.tables import Recording
from benchside.formats.timeline import Entry
from benchside.prompts.timeline import TimelineReply, check_request, reconcile_request
from benchside.recordings import exclusions
from benchside.timeline import drafts, entries, silent_actions
from benchside.timeline.evidence import TimelineEvidence
from benchside.timeline.replacement import cut_around, refuse_if_imported
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.engine.attempt import Attempt
from benchside_workers.providers.base import CallError

UNRECONCILED = "The model's call failed here, so this is only what the camera saw."
UNCHECKED = "The model's second pass failed here, so this has not been checked."


@DBOS.step(name="timeline")
def run(attempt: Attempt) -> str:
    job = attempt.job()
    model = entries.TimelineOptions.of(job).model
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        refuse_if_imported(entries.of_recording(db, recording.id), model)
        basis, evidence = entries.source_digest(db, recording.id), TimelineEvidence.of(db, recording)

    failures: list[CallError] = []
    if entries.uses_model(evidence, ModelName.parse(model)):
        made_by = model
        timeline, failures = _reconcile(ModelCaller(attempt, model), evidence)
    else:
        made_by = entries.DRAFTED_PREFIX + drafts.sources(evidence)
        timeline = repair_timeline(drafts.draft(evidence), 0, evidence.duration)
    timeline = silent_actions.add_to(timeline, evidence.silent, evidence.seen)

    with transaction() as db:
        # An entry that ran across an excluded stretch would be withheld whole.
        excluded = exclusions.periods(db, recording.id)
        timeline = sorted_by_start(part for entry in timeline for part in cut_around(entry, excluded))
        entries.replace(db, recording.id, timeline, made_by)
        fetch(db, Recording, recording.id).timeline_basis = basis
    if failures:
        raise BenchsideError(
            f"{counted(len(failures), 'call')} failed; those parts are flagged. {failures[0]}"
        )
    actions = counted(sum(entry.is_action for entry in timeline), "action")
    conflicts = sum(bool(entry.conflicts) for entry in timeline)
    return f"Logged {actions} ({made_by})." + (f" {conflicts} to settle." if conflicts else "")


def _reconcile(caller: ModelCaller, evidence: TimelineEvidence) -> tuple[list[Entry], list[CallError]]:
    windows = list(evidence.windows())
    drafted: dict[int, TimelineReply] = {}
    checked: dict[int, TimelineReply] = {}

    def draft(index: int) -> None:
        request = reconcile_request(windows[index])
        drafted[index] = caller.ask_structured(TimelineReply, f"draft:{index}", request)

    def check(index: int) -> None:
        request = check_request(windows[index], drafted[index], drafted.get(index - 1))
        checked[index] = caller.ask_structured(TimelineReply, f"check:{index}", request)

    failures = caller.for_each(range(len(windows)), draft, "Reconciling pictures with speech")
    if not drafted:  # so that any earlier timeline is kept
        raise BenchsideError(f"{counted(len(failures), 'call')} failed. {failures[0]}")
    failures += caller.for_each(sorted(drafted), check, "Checking the timeline")

    timeline: list[Entry] = []
    for index, window in enumerate(windows):
        if index in checked:
            found = checked[index].entries()
        elif index in drafted:
            found = _flagged(drafted[index].entries(), UNCHECKED)
        else:
            found = _flagged(drafts.draft(evidence), UNRECONCILED)
        part = repair_timeline(found, window.start, window.end)
        continues = index in checked and checked[index].continues
        timeline = _joined(timeline, part) if continues else [*timeline, *part]
    return timeline, failures


def _flagged(found: Sequence[Entry], note: str) -> list[Entry]:
    return [replace(each, conflicts=(*each.conflicts, note)) if each.is_action else each for each in found]


def _joined(before: list[Entry], after: list[Entry]) -> list[Entry]:
    """Make one entry of a task that runs from one window into the next."""
    last = next((entry for entry in reversed(before) if entry.is_action), None)
    first = next((entry for entry in after if entry.is_action), None)
    if last is None or first is None:
        return [*before, *after]
    merged = replace(last, end=first.end, conflicts=(*last.conflicts, *first.conflicts))
    others = [entry for entry in (*before, *after) if entry is not last and entry is not first]
    return sorted_by_start([merged, *others])
