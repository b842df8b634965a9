"""What a model drafts from real speech: lines of Spacewalk-18's transcripts, with its steps as the timeline.

The built-in prompts were tuned on one spacewalk and are judged on the other. Spacewalk-18 has no interviews,
so lines in which someone looks back on an act stand in for highlights.
Run: python -m benchmarks.drafts FOLDER [--tuning] [--model M] [--stages S ...] [--limit N]
"""

import argparse
import csv
import json
import os
import tempfile
import time
from pathlib import Path

from benchside.analysis.items import STAGES
from benchside.db import fetch, transaction
from benchside.db.migrations import open_home
from benchside.db.tables import DistractorMode, Job, Project, Recording
from benchside.projects.labels import scheme
from benchside.questions import generation, slots
from benchside_workers.runner.loop import work_on
from tests.support.world import load, rows, save, write_transcript

LABELS = {"stage1": "INTENT_REASONING", "stage2": "PLAN", "stage3": "ASSESSMENT"}
STAGE1_ROWS = json.loads(Path(__file__).with_name("validity_spans.json").read_bytes())
# Rows of each transcript, counted from 0.
TUNING = (
    "02282021",
    {
        "stage1": STAGE1_ROWS["02282021"],
        "stage2": [1427, 1807, 1812, 1841],
        "stage3": [1717, 2118, 2197, 4416],
        "interview": [3366],
    },
)
JUDGED = (
    "03152022",
    {
        "stage1": STAGE1_ROWS["03152022"][:30],
        "stage2": [602, 1028, 1480, 2035, 2094, 2967],
        "stage3": [612, 1974, 2301, 2749, 4382, 4601, 5294],
        "interview": [2635, 2737, 2893],
    },
)


def write_folder(data: Path, folder: Path, chosen: dict[str, list[int]]) -> Path:
    with (data / "transcripts" / f"{folder.name}.csv").open(encoding="utf-8", errors="replace") as file:
        lines = [
            {
                "id": n,
                "start": float(row["Global start"]),
                "end": float(row["Global end"]),
                "text": row["Sentence"],
            }
            for n, row in enumerate(csv.DictReader(file))
        ]
    save(
        folder / "transcripts" / f"{folder.name}_transcript.json",
        [each for each in lines if each["start"] <= each["end"]],
    )
    spans = [
        lines[n]
        | {"id": str(n) if stage == "stage1" else f"{n}-{stage}", "category": label}
        | {"transcript_text": lines[n]["text"], "transcript_line_ids": [n]}
        for stage, label in LABELS.items()
        for n in chosen[stage]
    ]
    save(folder / "annotations" / "label_annotations.json", {"annotations": spans})

    steps, segments = (
        json.loads((data / name).read_bytes())[folder.name] for name in ("steps.json", "annotation.json")
    )
    actions = [
        {
            "type": "scientist_action",
            "start": each["video_start"],
            "end": each["video_end"],
            "action": steps[each["label"]]["caption"],
        }
        for each in segments
        if each["label"] > 0
    ]
    save(folder / "annotations" / "ground_truth_actions.json", actions)

    passages = []
    for position, n in enumerate(chosen["interview"]):
        before, own, after = (each["text"] for each in lines[n - 1 : n + 2])
        passages.append(
            {"id": str(n), "transcript_text": f"{before} {own} {after}", "transcript_line_ids": [position]}
            | {"reference_start": lines[n]["start"], "reference_end": lines[n]["end"]}
            | {"core_highlights": [{"start": len(before) + 1, "end": len(before) + 1 + len(own)}]}
        )
    if not passages:
        return folder
    write_transcript(
        folder / "transcripts" / "interview_transcript.json", [each["transcript_text"] for each in passages]
    )
    save(
        folder / "annotations" / "interview_annotations.json",
        {"reference_video": f"{folder.name}.mp4", "annotations": passages},
    )
    return folder


def build(data: Path, scratch: Path, name: str, chosen: dict[str, list[int]]) -> Recording:
    os.environ["BENCHSIDE_HOME"] = str(scratch / "home")
    open_home()
    load(write_folder(data, scratch / name, chosen))
    (recording,) = rows(Recording, Recording.name == name)
    with transaction() as db:
        fetch(db, Project, recording.project_id).field = "a spacewalk"
        for label in scheme(db, recording.project_id):
            label.stages = [stage for stage, own in LABELS.items() if own == label.name]
    return recording


def show(slot: slots.ItemSlot) -> None:
    print(f"\n{slot.span.annotation_id}:{slot.stage}  {slot.span.quote}")
    if slot.written:
        draft = slot.written.revision
        print(
            f"  Q: {draft.question}",
            f"  A: {draft.answer}",
            *(f"  x: {each}" for each in draft.distractors),
            sep="\n",
        )
        print(f"  in set {draft.contrast_set}\n" if draft.contrast_set else "", end="")
        print(f"  {draft.rationale}\n" if draft.rationale else "", end="")
        print(f"  asked at {draft.current_point}\n" if draft.current_point else "", end="")
    elif slot.failure:
        print(f"  {slot.status}: {slot.failure.reason}")


def write(recording: Recording, stage: str, model: str) -> None:
    """The times include loading the model, and the distractors of spans that join no contrast set."""
    options = generation.GenerateOptions(model=model, stage=stage, distractors=DistractorMode.CONTRAST)
    with transaction() as db:
        job = generation.start(db, recording, options)
    began, used = time.monotonic(), time.process_time()
    work_on(job.id)
    wall, cpu = time.monotonic() - began, time.process_time() - used
    with transaction() as db:
        own = [slot for slot in slots.of_recording(db, recording) if slot.stage == stage]
        own = [slot for slot in own if slot.status != slots.SlotStatus.UNLABELLED]
        for slot in own:
            show(slot)
        print(f"\n{stage}: {fetch(db, Job, job.id).message}")
    print(f"{wall / len(own):.1f} s a span, and {cpu / len(own):.1f} s of CPU", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="Spacewalk-18's annotation.json, steps.json and transcripts/"
    )
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=["stage1", "stage2"])
    parser.add_argument("--limit", type=int, help="the most spans of each stage")
    arguments = parser.parse_args()
    name, chosen = TUNING if arguments.tuning else JUDGED
    chosen = {
        stage: chosen[stage][: arguments.limit] if stage in arguments.stages else [] for stage in STAGES
    }
    with tempfile.TemporaryDirectory() as scratch:
        recording = build(arguments.folder, Path(scratch), name, chosen)
        for stage in arguments.stages:
            write(recording, stage, arguments.model)


if __name__ == "__main__":
    main()
