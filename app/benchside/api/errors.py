"""Gives every failure the same shape, wherever it comes from."""

from collections.abc import Mapping
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from benchside.api.schemas import Reply
from benchside.web.errors import describe

CODES = {
    400: "bad_request",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    422: "invalid",
    429: "throttled",
    500: "server_error",
    507: "disk_full",
}
MAX_PROBLEMS = 5
TOO_LARGE = "The request's body is too large. Send less at a time."


class Error(Reply):
    """The body of every response whose status is 400 or more."""

    code: str
    """A word for a script to test. It goes with the status."""
    message: str
    """The cause and the remedy, for a person to read. Its wording may change."""


# Naming a default response also keeps FastAPI's own shape for status 422 out of the document.
ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {"default": {"model": Error, "description": "A failure."}}


def respond(request: Request, error: Exception) -> Response:
    status, message = describe(error)
    if isinstance(error, RequestValidationError):
        message = " ".join(_problem(each) for each in error.errors()[:MAX_PROBLEMS])
    elif isinstance(error, HTTPException) and status in (404, 405):
        message = f"The API has no {request.method} {request.url.path}."
    return _response(status, message, error.headers if isinstance(error, HTTPException) else None)


def _problem(problem: Mapping[str, Any]) -> str:
    if problem["type"] == "json_invalid":
        return f"The body is not valid JSON: {problem['ctx']['error']}, at character {problem['loc'][1]}."
    if problem["loc"] == ("body",) and isinstance(problem["input"], bytes):
        return "Send the body as JSON, with “Content-Type: application/json”."
    place = ".".join(map(str, problem["loc"][1:] or problem["loc"]))
    return f"{place}: {problem['msg'].removeprefix('Value error, ').rstrip('.')}."


def _response(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    # A message may quote half of a character that was sent, which could not be encoded.
    message = TOO_LARGE if status == 413 else message.encode(errors="replace").decode()
    error = Error(code=CODES.get(status, CODES[500 if status >= 500 else 400]), message=message)
    return JSONResponse(error.model_dump(), status, {**(headers or {}), **challenge})


def with_json_refusals(app: ASGIApp) -> ASGIApp:
    """The Host check and the limit on bodies answer in plain text, and pass by the error handlers."""

    async def call(scope: Scope, receive: Receive, send: Send) -> None:
        refusal: int | None = None

        async def send_as_json(message: Message) -> None:
            nonlocal refusal
            if refusal:
                await _response(refusal, message["body"].decode())(scope, receive, send)
            elif message["type"] == "http.response.start" and _is_plain_refusal(message):
                refusal = message["status"]
            else:
                await send(message)

        await app(scope, receive, send_as_json)

    return call


def _is_plain_refusal(start: Message) -> bool:
    return start["status"] >= 400 and "text/plain" in Headers(scope=start).get("content-type", "")
