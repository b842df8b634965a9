"""A file is sent as the whole body of a request, with no form around it."""

from typing import Annotated, Any

from fastapi import Depends, Request
from starlette.requests import ClientDisconnect

from benchside.core.errors import InputError

# The `openapi_extra` of a route that takes a `FileBody`.
TAKES_A_FILE: dict[str, Any] = {
    "requestBody": {
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
    }
}


async def _body(request: Request) -> bytes:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InputError("Send the file's bytes as the whole body, not in a form.")
    try:
        return await request.body()
    except ClientDisconnect as error:
        raise InputError("The connection ended before the body had arrived.") from error


# It goes after the route's loader, so that a large body is read only once its sender is known.
FileBody = Annotated[bytes, Depends(_body)]
