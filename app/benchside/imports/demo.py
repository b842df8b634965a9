import json

from sqlmodel import Session, col, select, update

from benchside.core.paths import bundled
from benchside.db.tables import Item, ItemState, Recording, SpanOrigin
from benchside.imports import service as imports
from benchside.imports.paths import read_bundles
from benchside.projects import service as projects
from benchside.recordings import media
from benchside.recordings import service as recordings

PROJECT = "Demo"


def add_demo(db: Session) -> None:
    """Add the bundled titration, once, with its model-written items waiting for review."""
    about = json.loads((bundled("demo") / "about.json").read_bytes())
    under_any_name = select(Recording).where(Recording.description == about["description"])
    if projects.named(db, PROJECT) or db.exec(under_any_name).first():
        return
    (bundle,) = read_bundles([bundled("demo") / "titration"])
    project = projects.create(db, PROJECT)
    project.field = about["field"]
    imports.store(db, project.id, bundle, SpanOrigin.MODEL)
    if job := media.start_import(db, project.id, bundle.name, bundle.media):
        job.auto_continue = True
    recording = recordings.get_or_create(db, project.id, bundle.name)
    recording.description = about["description"]
    db.exec(
        update(Item)
        .where(col(Item.recording_id) == recording.id)
        .values(state=ItemState.DRAFT, model=about["model"], prompt_version=about["prompt_version"])
    )
