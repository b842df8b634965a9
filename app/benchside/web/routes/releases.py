from functools import partial

from fastapi import APIRouter, Request, Response

from benchside.core.wording import applicable
from benchside.db.tables import JobKind
from benchside.evaluation import hard_items, plans
from benchside.formats import markdown
from benchside.formats.interview import INTERVIEW_FILE_NAME
from benchside.jobs import service as jobs
from benchside.operations import freezing
from benchside.publishing import exporting
from benchside.questions import service as questions
from benchside.recordings import fields
from benchside.recordings import service as recordings
from benchside.releases import (
    deleted_releases,
    downloads,
    exports,
    folder,
    later_exclusions,
    omissions,
)
from benchside.releases import service as releases
from benchside.releases.export_formats import ExportFormat
from benchside.web.access import Db, Me, OwnerProject, OwnerRecording, ReviewerProject, ReviewerRelease
from benchside.web.forms import FormList, FormText
from benchside.web.pages import changed, download, render

router = APIRouter()


@router.get("/projects/{project_id}/releases")
def releases_page(request: Request, project: ReviewerProject, db: Db) -> Response:
    its_recordings = recordings.of_project(db, project.id)
    recording_ids = [each.id for each in its_recordings]
    open_jobs = jobs.needing_attention(db, project.id, JobKind.FREEZE)
    return render(
        request,
        "releases/releases.html",
        project=project,
        jobs=open_jobs,
        releases=releases.of_project(db, project.id),
        deleted=deleted_releases.of_project(db, project.id),
        counts=questions.counts_by_state(db, project.id),
        blind_models=hard_items.blind_models(db, project.id),
        tasks=plans.tasks_in(db, recording_ids),
        left_out=omissions.left_out(db, recording_ids),
        written_earlier=omissions.written_earlier_note(db, recording_ids),
        excluded_note=partial(later_exclusions.note, db),
        as_html=markdown.as_html,
        stale=releases.stale_note(db, recording_ids),
        items_left=releases.items_left(db, project.id),
        field_names=list(fields.in_use(its_recordings)),
        next_name=releases.next_name(db, project.id),
    )


@router.post("/projects/{project_id}/releases")
def freeze_release(
    project: OwnerProject, db: Db, me: Me, field: FormList, name: FormText = "", hard_by: FormText = ""
) -> Response:
    freezing.start(db, me, project, name, hard_by, field)
    return changed()


@router.delete("/projects/{project_id}/releases/{release_id}")
def delete_release(project: OwnerProject, release_id: str, db: Db, me: Me) -> Response:
    exporting.delete_release(db, me, project.id, release_id)
    return changed()


@router.post("/projects/{project_id}/releases/{release_id}/restore")
def restore_release(project: OwnerProject, release_id: str, db: Db, me: Me) -> Response:
    deleted_releases.restore(db, me, project.id, release_id)
    return changed()


@router.get("/releases/{release_id}/export")
def download_release(
    release: ReviewerRelease, db: Db, public: bool = False, format: ExportFormat = ExportFormat.VQA
) -> Response:
    return download(*downloads.of_release(db, release, format, public=public))


@router.get("/releases/{release_id}/leaks")
def release_leaks(request: Request, release: ReviewerRelease, db: Db) -> Response:
    parts = exports.of_release(db, release)
    leaks = exports.leaks_with_item_ids(db, release, parts)
    return render(request, "releases/download.html", release=release, parts=parts, leaks=leaks)


@router.get("/recordings/{recording_id}/export")
def download_recording(
    recording: OwnerRecording, db: Db, format: ExportFormat = ExportFormat.VQA
) -> Response:
    name = "_".join(applicable(recording.name, format != ExportFormat.VQA and format))
    return download(downloads.archive_of(db, [recording], format), f"{name}.zip")


@router.get("/recordings/{recording_id}/passages")
def download_passages(recording: OwnerRecording, db: Db) -> Response:
    return download(folder.interview_file(db, recording), INTERVIEW_FILE_NAME)
