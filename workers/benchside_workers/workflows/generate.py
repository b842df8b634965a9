from dbos import DBOS

from benchside.analysis.items import STAGES
from benchside.core.errors import BenchsideError
from benchside.core.wording import applicable, counted
from benchside.db import fetch, transaction
from benchside.db.tables import Recording
from benchside.questions import generation, slots, writer_context
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.writing import earlier_work
from benchside_workers.writing.contrast import SetFinder
from benchside_workers.writing.meaning import MeaningChecker
from benchside_workers.writing.questions import ask_for_unit
from benchside_workers.writing.writer import ItemWriter, SlotDraft

SlotKey = tuple[str, str]  # a span's id and a stage


def run(attempt: Attempt) -> str:
    return _write(attempt, _choose_spans(attempt))


@DBOS.step()
def _choose_spans(attempt: Attempt) -> list[SlotKey]:
    job = attempt.job()
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        wanted = generation.wanted_slots(db, recording, generation.GenerateOptions.of(job))
    # Stage by stage, so that the built-in model reads each stage's instructions once.
    return [(slot.span.id, stage) for stage in STAGES for slot in wanted if slot.stage == stage]


@DBOS.step()
def _write(attempt: Attempt, keys: list[SlotKey]) -> str:
    job = attempt.job()
    options = generation.GenerateOptions.of(job)
    caller, meaning = ModelCaller(attempt, options.model), MeaningChecker(Reporter(attempt))
    writer = ItemWriter(job.project_id, options.model, meaning)
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        first_slots = slots.of_recording(db, recording, options.span_id)
        bases = {(slot.span.id, slot.stage): slot.basis for slot in first_slots}
        first_context = writer_context.of_recording(db, recording, writer.model)
    answered = caller.answered_units()
    earlier = earlier_work.written_by(job, answered)
    declined = {
        (slot.span.id, slot.stage)
        for slot in first_slots
        if slot.status == slots.SlotStatus.DECLINED
        and not options.wants(slot)
        and any(unit.startswith(f"{slot.span.id}:{slot.stage}:") for unit in answered)
    }
    stored: list[bool] = []  # false where the span or its item changed while the model was writing
    for_sets: list[SlotDraft] = []

    def write(key: SlotKey) -> None:
        with transaction() as db:
            # Since the job began, the span may have got its item, or been changed, deleted or relabelled.
            current = fetch(db, Recording, recording.id)
            slot = slots.find(db, current, *key)
            if slot is None or not options.wants(slot):
                return
            unchanged = slot.basis == bases.get(key) and current.intro_seconds == recording.intro_seconds
            context = first_context if unchanged else writer_context.of_recording(db, current, writer.model)
        drafted = writer.draft(ask_for_unit(caller, ":".join(key)), context, current, slot)
        if drafted is None:
            declined.add(key)
        elif options.forms_sets(slot.stage):
            for_sets.append(drafted)
        else:
            store_written(drafted)

    def store_written(drafted: SlotDraft) -> None:
        ask = ask_for_unit(caller, f"{drafted.slot.span.id}:{drafted.slot.stage}")
        stored.append(writer.store_written(ask, drafted))

    total = counted(len(keys), "question")
    failures = caller.for_each(keys, write, f"Writing {total}")
    for_sets.sort(key=lambda each: each.clip_answer)
    finder = SetFinder(caller, first_context, meaning)
    sets = [
        each for each in finder.find([d.clip_answer for d in for_sets]) if writer.store_set(each, for_sets)
    ]
    placed = {index for each in sets for index in each.options}
    if leftovers := [each for index, each in enumerate(for_sets) if index not in placed]:
        failures += caller.for_each(leftovers, store_written, "Writing distractors for the spans left over")
    meaning.check(recording.id)
    if failures:
        raise BenchsideError(f"{len(failures)} of {total} failed. {failures[0]}")
    earlier_sets = [revision.contrast_set for revision in earlier.values() if revision.contrast_set]
    members, set_count = len(placed) + len(earlier_sets), len(sets) + len(set(earlier_sets))
    in_sets = f", {members:,} of them in {counted(set_count, 'contrast set')}" if members else ""
    sentences = applicable(
        f"Wrote {counted(len(earlier) + sum(stored) + len(placed), 'question')}{in_sets}.",
        declined and f"The writer declined {len(declined):,}.",
        not all(stored) and f"Left {stored.count(False):,} that changed meanwhile.",
        finder.problem,
        meaning.problem,
    )
    return " ".join(sentences)
