"""What the access rules learn about a request, for the templates and the activity log."""

from contextvars import ContextVar
from dataclasses import dataclass

from starlette.types import ASGIApp, Receive, Scope, Send

from benchside.db.tables import Account, Role


@dataclass
class Visit:
    account: Account | None = None
    role: Role | None = None

    def may(self, least: str) -> bool:
        return self.role is not None and self.role.includes(Role(least))


_current: ContextVar[Visit] = ContextVar("visit")


def visit() -> Visit:
    return _current.get(None) or Visit()


class Visits:
    """Each dependency runs in a copy of the context, so the object that they share is made before any."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        before = _current.set(Visit())
        try:
            await self.app(scope, receive, send)
        finally:
            _current.reset(before)
