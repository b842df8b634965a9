"""Contrast sets to test against, stored as the writer would store them."""

import json
import re

from benchside.analysis.contrast import QUESTIONS, SetKind
from benchside.db import fetch, transaction
from benchside.db.tables import Recording
from benchside.projects import service as projects
from benchside.prompts.context import DraftQuestion
from benchside.questions import contrast_sets, generation, item_store, slots
from benchside.questions import service as questions
from benchside.recordings import service as recordings
from tests.questions.bench import MODEL, finish, reply
from tests.support.world import load, save

REMARKS = {
    "I swirl it so the liquid wets the whole wall.": "So that the whole wall is wetted.",
    "A second rinse, so nothing stays behind.": "So that nothing is left behind.",
    "Drop by drop now, or I overshoot the endpoint.": "So that the endpoint is not passed.",
    "The lid goes on, because this solvent evaporates.": "So that no solvent escapes.",
    "I crouch here to read the meniscus properly.": "So that the level is read correctly.",
    "White paper under it makes the pink show sooner.": "So that a faint colour can be seen.",
    "I tap the tip to free that air bubble.": "So that no air is trapped.",
}


def load_remarks(folder, remarks=REMARKS):
    """Import a recording with one stage1 span for each remark, so far apart that no clips overlap."""
    lines = [
        {"id": n, "start": 200 * n + 100, "end": 200 * n + 108, "text": text, "speaker": "SPEAKER_00"}
        for n, text in enumerate(remarks)
    ]
    spans = [
        {
            "id": f"remark{line['id']}",
            "start": line["start"],
            "end": line["end"],
            "category": "INTENT_REASONING",
            "transcript_text": line["text"],
            "transcript_line_ids": [line["id"]],
        }
        for line in lines
    ]
    save(folder / "transcripts" / f"{folder.name}_transcript.json", lines)
    save(folder / "annotations" / "label_annotations.json", {"video": "video.mp4", "annotations": spans})
    load(folder)
    with transaction() as db:
        return recordings.named(db, projects.named(db, "default").id, folder.name)


def add_set(recording):
    """Make a set of the first three spans of `load_remarks` that have no item. Return its members."""
    with transaction() as db:
        due = [slot for slot in slots.of_recording(db, recording) if slot.due and slot.stage == "stage1"]
        members = []
        for slot in due[:3]:
            draft = DraftQuestion("Why?", REMARKS[slot.span.quote], cue="Handles the flask.")
            item = item_store.new_item(recording, slot)
            item.model = "openai:writer"
            members.append((item, draft.answer, item_store.fields_from_draft(db, recording, slot, draft)))
        item_store.store_set(db, recording, QUESTIONS[SetKind.REASON], members)
        return contrast_sets.members(db, members[0][0])


def remark_reply(request):
    """A writer that answers each remark with its reason, and groups the clips in threes as they come."""
    if "sets" in request.schema["properties"]:
        answers = re.findall(r"^Answer: (.*)", request.text, re.MULTILINE)
        members = [{"clip": number, "option": text} for number, text in enumerate(answers, 1)]
        sets = [{"kind": "reason", "members": members[at : at + 3]} for at in range(0, len(members) - 2, 3)]
        return json.dumps({"sets": sets})
    remark = re.search(r"^Remark: (.*)", request.text, re.MULTILINE)
    return reply(request, question="Why do they act so?", answer=REMARKS.get(remark and remark[1], "To mix."))


def write(recording, **options):
    with transaction() as db:
        wanted = generation.GenerateOptions(model=MODEL, stage="stage1", **options)
        job = generation.start(db, fetch(db, Recording, recording.id), wanted)
    return finish(job)


def drafts_of(recording):
    with transaction() as db:
        return questions.current(db, [recording.id], ["draft"])
