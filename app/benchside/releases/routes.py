from typing import Annotated

from fastapi import APIRouter, Form, Response

from benchside.errors import InputError
from benchside.evaluation import hardness, plans
from benchside.formats.interview import FILE_NAME as INTERVIEW_FILE
from benchside.questions import service as questions
from benchside.recordings import service as recordings
from benchside.releases import folder, layouts, packing
from benchside.releases import service as releases
from benchside.releases.archives import zipped
from benchside.releases.layouts import Layout
from benchside.web.access import (
    Db,
    Me,
    MyRelease,
    OwnedProject,
    OwnedRecording,
    ReviewedProject,
)
from benchside.web.pages import changed, download, render
from benchside.wording import given

router = APIRouter()
Text = Annotated[str, Form()]


@router.get("/projects/{project_id}/releases")
def releases_page(project: ReviewedProject, db: Db) -> Response:
    return render(
        "releases/releases.html",
        project=project,
        releases=releases.of_project(db, project.id),
        counts=questions.counts_by_state(db, project.id),
        filters=hardness.filters(db, project.id),
        tasks=plans.tasks_in(db, [each.id for each in recordings.of_project(db, project.id)]),
        next_name=releases.next_name(db, project.id),
    )


@router.post("/projects/{project_id}/releases")
def freeze(project: OwnedProject, db: Db, me: Me, name: Text = "", hard_by: Text = "") -> Response:
    everything = recordings.Selection(project, recordings.of_project(db, project.id))
    releases.freeze(db, everything, name, author_id=me.id, hard_by=hard_by)
    return changed()


@router.get("/releases/{release_id}/export")
def download_release(
    release: MyRelease, db: Db, public: bool = False, format: Layout = Layout.VQA
) -> Response:
    if format == Layout.SPACEWALK:
        raise InputError(
            "Those tasks hold a transcript, so only an owner exports them, from a recording's timeline."
        )
    parts = packing.frozen(db, release)
    files = layouts.files(format, packing.for_the_public(parts) if public else parts, release)
    return download(
        zipped(files),
        "_".join(given(release.name, public and "public", format != Layout.VQA and format)) + ".zip",
    )


@router.get("/releases/{release_id}/leaks")
def leaks(release: MyRelease, db: Db) -> Response:
    parts = packing.frozen(db, release)
    ids = {(item.recording_id, item.key): item.id for item, _ in releases.items_of(db, release)}
    return render(
        "releases/leaks.html", release=release, parts=parts, leaks=packing.leaks(db, parts), ids=ids
    )


@router.get("/recordings/{recording_id}/export")
def download_recording(recording: OwnedRecording, db: Db, format: Layout = Layout.VQA) -> Response:
    timed = format == Layout.SPACEWALK
    files = layouts.files(format, packing.present(db, [recording], full=timed, with_items=not timed), None)
    return download(zipped(files), "_".join(given(recording.name, format != Layout.VQA and format)) + ".zip")


@router.get("/recordings/{recording_id}/passages")
def download_passages(recording: OwnedRecording, db: Db) -> Response:
    return download(folder.interview_file(db, recording), INTERVIEW_FILE)
