"""Whether stage1 items need their video, with a large language model behind `benchmarks.relay`.

The same spans are written twice, as contrast sets and with written distractors, and the written ones are
screened. A fresh guesser then answers blind, a viewer answers with frames where there is video, and a judge
who reads the transcript but not the key says which options are true. The baseline is the written items before
screening. A run that is stopped goes on from the replies in OUT.
Run: python -m benchmarks.validity SPACEWALK_FOLDER OUT [--tuning]
"""

import argparse
import json
import os
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import drafts
from benchmarks.relay import Relay
from benchside.core.model_names import ModelName
from benchside.core.paths import bundled
from benchside.db import fetch, transaction
from benchside.db.migrations import open_home
from benchside.db.tables import Item, Job, ModelResponse, Project, Recording, Revision, Run, Screening, Span
from benchside.evaluation import plans
from benchside.evaluation import service as evaluation
from benchside.formats.conditions import BLIND, VIDEO_ONLY
from benchside.imports import service as imports
from benchside.imports.paths import read_bundles
from benchside.jobs import limits
from benchside.projects import service as projects
from benchside.prompts.answer_requests import DeliveryOptions
from benchside.prompts.sampling import Focus
from benchside.questions import generation, screening, slots, writer_context
from benchside.questions import service as questions
from benchside.recordings import media
from benchside.recordings import service as recordings
from benchside_workers.providers import hosted
from benchside_workers.runner.loop import work_on
from tests.support.world import rows

# Model-labelled rows of each transcript, counted from 0, in which someone gives a reason or a judgement.
SPANS = json.loads(Path(__file__).with_name("validity_spans.json").read_bytes())
TUNING, HELD_OUT = "02282021", "03152022"
WRITER, SCREENER = "openai:writer-{}", "openai:screener"
GUESSERS = {"written": "openai:guesser", "contrast": "openai:set-guesser"}  # both modes have the same answers
JUDGING = """Below is what was said around one moment of {field}, with the remark in [[double brackets]]. \
A viewer is shown a silent clip of that moment and asked the question. Which options are true answers to it, \
going by what the worker says and does there? An option counts if a careful expert would have to accept it \
as the worker's reason, expectation or conclusion at this moment, even a secondary one.
{dialogue}

Question: {question}
{options}

Give one sentence of reasoning, then a last line with the letters of all true options, or NONE."""


def add_recording(mode: str, folder: Path, field: str) -> Recording:
    bundle, *_ = read_bundles([folder])
    bundle.items = bundle.metadata = None
    if bundle.media:  # The demo's writer is shown only the video, the transcript, the spans and the goal.
        bundle.scenes = bundle.states = bundle.timeline = None
    with transaction() as db:
        project = projects.create(db, f"{folder.name}, {mode}")
        project.field, project.distractors = field, mode
        for name in (WRITER.format(bundle.name), SCREENER, GUESSERS[mode]):
            limits.add_model(db, project.id, name).in_flight = 256
        imports.store(db, project.id, bundle)
        job = bundle.media and media.start_import(db, project.id, bundle.name, bundle.media, link=True)
    if job:
        work_on(job.id)
    with transaction() as db:
        return recordings.named(db, project.id, bundle.name)


def run(start) -> Job:
    with transaction() as db:
        job = start(db)
    work_on(job.id)
    [job] = rows(Job, Job.id == job.id)
    print(f"{job.title}: {job.message}", flush=True)
    return job


def items_of(recording: Recording):
    with transaction() as db:
        return questions.current(db, [recording.id], ["draft"])


def outcomes(recording: Recording, condition) -> dict[str, bool]:
    def start(db):
        configs = plans.run_configs([condition], 0, 1)
        project = fetch(db, Project, recording.project_id)
        model = GUESSERS[project.distractors]
        plan = plans.EvaluationPlan(model=model, sittings=configs, recording_ids=[recording.id], drafts=True)
        plan.delivery = DeliveryOptions(focus=None if condition.no_video else Focus())
        return evaluation.start(db, project.id, evaluation.prepare(db, project, plan))

    [the_run] = rows(Run, Run.job_id == run(start).id)
    return {
        each.revision_id: each.outcome == "correct"
        for each in rows(ModelResponse, ModelResponse.run_id == the_run.id)
    }


def true_options(relay: Relay, recording: Recording, field: str, item: Item, revision: Revision) -> set[str]:
    with transaction() as db:
        source = writer_context.source_of(db, recording, fetch(db, Span, item.span_id), item.group)
    choices = screening.asked_item(item, revision).choices
    options = "\n".join(f"{letter}) {text}" for letter, text in choices.items())
    text = JUDGING.format(field=field, dialogue=source.dialogue, question=revision.question, options=options)
    letters = relay.ask("judge", text).splitlines()[-1].replace("NONE", "")
    return {choices[letter] for letter in choices if letter in letters}


def measure(relay: Relay, recording: Recording, field: str) -> list[dict]:
    is_written = rows(Project, Project.id == recording.project_id)[0].distractors == "written"
    options = generation.GenerateOptions(model=WRITER.format(recording.name), stage="stage1")
    run(lambda db: generation.start(db, recording, options))
    first = {item.id: revision.id for item, revision in items_of(recording)}
    if is_written:
        run(lambda db: screening.start(db, recording, ModelName.parse(SCREENER)))
    items = items_of(recording)
    with ThreadPoolExecutor(len(items) + 2) as pool:
        blind = pool.submit(outcomes, recording, BLIND)
        seen = (
            pool.submit(outcomes, recording, VIDEO_ONLY) if recording.has_video and not is_written else None
        )
        truths = list(pool.map(lambda each: true_options(relay, recording, field, *each), items))
    screened = {(each.revision_id, each.test): not each.failed for each in rows(Screening)}
    with transaction() as db:
        declined = Counter(slot.status for slot in slots.of_recording(db, recording))["declined"]
    print(f"{recording.name}: {len(items)} items, {declined} declined", flush=True)
    return [
        {
            "recording": recording.name,
            "kind": "written and screened"
            if is_written
            else "contrast"
            if revision.contrast_set
            else "left over",
            "question": revision.question,
            "options": [revision.answer, *revision.distractors],
            "guessed before screening": not screened[first[item.id], "guessable"] if is_written else None,
            "guessed by the screener": not screened[revision.id, "guessable"] if is_written else None,
            "guessed by a fresh guesser": blind.result()[revision.id],
            "right with frames": seen.result()[revision.id]
            if seen
            else screened.get((revision.id, "doubtful_key")),
            "key true": revision.answer in true,
            "second true option": bool(true - {revision.answer}),
        }
        for (item, revision), true in zip(items, truths, strict=True)
    ]


def report(results: list[dict]) -> None:
    for kind in dict.fromkeys(each["kind"] for each in results):
        for name in (*dict.fromkeys(each["recording"] for each in results), "both"):
            own = [each for each in results if each["kind"] == kind and name in (each["recording"], "both")]
            print(f"\n{kind}, {name}: {len(own)} items")
            for figure in list(results[0])[4:]:
                if known := [each[figure] for each in own if each[figure] is not None]:
                    print(f"  {figure}: {sum(known)} of {len(known)} ({sum(known) / len(known):.0%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="Spacewalk-18's annotation.json, steps.json and transcripts/"
    )
    parser.add_argument("out", type=Path, help="where the relay's files and results.json go")
    parser.add_argument("--tuning", action="store_true", help="use the other spacewalk, and not the demo")
    arguments = parser.parse_args()
    scratch, name = arguments.out / "scratch", TUNING if arguments.tuning else HELD_OUT
    shutil.rmtree(scratch, ignore_errors=True)
    chosen = {"stage1": SPANS[name], "stage2": [], "stage3": [], "interview": []}
    sources = [(drafts.write_folder(arguments.folder, scratch / name, chosen), "a spacewalk")]
    if not arguments.tuning:
        sources.append((bundled("demo") / "titration", "a chemistry experiment"))
    hosted.TIMEOUT_SECONDS = 86_400  # A call that was sent again would go to another player.
    with Relay(arguments.out) as relay:
        os.environ.update(relay.environment, BENCHSIDE_HOME=str(scratch / "home"))
        open_home()
        work = [(add_recording(mode, *each), each[1]) for each in sources for mode in ("contrast", "written")]
        with ThreadPoolExecutor(len(work)) as pool:
            results = [each for own in pool.map(lambda each: measure(relay, *each), work) for each in own]
    (arguments.out / "results.json").write_text(json.dumps(results, indent=1))
    report(results)


if __name__ == "__main__":
    main()
