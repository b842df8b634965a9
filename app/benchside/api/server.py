from collections.abc import Collection
from functools import cache

from starlette.types import ASGIApp, Receive, Scope, Send

from benchside.web.app import create_app


def create_server(hosts: Collection[str] = ()) -> ASGIApp:
    """The pages and the API at one address. As two applications, neither takes the other's sign-in."""
    pages = create_app(hosts)

    @cache
    def api() -> ASGIApp:
        # Imported at its first request, so that the first page does not wait for it.
        from benchside.api.app import create_api
        from benchside.api.errors import with_json_refusals

        return with_json_refusals(create_api(hosts))

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        is_for_api = scope["type"] == "http" and f"{scope['path']}/".startswith("/api/")
        await (api() if is_for_api else pages)(scope, receive, send)

    return serve
