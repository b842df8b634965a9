from collections.abc import AsyncIterator
from dataclasses import fields
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from pydantic import BaseModel, Field
from starlette.datastructures import FormData, UploadFile

from benchside.analysis.items import CHOICE_TASK
from benchside.core.decoding import Decoding
from benchside.core.errors import InputError
from benchside.core.paths import bundled
from benchside.core.templates import render_text
from benchside.core.wording import counted
from benchside.db import fetch
from benchside.db.tables import EVALUATION_KINDS, Recording, Revision
from benchside.evaluation import deleted_runs, hard_items, judgements
from benchside.evaluation.leaderboard import answers, captions, exports, groupings, layout
from benchside.evaluation.leaderboard import service as leaderboard
from benchside.evaluation.leaderboard.scope import BoardFilter, SplitChoice
from benchside.formats.conditions import Condition
from benchside.formats.inspect_log import MAX_LOG_BYTES
from benchside.imports import result_uploads
from benchside.imports.predictions import CONDITIONS
from benchside.jobs import service as jobs
from benchside.publishing import leaderboard_page as public_page
from benchside.questions.review import human_answers
from benchside.recordings import media
from benchside.recordings import service as recordings
from benchside.releases import service as releases
from benchside.web.access import Db, Me, OwnerProject, ReviewerItem, ReviewerProject, ReviewerRelease
from benchside.web.pages import changed, dialog, download, htmx_redirect, render
from benchside.web.urls import url_for

router = APIRouter()
AnswerQuery = Annotated[answers.AnswerFilter, Query()]


class PageQuery(BoardFilter):
    page: int = Field(1, ge=1)  # of a turned table


class ExportQuery(BoardFilter):
    format: Literal["csv", "md", "tex", "html", "svg"]


@router.get("/projects/{project_id}/leaderboard")
def leaderboard_page(
    request: Request, project: ReviewerProject, filters: Annotated[PageQuery, Query()], db: Db
) -> Response:
    board, its_recordings = leaderboard.board(db, project.id, filters), recordings.of_project(db, project.id)
    return render(
        request,
        "leaderboard/leaderboard.html",
        project=project,
        board=board,
        captions=captions,
        layout=layout,
        groupings=groupings.offered(its_recordings),
        page=filters.page,
        link=partial(_link, project.id, filters, page=None),
        missed=int(answers.missed_by_all(board).sum()),
        releases=releases.of_project(db, project.id),
        split_releases=leaderboard.split_releases(db, project.id, board),
        recordings=its_recordings,
        deleted=deleted_runs.rows(db, project.id, board.task.name),
        condition_of=Condition.parse,
        max_bytes=MAX_LOG_BYTES,
        blind_models=hard_items.blind_models(db, project.id),
        jobs=jobs.needing_attention(db, project.id, *EVALUATION_KINDS),
    )


@router.get("/projects/{project_id}/leaderboard/export")
def export_leaderboard(
    project: ReviewerProject, filters: Annotated[ExportQuery, Query()], db: Db
) -> Response:
    board, name = leaderboard.board(db, project.id, filters), f"leaderboard.{filters.format}"
    if not board.rows:
        raise InputError("No model has answered these items, so there is nothing to export.")
    if filters.format in exports.WRITERS:
        return download(exports.WRITERS[filters.format](board).encode(), name)
    folder = bundled("static") / "css"
    style = "".join(
        (folder / f"{each}.css").read_text("utf-8") for each in ("base", "components", "leaderboard")
    )
    page = render_text(
        "leaderboard/export.html",
        board=board,
        captions=captions,
        layout=layout,
        link=None,
        page=None,
        style=style,
    )
    return download(page.encode(), name)


@router.get("/releases/{release_id}/leaderboard")
def export_public_leaderboard(release: ReviewerRelease, db: Db, split: SplitChoice = "") -> Response:
    if not (files := public_page.files(db, release, split)):
        raise InputError("No model has answered this release's items, so there is nothing to export.")
    return download(files[public_page.FILE_NAME], public_page.FILE_NAME)


@router.get("/projects/{project_id}/leaderboard/answers")
def answers_page(request: Request, project: ReviewerProject, filters: AnswerQuery, db: Db) -> Response:
    board = leaderboard.board(db, project.id, filters)
    return render(
        request,
        "leaderboard/answers.html",
        project=project,
        board=board,
        filters=filters,
        captions=captions,
        link=partial(_link, project.id, filters),
        listing=answers.listing(db, board, filters),
        tabs=answers.TABS,
        layout=layout,
    )


@router.get("/items/{item_id}/responses")
def item_responses(
    request: Request,
    item: ReviewerItem,
    revision: str,
    run: Annotated[list[str], Query()],
    db: Db,
    me: Me,
    strict: bool = False,
) -> Response:
    """The responses show the key, so a later answer to the item by this person is not a blind one."""
    replies = answers.replies(db, item, revision, run, strict=strict)
    recording = fetch(db, Recording, item.recording_id)
    human_answers.record_key_view(db, item, me)
    return render(
        request,
        "leaderboard/replies.html",
        item=item,
        revision=fetch(db, Revision, revision),
        replies=replies,
        groups=answers.by_options(replies),
        recording=recording,
        unplayable=media.why_unplayable(db, recording),
    )


@router.put("/items/{item_id}/responses/{response_id}/verdict")
def set_verdict(
    request: Request,
    item: ReviewerItem,
    response_id: str,
    verdict: Annotated[Literal["correct", "incorrect"], Form()],
    db: Db,
    me: Me,
) -> Response:
    judgement = judgements.rule(db, me, item, response_id, verdict)
    return render(request, "leaderboard/verdict.html", item=item, judgement=judgement)


@router.post("/projects/{project_id}/leaderboard/rescore")
def rescore(project: OwnerProject, filters: AnswerQuery, db: Db, me: Me) -> Response:
    row = leaderboard.board(db, project.id, filters).row(filters.row) if filters.row else None
    changed = leaderboard.rescore(db, me, project.id, row)
    return _report_dialog(
        "Rescored", [f"The raw replies were read again, and {counted(changed, 'answer')} changed."]
    )


@router.post("/projects/{project_id}/leaderboard/deletions")
def delete_runs(project: OwnerProject, db: Db, me: Me, task: str = CHOICE_TASK, row: str = "") -> Response:
    deleted_runs.delete_row(db, me, project.id, task, row)
    return htmx_redirect(url_for("leaderboard_page", project_id=project.id, task=task))


@router.delete("/projects/{project_id}/leaderboard/deletions")
def restore_runs(project: OwnerProject, db: Db, me: Me, task: str = CHOICE_TASK, row: str = "") -> Response:
    deleted_runs.restore_row(db, me, project.id, task, row)
    return changed()


async def _uploaded_form(project: OwnerProject, request: Request) -> AsyncIterator[FormData]:
    """A body this large is read only once its sender is known to be an owner. Its files wait on disk."""
    async with request.form() as form:
        yield form


@router.post("/projects/{project_id}/results", max_body_size=MAX_LOG_BYTES)
def import_results(
    project: OwnerProject, form: Annotated[FormData, Depends(_uploaded_form)], db: Db, me: Me
) -> Response:
    """Where a file leaves something open, a dialog asks, and sends the files again with the choices."""
    files = [
        (each.filename or "", each.file) for each in form.getlist("files") if isinstance(each, UploadFile)
    ]
    if not files:
        raise InputError("Choose one or more result files.")
    given = {each.name: list(map(str, form.getlist(each.name))) for each in fields(result_uploads.Choices)}
    with Decoding().applied() as decoding:
        uploads = result_uploads.read(db, project.id, files, result_uploads.Choices(**given))
        if uploads.need_choices:
            return dialog(
                "leaderboard/import.html", project=project, files=uploads.predictions, conditions=CONDITIONS
            )
        report = result_uploads.store(db, me, project.id, uploads)
    lines = [f"Added {each}." for each in report.added] or ["These answers were here already."]
    return _report_dialog("Imported", lines, *decoding.notes.values(), *report.warnings)


def _report_dialog(title: str, lines: list[str], *warnings: str) -> Response:
    response = dialog("leaderboard/report.html", title=title, lines=lines, warnings=warnings)
    response.headers["HX-Trigger"] += ", changed"
    return response


def _link(project_id: str, filters: BaseModel, route: str, **changes: object) -> str:
    """The path of a leaderboard route under the same filters. A filter that is set to None is left out."""
    values = filters.model_dump(exclude_defaults=True) | changes
    return url_for(route, project_id=project_id, **{name: value for name, value in values.items() if value})
