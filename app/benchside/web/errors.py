"""Shows an error as a page to someone who is navigating, and as one plain sentence to a script."""

from collections.abc import Callable

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse, Response
from sqlalchemy.exc import StatementError
from starlette.exceptions import HTTPException

from benchside.core.errors import (
    BenchsideError,
    ConflictError,
    DiskFullError,
    ForbiddenError,
    InputError,
    NotFoundError,
    ThrottledError,
)
from benchside.core.failures import explained
from benchside.web.access import SignInRequiredError
from benchside.web.pages import redirect, render
from benchside.web.urls import url_for

STATUS = {
    InputError: 422,
    NotFoundError: 404,
    ConflictError: 409,
    SignInRequiredError: 401,
    ForbiddenError: 403,
    ThrottledError: 429,
    DiskFullError: 507,
}


def add_error_handlers(app: FastAPI, respond: Callable[[Request, Exception], Response]) -> None:
    def respond_if_explained(request: Request, error: Exception) -> Response:
        """Anything else goes on to be logged with its traceback."""
        if known := explained(error):
            return respond(request, known)
        raise error

    for kind in (BenchsideError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, respond)
    for failure in (OSError, StatementError, UnicodeEncodeError):
        app.add_exception_handler(failure, respond_if_explained)


def show_error(request: Request, error: Exception) -> Response:
    status, message = describe(error)
    if "text/html" not in request.headers.get("accept", "") or "hx-request" in request.headers:
        return PlainTextResponse(message, status)
    if isinstance(error, SignInRequiredError):
        here = f"{request.url.path}?{request.url.query}".rstrip("?")
        back = here if request.method == "GET" else url_for("projects_page")
        return redirect(url_for("sign_in_page", next=back))
    return render(request, "error.html", status, message=message)


def describe(error: Exception) -> tuple[int, str]:
    if isinstance(error, BenchsideError):
        return STATUS.get(type(error), 500), str(error)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return 422, f"{first['loc'][-1]}: {first['msg']}."
    if isinstance(error, HTTPException):
        if known := explained(error):  # met while the request's body was being read
            return describe(known)
        return error.status_code, "There is no such page." if error.status_code == 404 else error.detail
    return 500, "Something went wrong in Benchside. Try again; the details are in the server's terminal."
