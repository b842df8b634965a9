"""The pages that a quiz's link opens to anyone."""

import secrets
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Cookie, Depends, Request, Response
from fastapi.responses import FileResponse, PlainTextResponse

from benchside.core.errors import ConflictError, InputError
from benchside.db.tables import Quiz
from benchside.projects import accounts
from benchside.projects import service as projects
from benchside.projects.tokens import digest
from benchside.publishing.quizzes import cutting, links, participants
from benchside.web.access import Db, SignInToken, anyone
from benchside.web.forms import FormText
from benchside.web.pages import redirect, render
from benchside.web.urls import url_for

router = APIRouter()

COOKIE, COOKIE_LIFETIME = "benchside_quiz", timedelta(days=365)
# The address holds the token. With "no-referrer", a form sent over plain HTTP would not name its origin.
NO_PATH_IN_REFERER = {"Referrer-Policy": "strict-origin", "X-Robots-Tag": "noindex"}
PUBLIC = [Depends(anyone)]
Browser = Annotated[str, Cookie(alias=COOKIE)]


def _open_quiz(token: str, db: Db) -> Quiz:
    return links.find_open(db, token)


OpenQuiz = Annotated[Quiz, Depends(_open_quiz)]


def _is_member(db: Db, quiz: OpenQuiz, sign_in_token: SignInToken = "") -> bool:
    account = accounts.signed_in(db, sign_in_token)
    return bool(account and projects.role_of(db, quiz.project_id, account))


IsMember = Annotated[bool, Depends(_is_member)]


def show_not_open(request: Request, error: Exception) -> Response:
    return _notice(request, 404, "This quiz is not open", error)


@router.get("/quiz/{token}", dependencies=PUBLIC)
def quiz_page(
    request: Request, token: str, quiz: OpenQuiz, is_member: IsMember, db: Db, browser: Browser = ""
) -> Response:
    """Link previews and crawlers come here too, so nobody becomes a participant by it."""
    if (person := participants.find(db, quiz, browser)) is None:
        response = _page(request, "welcome", quiz=quiz, is_member=is_member)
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
    request: Request, token: str, quiz: OpenQuiz, is_member: IsMember, db: Db, browser: Browser = ""
) -> Response:
    try:
        participants.begin(db, quiz, browser, is_member=is_member)
    except (InputError, ConflictError) as error:
        return _notice(request, 409, "You cannot begin", error)
    return redirect(url_for("quiz_page", token=token))


@router.post("/quiz/{token}/{position}", dependencies=PUBLIC)
def answer_quiz(
    request: Request,
    token: str,
    quiz: OpenQuiz,
    position: int,
    db: Db,
    letter: FormText = "",
    browser: Browser = "",
) -> Response:
    try:
        if person := participants.find(db, quiz, browser):
            participants.answer(db, quiz, person, position, letter)
    except InputError as error:
        return _notice(request, 422, "Your answer was not saved", error)
    return redirect(url_for("quiz_page", token=token))


@router.get("/quiz/{token}/{position}/video", dependencies=PUBLIC)
def quiz_video(quiz: OpenQuiz, position: int, db: Db, browser: Browser = "") -> Response:
    """Only the current question's. A file's date would tell the order of the clips, so none is given."""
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


def _page(request: Request, name: str, status: int = 200, **context: object) -> Response:
    response = render(request, f"quiz/{name}.html", status, **context)
    response.headers.update(NO_PATH_IN_REFERER)
    return response


def _notice(request: Request, status: int, heading: str, error: Exception) -> Response:
    """Unlike the usual page of an error, it leads to nothing else of Benchside."""
    return _page(request, "notice", status, heading=heading, message=str(error))
