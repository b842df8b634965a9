from collections.abc import AsyncIterator
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Depends, Request, Response
from starlette.datastructures import UploadFile

from benchside.core.text import normalise
from benchside.formats.jsonfile import MAX_BYTES
from benchside.imports import previews, uploads
from benchside.projects.labels import scheme
from benchside.recordings import service as recordings
from benchside.web.access import Db, Me, OwnerProject
from benchside.web.pages import render

router = APIRouter()
large_bodies = APIRouter(max_body_size=MAX_BYTES)


class UploadedFiles(NamedTuple):
    files: list[tuple[str, bytes]]
    name: str


async def _chosen(project: OwnerProject, request: Request) -> AsyncIterator[UploadedFiles]:
    """A body this large is read only once its sender is known to be an owner."""
    async with request.form(max_files=uploads.MAX_FILES) as form:
        files = [each for each in form.getlist("files") if isinstance(each, UploadFile) and each.filename]
        name = str(form.get("recording") or form.get("name") or "")
        yield UploadedFiles([(normalise(each.filename or ""), await each.read()) for each in files], name)


Sent = Annotated[UploadedFiles, Depends(_chosen)]


@router.get("/projects/{project_id}/import")
def page(project: OwnerProject, db: Db, recording: str = "") -> Response:
    return render(
        "imports/import.html",
        project=project,
        recordings=recordings.of_project(db, project.id),
        chosen=recording,
        most_bytes=MAX_BYTES,
    )


@large_bodies.post("/projects/{project_id}/import/preview")
def preview(project: OwnerProject, sent: Sent, db: Db) -> Response:
    plan = uploads.plan(db, project.id, *sent)
    return render(
        "imports/preview.html",
        project=project,
        plan=plan,
        files=[(document, previews.sections_of(document)) for document in plan.documents],
        targets=[(each.name, recordings.named(db, project.id, each.name)) for each in plan.bundles],
        hues={label.name: label.hue for label in scheme(db, project.id)},
    )


@large_bodies.post("/projects/{project_id}/import")
def store(project: OwnerProject, sent: Sent, db: Db, me: Me) -> Response:
    news = uploads.store(db, me, project.id, uploads.plan(db, project.id, *sent))
    stored = [(recordings.get_or_create(db, project.id, name), added) for name, added in news.items()]
    return render("imports/stored.html", project=project, stored=stored)


router.include_router(large_bodies)
