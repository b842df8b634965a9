"""The demonstration project, from the files that `scripts/make_demo` made."""

import json
from typing import Any

from sqlmodel import Session, col, select, update

from benchside.core.paths import bundled
from benchside.db.tables import (
    Candidate,
    ClipState,
    ItemState,
    Recording,
    Review,
    Run,
    Scene,
    Span,
    SpanOrigin,
    TimelineEntry,
)
from benchside.imports import results
from benchside.imports import service as imports
from benchside.imports.bundles import Bundle
from benchside.imports.paths import read_bundles
from benchside.projects import service as projects
from benchside.questions import item_store, slots
from benchside.questions import service as questions
from benchside.recordings import media
from benchside.recordings import service as recordings
from benchside.releases import service as releases
from benchside.timeline import entries

PROJECT = "Demo"
# Every version's description begins so, and a home that has one of them gets no other.
_OPENING = "Synthetic: a drawn titration with generated voices."


def add_demo(db: Session) -> None:
    under_any_name = select(Recording).where(col(Recording.description).startswith(_OPENING))
    if projects.named(db, PROJECT) or db.exec(under_any_name).first():
        return
    about, bundles = _read("about"), read_bundles([bundled("demo") / "titration"])
    project = projects.create(db, PROJECT)
    project.field = about["field"]
    titration, interview = (_add(db, project.id, each, about["descriptions"][each.name]) for each in bundles)
    _credit_model(db, titration, interview, about["model"])
    _restore_drafts(db, titration, about["model"])
    _restore_reviews(db, titration, about["model"])
    results.store(db, None, project.id, bundles[0].results)
    release = releases.freeze(db, None, recordings.Selection(project, [titration, interview]))
    for run in db.exec(select(Run).filter_by(project_id=project.id)):
        run.release_id, run.variant = release.id, about["variants"].get(run.setting, "")


def _read(name: str) -> dict[str, Any]:
    return dict(json.loads((bundled("demo") / f"{name}.json").read_bytes()))


def _add(db: Session, project_id: str, bundle: Bundle, description: str) -> Recording:
    imports.store(db, project_id, bundle)
    media.start_import(db, project_id, bundle.name, bundle.media)
    recording = recordings.get_or_create(db, project_id, bundle.name)
    recording.description = description
    return recording


def _credit_model(db: Session, titration: Recording, interview: Recording, model: str) -> None:
    """An import takes its files for the work of people."""
    spans = update(Span).where(col(Span.recording_id).in_([titration.id, interview.id]))
    db.exec(spans.values(origin=SpanOrigin.MODEL))
    for table in Scene, ClipState, TimelineEntry:
        db.exec(update(table).where(col(table.recording_id) == titration.id).values(made_by=model))
    titration.timeline_basis = entries.source_digest(db, titration.id)


def _restore_drafts(db: Session, titration: Recording, model: str) -> None:
    """Put back what the writer recorded and an export leaves out."""
    drafts = _read("drafts")
    for slot in slots.of_recording(db, titration):
        draft = drafts.get(f"{slot.span.annotation_id}:{slot.stage}")
        if draft and slot.written:
            item, revision = slot.written
            item.state, item.position, item.model, item.saw_video = ItemState.DRAFT, None, model, True
            item.prompt_version, revision.cue = draft["prompt_version"], draft["cue"]
            db.add_all(Candidate(item_id=item.id, **each) for each in draft["candidates"])
        elif draft:
            item_store.record_failure(db, slot, draft["declined"], model, declined=True)


def _restore_reviews(db: Session, titration: Recording, model: str) -> None:
    reviews = _read("reviews")
    for item, revision in questions.current(db, [titration.id], [ItemState.DRAFT]):
        if review := reviews.get(item.key):
            item.state = ItemState(review["decision"])
            db.add(Review(revision_id=revision.id, model=model, **review))
