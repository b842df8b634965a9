"""A recording with a timeline and an interview, and a writer that cooperates at every stage."""

import json
import re

from benchside.db import fetch, transaction
from benchside.db.tables import Item, Job, Recording, Span
from benchside.questions import generation, slots
from benchside.questions import service as questions
from benchside_workers.runner.loop import work_on
from tests.support.world import load, rows, save, write_transcript

MODEL = "openai:m"
TASKS = [
    *("Weighs the salt", "Labels the beakers", "Rinses the funnel", "Heats the water", "Chills the flask"),
    *("Stirs the mixture", "Adds the acid", "Reads the thermometer", "Wipes the bench", "Folds a paper"),
    *("Filters the crystals", "Dries the crystals"),
]
SPANS = {  # by name: the label, the line and its words
    "goal": ("GOAL", 0, "Today we make a dye."),
    "chill": ("PLAN", 8, "I'll chill the flask now so that I can filter crystals later."),
    "cloudy": ("ASSESSMENT", 13, "That looks cloudy, so it has started."),
    "lore": ("KNOWLEDGE", 15, "Perkin found it by luck."),
}
PASSAGE = "I wiped up there because the acid eats the bench. It always does."


def write_folder(folder, scale=1):
    """Twenty minutes times `scale`, with a task every hundred seconds and a line every fifty."""
    said = {line: text for _, line, text in SPANS.values()}
    lines = [
        {
            "id": n,
            "start": (50 * n + 5) * scale,
            "end": (50 * n + 20) * scale,
            "text": said.get(n, f"Line {n}."),
        }
        for n in range(24)
    ]
    save(folder / "transcripts" / f"{folder.name}_transcript.json", lines)
    spans = [
        lines[n] | {"id": name, "category": label, "transcript_text": text, "transcript_line_ids": [n]}
        for name, (label, n, text) in SPANS.items()
    ]
    save(folder / "annotations" / "label_annotations.json", {"annotations": spans})
    actions = [
        {"type": "scientist_action", "start": 100 * n * scale, "end": (100 * n + 95) * scale, "action": task}
        for n, task in enumerate(TASKS)
    ]
    save(folder / "annotations" / "ground_truth_actions.json", actions)
    write_transcript(folder / "transcripts" / "chat_transcript.json", [PASSAGE])
    passage = {"id": "wipe", "transcript_text": PASSAGE, "transcript_line_ids": [0]}
    passage |= {"reference_start": 810 * scale, "reference_end": 830 * scale}
    passage |= {"core_highlights": [{"start": 17, "end": 48}]}
    interview = {"reference_video": f"{folder.name}.mp4", "annotations": [passage]}
    save(folder / "annotations" / "interview_annotations.json", interview)
    return folder


def kind_of(request):
    """What a request asks for, by the fields of its reply."""
    fields = list(request.schema["properties"]) if request.schema else ["letter"]
    timed = "-time" if "options are times" in request.text else ""
    names = {"prepared": "stage2", "cue": "stage3", "answer": "why", "question": "worded", "first": "blind"}
    return next((names[field] for field in names if field in fields), fields[0]) + timed


def reply(request, scale=1, **changes):
    if request.schema is None:
        return "A"
    listed = re.findall(r"^\d+s-\d+s", request.text, re.MULTILINE) or [""]
    values = {
        "question": "When or why was the crystal work done?",
        "answer": "To keep it cold.",
        "rationale": "It follows.",
        "act": "Holds the flask.",
        "act_time": "",
        "cue": "The liquid turns white.",
        "prepared": f"{380 * scale:g}s-{450 * scale:g}s",
        "current_point": f"{1000 * scale:g}s-{1030 * scale:g}s",
        "first": "To slow the pump.",
        "second": "To save more gas.",
        "wrong": "To clear the tube.",
    }
    if kind_of(request).endswith("-time"):
        values |= {"first": listed[0], "second": listed[1], "wrong": listed[-1]}
    return json.dumps({name: (values | changes)[name] for name in request.schema["properties"]})


class Bench:
    def __init__(self, folder, scale=1):
        load(write_folder(folder / "dye", scale))
        self.id = rows(Recording, Recording.name == "dye")[0].id
        self.url = f"/recordings/{self.id}/questions"

    def write(self, model=MODEL, **options):
        with transaction() as db:
            job = generation.start(
                db, fetch(db, Recording, self.id), generation.GenerateOptions(model=model, **options)
            )
        return finish(job)

    def items(self):
        """By key."""
        with transaction() as db:
            return {
                item.key: (item, questions.revision_of(db, item))
                for item in rows(Item, Item.recording_id == self.id)
            }

    def statuses(self):
        with transaction() as db:
            found = slots.of_recording(db, fetch(db, Recording, self.id))
        return {f"{slot.span.annotation_id}:{slot.stage}": slot.status for slot in found}

    def span(self, name):
        return rows(Span, Span.annotation_id == name, Span.recording_id == self.id)[0]


def change(row, **values):
    with transaction() as db:
        fetch(db, type(row), row.id).sqlmodel_update(values)


def finish(job=None):
    """Carry out that job, or else the one that is queued."""
    (job,) = [job] if job else rows(Job, Job.state == "queued")
    work_on(job.id)
    return rows(Job, Job.id == job.id)[0]
