"""Checks that every request passes before any route sees it."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = ("localhost", "127.0.0.1", "::1")
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]|\xed[\xa0-\xbf]")
RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guards:
    def __init__(self, app: ASGIApp, hosts: Iterable[str], *, own_pages_only: bool = True) -> None:
        self.app = app
        self.hosts = {*LOOPBACK, *hosts}
        self.own_pages_only = own_pages_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in RESPONSE_HEADERS.items():
                    headers.setdefault(name, value)
                # Only files are kept, since Back shows a kept page without asking who is signed in.
                headers.setdefault("Cache-Control", "private, no-cache" if "etag" in headers else "no-store")
            await send(message)

        rejection = (
            self._rejection(scope["method"], Headers(scope=scope)) if scope["type"] == "http" else None
        )
        if scope["type"] == "http" and "json" in Headers(scope=scope).get("content-type", ""):
            receive = _refusing_broken_text(receive)
        await (rejection or self.app)(scope, receive, send_guarded)

    def _rejection(self, method: str, headers: Headers) -> Response | None:
        if _host_name(headers) not in self.hosts:
            message = "Benchside does not answer to this host name. Add it to BENCHSIDE_ALLOWED_HOSTS."
            return PlainTextResponse(message, 400)
        if self.own_pages_only and method not in SAFE_METHODS and not _from_our_own_page(headers):
            return PlainTextResponse("Benchside accepts changes only from its own pages.", 403)
        return None


def _refusing_broken_text(receive: Receive) -> Receive:
    """JSON can spell half of a character, which no page or export could then hold."""
    body = bytearray()

    async def receive_checked() -> Message:
        message = await receive()
        body.extend(message.get("body", b""))
        if "body" in message and not message.get("more_body") and SURROGATE.search(body):
            with suppress(json.JSONDecodeError, UnicodeDecodeError):
                json.dumps(json.loads(body), ensure_ascii=False).encode()
        return message

    return receive_checked


def _host_name(headers: Headers) -> str | None:
    try:
        return urlsplit("//" + headers.get("host", "")).hostname
    except ValueError:
        return None


def _from_our_own_page(headers: Headers) -> bool:
    """Browsers say where a request comes from, and no page can forge that.

    Unlike a token this never expires, so edits that a browser has kept can be sent after a new sign-in.
    """
    if site := headers.get("sec-fetch-site"):
        return site == "same-origin"
    return headers.get("origin", "").partition("://")[2] == headers["host"]
