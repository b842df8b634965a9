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
from benchside_workers.writing.questions import calls_for
from benchside_workers.writing.writer import ItemWriter, WriteResult

Place = tuple[str, str]  # a span's id and a stage


def run(attempt: Attempt) -> str:
    return _write(attempt, _choose_spans(attempt))


@DBOS.step()
def _choose_spans(attempt: Attempt) -> list[Place]:
    job = attempt.job()
    with transaction() as db:
        wanted = generation.wanted_slots(
            db, fetch(db, Recording, job.recording_id), generation.GenerateOptions.of(job)
        )
    # Stage by stage, so that the built-in model reads each stage's instructions once.
    return [(slot.span.id, stage) for stage in STAGES for slot in wanted if slot.stage == stage]


@DBOS.step()
def _write(attempt: Attempt, places: list[Place]) -> str:
    job = attempt.job()
    options = generation.GenerateOptions.of(job)
    caller, writer = ModelCaller(attempt, options.model), ItemWriter(job.project_id, options.model)
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        bases = {
            (slot.span.id, slot.stage): slot.basis
            for slot in slots.of_recording(db, recording, options.span_id)
        }
        at_first = writer_context.of_recording(db, recording, writer.model)
    outcomes = []

    def write(place: Place) -> None:
        with transaction() as db:
            # Since the job began, the span may have got its item, or been changed, deleted or relabelled.
            now = fetch(db, Recording, recording.id)
            slot = slots.find(db, now, *place)
            if slot is None or not options.wants(slot):
                return
            as_before = slot.basis == bases.get(place) and now.intro_seconds == recording.intro_seconds
            setting = at_first if as_before else writer_context.of_recording(db, now, writer.model)
        outcomes.append(writer.generate(calls_for(caller, ":".join(place)), setting, now, slot))

    total = counted(len(places), "question")
    if failures := caller.each(places, write, f"Writing {total}"):
        raise BenchsideError(f"{len(failures)} of {total} failed. {failures[0]}")
    tally = Counter(outcomes)
    sentences = applicable(
        f"Wrote {counted(tally[WriteResult.WRITTEN], 'question')}.",
        tally[WriteResult.DECLINED] and f"The writer declined {tally[WriteResult.DECLINED]:,}.",
        tally[WriteResult.SUPERSEDED] and f"Left {tally[WriteResult.SUPERSEDED]:,} that changed meanwhile.",
    )
    return " ".join(sentences)
