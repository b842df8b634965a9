"""Looking at contrast sets under review, and drafts that could join one."""

from benchside.db import fetch, transaction
from benchside.db.tables import Item, Recording, Screening
from benchside.prompts.context import DraftQuestion
from benchside.questions import contrast_sets, findings, item_store, screening, slots
from benchside.questions.service import RevisionFields
from tests.support.contrast import REMARKS
from tests.support.desk import stored


def items_of(members):
    return [each.item for each in members]


def states(items):
    return [stored(item).item.state for item in items]


def versions(items):
    return [stored(item).item.version for item in items]


def is_whole(item):
    with transaction() as db:
        return contrast_sets.of_item(db, fetch(db, Item, item.id)).is_whole


def queue_of(client, recording, **filters):
    filters = {"recording": recording.id} | filters
    return client.get(f"/projects/{recording.project_id}/queue", params=filters).json()


def add_written(recording):
    """Give the first span of `load_remarks` that has no item a draft with written distractors."""
    with transaction() as db:
        slot = next(slot for slot in slots.of_recording(db, recording) if slot.due and slot.stage == "stage1")
        draft = DraftQuestion(f"Why this, at {slot.span.start:g}?", REMARKS[slot.span.quote], cue="Leans in.")
        item = item_store.new_item(recording, slot)
        item.model = "openai:writer"
        options = RevisionFields(
            answer=draft.answer, distractors=["So that it stays warm.", "So that it is safe to hold."]
        )
        item_store.store(
            db, recording, item, item_store.fields_from_draft(db, recording, slot, draft) | options, []
        )
        return item


def add_screening(item, test, message, *, failed, reasoning=""):
    details = {"test": test, "model": "openai:judge", "failed": failed, "reasoning": reasoning}
    result = Screening(revision_id=stored(item).revision.id, message=message, **details)
    with transaction() as db:
        screening.record(db, [result])
        findings.recheck(db, fetch(db, Recording, item.recording_id), [item.id])
