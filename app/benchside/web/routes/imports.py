from collections.abc import AsyncIterator
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Depends, Request, Response
from starlette.datastructures import UploadFile

from benchside.core.decoding import ENCODINGS
from benchside.core.text import normalise
from benchside.formats.jsonfile import MAX_BYTES
from benchside.imports import previews, uploads
from benchside.projects.labels import scheme
from benchside.recordings import service as recordings
from benchside.web.access import Db, Me, OwnerProject
from benchside.web.pages import render

router = APIRouter()


class UploadedFiles(NamedTuple):
    files: list[tuple[str, bytes]]
    name: str
    encoding: str
    as_suggestions: bool


async def _uploaded_files(project: OwnerProject, request: Request) -> AsyncIterator[UploadedFiles]:
    """A body this large is read only once its sender is known to be an owner."""
    async with request.form(max_files=uploads.MAX_FILES) as form:
        files = [each for each in form.getlist("files") if isinstance(each, UploadFile) and each.filename]
        name = str(form.get("recording") or form.get("name") or "")
        contents = [(normalise(each.filename or ""), await each.read()) for each in files]
        yield UploadedFiles(
            contents, name, str(form.get("encoding") or ""), form.get("as_suggestions") == "true"
        )


Uploaded = Annotated[UploadedFiles, Depends(_uploaded_files)]


@router.get("/projects/{project_id}/import")
def import_page(request: Request, project: OwnerProject, db: Db, recording: str = "") -> Response:
    return render(
        request,
        "imports/import.html",
        project=project,
        recordings=recordings.of_project(db, project.id),
        selected_id=recording,
        max_bytes=MAX_BYTES,
    )


@router.post("/projects/{project_id}/import/preview", max_body_size=MAX_BYTES)
def preview_import(request: Request, project: OwnerProject, uploaded: Uploaded, db: Db) -> Response:
    plan = uploads.plan(db, project.id, *uploaded)
    return render(
        request,
        "imports/preview.html",
        project=project,
        plan=plan,
        as_suggestions=uploaded.as_suggestions,
        encodings=ENCODINGS,
        files=[(document, previews.sections_of(document)) for document in plan.documents],
        targets=[(each.name, recordings.named(db, project.id, each.name)) for each in plan.bundles],
        hues={label.name: label.hue for label in scheme(db, project.id)},
    )


@router.post("/projects/{project_id}/import", max_body_size=MAX_BYTES)
def import_files(request: Request, project: OwnerProject, uploaded: Uploaded, db: Db, me: Me) -> Response:
    additions = uploads.store(db, me, project.id, uploads.plan(db, project.id, *uploaded))
    stored = [(recordings.get_or_create(db, project.id, name), added) for name, added in additions.items()]
    return render(request, "imports/stored.html", project=project, stored=stored)
