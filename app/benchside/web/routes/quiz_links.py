"""The owner's page of a release's quizzes."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from benchside.db import fetch
from benchside.db.tables import Project
from benchside.publishing.quizzes import links, participants, turnout
from benchside.web.access import Db, Me, OwnerRelease
from benchside.web.forms import FormFlag
from benchside.web.guards import LOOPBACK
from benchside.web.pages import changed, dialog, render
from benchside.web.urls import url_for

router = APIRouter()

FormNumber = Annotated[int, Form()]


@router.get("/releases/{release_id}/quizzes")
def quizzes_page(request: Request, release: OwnerRelease, db: Db) -> Response:
    return render(
        request,
        "quiz_links/list.html",
        project=fetch(db, Project, release.project_id),
        release=release,
        turnouts=[turnout.of_quiz(db, each) for each in links.of_release(db, release)],
        links=links,
        max_participants=participants.MAX_PARTICIPANTS,
    )


@router.post("/releases/{release_id}/quizzes")
def make_quiz(
    request: Request,
    release: OwnerRelease,
    db: Db,
    me: Me,
    questions: FormNumber,
    sample: FormNumber,
    days: FormNumber,
) -> Response:
    token = links.make(db, me, release, questions, sample, days)
    response = dialog(
        "people/link.html",
        link=str(request.base_url).rstrip("/") + url_for("quiz_page", token=token),
        is_local=request.url.hostname in LOOPBACK,
        effect="Everyone can use the same link, and nobody needs an account.",
    )
    response.headers["HX-Trigger"] += ", changed"
    return response


@router.delete("/releases/{release_id}/quizzes/{quiz_id}")
def revoke_quiz(release: OwnerRelease, quiz_id: str, db: Db, me: Me) -> Response:
    links.revoke(db, me, links.get(db, release, quiz_id))
    return changed()


@router.put("/releases/{release_id}/quizzes/{quiz_id}/participants/{participant_id}")
def leave_out_participant(
    release: OwnerRelease, quiz_id: str, participant_id: str, db: Db, me: Me, left_out: FormFlag = False
) -> Response:
    turnout.set_left_out(db, me, links.get(db, release, quiz_id), participant_id, left_out)
    return changed()
