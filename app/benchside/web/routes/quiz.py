"""The owner's page of a release's quizzes, and the pages that a link opens to anyone."""

import secrets
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Cookie, Depends, Form, Request, Response
from fastapi.responses import FileResponse, PlainTextResponse

from benchside.core.errors import ConflictError, InputError, NotFoundError
from benchside.db import fetch
from benchside.db.tables import Project, Quiz
from benchside.projects import accounts
from benchside.projects import service as projects
from benchside.projects.tokens import digest
from benchside.publishing.quizzes import cutting, links, participants, turnout
from benchside.web.access import Db, Me, OwnerRelease, SignInToken, anyone
from benchside.web.forms import FormFlag, FormText
from benchside.web.guards import LOOPBACK
from benchside.web.pages import changed, dialog, redirect, render
from benchside.web.urls import url_for

router = APIRouter()

COOKIE, COOKIE_LIFETIME = "benchside_quiz", timedelta(days=365)
# The address holds the token. With "no-referrer", a form sent over plain HTTP would not name its origin.
NO_PATH_IN_REFERER = {"Referrer-Policy": "strict-origin", "X-Robots-Tag": "noindex"}
PUBLIC = [Depends(anyone)]
Browser = Annotated[str, Cookie(alias=COOKIE)]
FormNumber = Annotated[int, Form()]


@router.get("/releases/{release_id}/quizzes")
def quizzes_page(request: Request, release: OwnerRelease, db: Db) -> Response:
    return render(
        request,
        "quiz/links.html",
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


@router.get("/quiz/{token}", dependencies=PUBLIC)
def quiz_page(
    request: Request, token: str, db: Db, browser: Browser = "", sign_in_token: SignInToken = ""
) -> Response:
    """Link previews and crawlers come here too, so nobody becomes a participant by it."""
    try:
        quiz = links.find_open(db, token)
    except NotFoundError as error:
        return _notice(request, 404, "This quiz is not open", error)
    if (person := participants.find(db, quiz, browser)) is None:
        response = _page(request, "welcome", quiz=quiz, is_member=_is_member(db, quiz, sign_in_token))
        # The cookie comes before Begin, so that a double tap sends the same one twice.
        response.set_cookie(
            COOKIE,
            browser or secrets.token_urlsafe(),
            max_age=int(COOKIE_LIFETIME.total_seconds()),
            path="/quiz",
            httponly=True,
            samesite="lax",
            secure=request.url.scheme == "https",
        )
        return response
    so_far = participants.progress(db, quiz, person)
    if not so_far.remaining:
        return _page(request, "finished", number=person.number, answered=so_far.answered)
    if (question := participants.current_question(db, so_far)) is None:
        return _page(request, "waiting", is_under_way=cutting.start(db, quiz).unfinished)
    return _page(
        request,
        "question",
        token=token,
        question=question,
        position=so_far.position,
        answered=so_far.answered,
        total=so_far.answered + len(so_far.remaining),
    )


@router.post("/quiz/{token}", dependencies=PUBLIC)
def begin_quiz(
    request: Request, token: str, db: Db, browser: Browser = "", sign_in_token: SignInToken = ""
) -> Response:
    try:
        quiz = links.find_open(db, token)
        participants.begin(db, quiz, browser, is_member=_is_member(db, quiz, sign_in_token))
    except NotFoundError as error:
        return _notice(request, 404, "This quiz is not open", error)
    except (InputError, ConflictError) as error:
        return _notice(request, 409, "You cannot begin", error)
    return redirect(url_for("quiz_page", token=token))


@router.post("/quiz/{token}/{position}", dependencies=PUBLIC)
def answer_quiz(
    request: Request, token: str, position: int, db: Db, letter: FormText = "", browser: Browser = ""
) -> Response:
    try:
        quiz = links.find_open(db, token)
        if person := participants.find(db, quiz, browser):
            participants.answer(db, quiz, person, position, letter)
    except NotFoundError as error:
        return _notice(request, 404, "This quiz is not open", error)
    except InputError as error:
        return _notice(request, 422, "Your answer was not saved", error)
    return redirect(url_for("quiz_page", token=token))


@router.get("/quiz/{token}/{position}/video", dependencies=PUBLIC)
def quiz_video(token: str, position: int, db: Db, browser: Browser = "") -> Response:
    """Only the current question's. A file's date would tell the order of the clips, so none is given."""
    try:
        quiz = links.find_open(db, token)
    except NotFoundError as error:
        return PlainTextResponse(str(error), 404)
    person = participants.find(db, quiz, browser)
    so_far = person and participants.progress(db, quiz, person)
    if not (
        so_far and so_far.position == position and (question := participants.current_question(db, so_far))
    ):
        return PlainTextResponse("This video is no longer shown. Reload the page.", 404)
    headers = {
        "Cache-Control": "no-store",
        "Last-Modified": "Thu, 01 Jan 1970 00:00:00 GMT",
        "ETag": f'"{digest(browser + question.video.name)}"',
    }
    return FileResponse(question.video, media_type="video/mp4", headers=headers | NO_PATH_IN_REFERER)


def _is_member(db: Db, quiz: Quiz, sign_in_token: str) -> bool:
    account = accounts.signed_in(db, sign_in_token)
    return bool(account and projects.role_of(db, quiz.project_id, account))


def _page(request: Request, name: str, status: int = 200, **context: object) -> Response:
    response = render(request, f"quiz/{name}.html", status, **context)
    response.headers.update(NO_PATH_IN_REFERER)
    return response


def _notice(request: Request, status: int, heading: str, error: Exception) -> Response:
    """Unlike the usual page of an error, it leads to nothing else of Benchside."""
    return _page(request, "notice", status, heading=heading, message=str(error))
