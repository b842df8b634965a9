from collections import Counter

from dbos import DBOS

from benchside.analysis.items import STAGES
from benchside.core.errors import BenchsideError
from benchside.core.wording import applicable, counted
from benchside.db import fetch, transaction
from benchside.db.tables import Recording
from benchside.questions import generation, slots, writer_context
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.engine.attempt import Attempt
from benchside_workers.writing.questions import ask_for_unit
from benchside_workers.writing.writer import ItemWriter, WriteResult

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
    caller, writer = ModelCaller(attempt, options.model), ItemWriter(job.project_id, options.model)
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        first_slots = slots.of_recording(db, recording, options.span_id)
        bases = {(slot.span.id, slot.stage): slot.basis for slot in first_slots}
        first_context = writer_context.of_recording(db, recording, writer.model)
    results = []

    def write(key: SlotKey) -> None:
        with transaction() as db:
            # Since the job began, the span may have got its item, or been changed, deleted or relabelled.
            current = fetch(db, Recording, recording.id)
            slot = slots.find(db, current, *key)
            if slot is None or not options.wants(slot):
                return
            unchanged = slot.basis == bases.get(key) and current.intro_seconds == recording.intro_seconds
            context = first_context if unchanged else writer_context.of_recording(db, current, writer.model)
        results.append(writer.generate(ask_for_unit(caller, ":".join(key)), context, current, slot))

    total = counted(len(keys), "question")
    if failures := caller.for_each(keys, write, f"Writing {total}"):
        raise BenchsideError(f"{len(failures)} of {total} failed. {failures[0]}")
    counts = Counter(results)
    sentences = applicable(
        f"Wrote {counted(counts[WriteResult.WRITTEN], 'question')}.",
        counts[WriteResult.DECLINED] and f"The writer declined {counts[WriteResult.DECLINED]:,}.",
        counts[WriteResult.SUPERSEDED] and f"Left {counts[WriteResult.SUPERSEDED]:,} that changed meanwhile.",
    )
    return " ".join(sentences)
