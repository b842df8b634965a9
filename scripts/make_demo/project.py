"""Run Benchside on the demo's recordings, with a language model behind `benchmarks.relay`. See README.md."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlmodel import Session, select

from benchmarks.relay import Relay
from benchside.annotation.suggestions import step as suggesting
from benchside.core.model_names import ModelName
from benchside.core.paths import bundled
from benchside.db import fetch, transaction
from benchside.db.migrations import open_home
from benchside.db.tables import Candidate, Job, JobState, Project, Recording, Release, Run
from benchside.evaluation import plans
from benchside.evaluation import service as evaluation
from benchside.formats.conditions import BLIND, VIDEO_ONLY, Condition
from benchside.formats.eval_results import write_results
from benchside.formats.results_name import RESULTS_GLOB
from benchside.imports import service as imports
from benchside.imports.demo import PROJECT, add_demo
from benchside.imports.paths import read_bundles
from benchside.jobs import limits
from benchside.projects import service as projects
from benchside.prompts.answer_requests import DeliveryOptions
from benchside.prompts.sampling import Focus
from benchside.questions import generation, slots
from benchside.recordings import media
from benchside.releases import service as releases
from benchside.timeline import clip_states, entries, scenes
from benchside_workers.providers import hosted
from benchside_workers.runner.loop import work_on

DEMO = bundled("demo")
FOLDER = DEMO / "titration"
ABOUT = json.loads((DEMO / "about.json").read_bytes())
MODEL = ModelName.parse(f"openai:{ABOUT['model']}")
WRITTEN = [
    "annotations/titration_segments.json",
    "annotations/inferred_states.json",
    "annotations/ground_truth_actions.json",
    "annotations/suggestions.json",
    "vqa.json",
    "item_metadata.json",
]


class SpanRelay(Relay):
    """The first three viewers share out the contrast sets. No other viewer meets a span twice."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._viewers: dict[str, int] = {}

    def share_out(self, db: Session, release: Release) -> None:
        asked: Counter[str | None] = Counter()
        for item, revision in releases.items_of(db, release):
            if not revision.contrast_set:
                self._viewers[revision.question] = 3 + asked[item.span_id]
                asked[item.span_id] += 1

    def _player(self, kind: str, request: Any) -> int:
        own = [viewer for question, viewer in self._viewers.items() if question in request.text]
        return own[0] if own else super()._player(kind, request)


def write(_: SpanRelay) -> None:
    for path in (*(FOLDER / name for name in WRITTEN), *FOLDER.glob(RESULTS_GLOB)):
        path.unlink(missing_ok=True)
    with transaction() as db:
        project = projects.create(db, PROJECT)
        project.field = ABOUT["field"]
        for bundle in read_bundles([FOLDER]):
            imports.store(db, project.id, bundle)
            media.start_import(db, project.id, bundle.name, bundle.media)
    prepare()
    for step in scenes, clip_states, entries, suggesting:
        run(partial(step.start, model=MODEL))
    run(partial(generation.start, options=generation.GenerateOptions(model=str(MODEL))))
    with TemporaryDirectory() as out:
        command = ["export", "titration", "--full", "--drafts", "--out", out]
        subprocess.run([Path(sys.executable).with_name("benchside"), *command], check=True)
        for name in WRITTEN:
            shutil.copyfile(Path(out, name), FOLDER / name)
    with transaction() as db:
        text = json.dumps(dict(drafts(db)), indent=1, ensure_ascii=False)
    (DEMO / "drafts.json").write_text(text + "\n", encoding="utf-8")


def drafts(db: Session) -> Iterator[tuple[str, dict[str, Any]]]:
    for slot in slots.of_recording(db, titration(db)):
        key = f"{slot.span.annotation_id}:{slot.stage}"
        if slot.written:
            item, revision = slot.written
            candidates = [
                {"source": each.source, "text": each.text, "saw_video": each.saw_video}
                | {"model": each.model and MODEL.label}
                for each in db.exec(select(Candidate).filter_by(item_id=item.id))
            ]
            yield key, {"prompt_version": item.prompt_version, "cue": revision.cue, "candidates": candidates}
        elif slot.failure:
            yield key, {"declined": slot.failure.reason}


def evaluate(relay: SpanRelay) -> None:
    for path in FOLDER.glob(RESULTS_GLOB):
        path.unlink()
    with transaction() as db:
        add_demo(db)
        relay.share_out(db, db.exec(select(Release)).one())
    prepare()
    run(partial(start_run, model=MODEL, condition=VIDEO_ONLY, focus=Focus()))
    run(partial(start_run, model=ModelName.parse("builtin"), condition=BLIND, focus=None))
    with transaction() as db:
        for each in db.exec(select(Run)).all():
            (results,) = evaluation.results(db, each)
            if each.model == MODEL.label:  # The relay reports made-up token counts.
                results = replace(results, rows=[replace(row, usage=None) for row in results.rows])
            (FOLDER / str(evaluation.name_of(each))).write_bytes(write_results(results))


def start_run(
    db: Session, recording: Recording, model: ModelName, condition: Condition, focus: Focus | None
) -> Job:
    plan = plans.EvaluationPlan(
        model=str(model),
        sittings=plans.run_configs([condition], 0, 1),
        recording_ids=[recording.id],
        release_id=db.exec(select(Release)).one().id,
        delivery=DeliveryOptions(focus=focus),
    )
    project = fetch(db, Project, recording.project_id)
    return evaluation.start(db, project.id, evaluation.prepare(db, project, plan))


def prepare() -> None:
    with transaction() as db:
        limits.add_model(db, titration(db).project_id, str(MODEL)).in_flight = 256  # all wait at once
        job_ids = db.exec(select(Job.id)).all()
    for job_id in job_ids:
        finish(job_id)


def run(start: Callable[[Session, Recording], Job]) -> None:
    with transaction() as db:
        job = start(db, titration(db))
    finish(job.id)


def finish(job_id: str) -> None:
    work_on(job_id)
    with transaction() as db:
        job = fetch(db, Job, job_id)
    print(f"{job.title}: {job.message}", flush=True)
    if job.state != JobState.DONE:
        raise SystemExit(1)


def titration(db: Session) -> Recording:
    return db.exec(select(Recording).filter_by(name="titration")).one()


def main() -> None:
    steps = {"write": write, "evaluate": evaluate}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=steps)
    parser.add_argument("relay", type=Path, help="the folder for the model's requests and replies")
    arguments = parser.parse_args()
    hosted.TIMEOUT_SECONDS = 86_400  # A call that was sent again would go to another viewer.
    with TemporaryDirectory() as home, SpanRelay(arguments.relay) as relay:
        os.environ.update(relay.environment, BENCHSIDE_HOME=home)
        open_home()
        steps[arguments.step](relay)


if __name__ == "__main__":
    main()
