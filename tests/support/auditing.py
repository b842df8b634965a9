"""Written drafts, what screening made of them, and blind runs over them."""

from string import ascii_uppercase

from benchside.db import fetch, transaction
from benchside.db.tables import Item, Project, Recording, Screening
from benchside.prompts.context import DraftQuestion
from benchside.questions import findings, item_store, screening, slots
from benchside.questions import service as questions
from tests.support.contrast import REMARKS
from tests.support.results import import_files
from tests.support.world import save


def add_drafts(recording, count):
    """Write an item for each of the first spans of `load_remarks` that have none."""
    with transaction() as db:
        due = [slot for slot in slots.of_recording(db, recording) if slot.due and slot.stage == "stage1"]
        items = []
        for slot in due[:count]:
            draft = DraftQuestion("Why is this done?", REMARKS[slot.span.quote], cue="Handles the flask.")
            items.append(item := item_store.new_item(recording, slot))
            item.model = "openai:writer"
            fields = item_store.fields_from_draft(db, recording, slot, draft)
            fields |= {
                "answer": draft.answer,
                "distractors": ["So that the pump runs slowly.", "So that some more gas can be saved."],
            }
            item_store.store(db, recording, item, fields, [])
        return items


def screen(items, test="guessable", *, failed=True, model="openai:sieve"):
    with transaction() as db:
        for item in (fetch(db, Item, each.id) for each in items):
            revision = questions.revision_of(db, item)
            screening.record(
                db, [Screening(revision_id=revision.id, test=test, model=model, failed=failed, message="So.")]
            )
            findings.recheck(db, fetch(db, Recording, item.recording_id), [item.id])


def answer_blind(recording, folder, model, is_right, limit=None):
    """Import a blind run over the recording. Where `is_right` gives None for a key, the model refuses."""
    with transaction() as db:
        items, project = (
            questions.current(db, [recording.id], findings.LIVE_STATES),
            fetch(db, Project, recording.project_id),
        )
    results = []
    for item, revision in items[:limit]:
        options, key = questions.as_asked(item, revision)
        replies = {True: ascii_uppercase[key], False: ascii_uppercase[not key], None: "I cannot tell."}
        asked = {"key": item.key, "stage": item.group, "question": revision.question, "prompt": ""}
        choices = {
            "choices": dict(zip(ascii_uppercase, options, strict=False)),
            "correct_letter": ascii_uppercase[key],
        }
        results.append(asked | choices | {"response": replies[is_right(item.key)]})
    document = {"dataset": recording.name, "model": model, "results": results}
    path = save(folder / f"eval_results_no_video_no_text_model_{model}.json", document)
    import_files(project, path)
    return path
