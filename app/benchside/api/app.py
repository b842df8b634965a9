from collections.abc import Iterable
from importlib import import_module
from pkgutil import iter_modules

from fastapi import FastAPI
from starlette.types import ASGIApp, Receive, Scope, Send

from benchside.api import errors, reference, routes
from benchside.web.app import API_PREFIX, MAX_REQUEST_BYTES, create_app
from benchside.web.errors import add_error_handlers
from benchside.web.guards import Guards

# The reference lists routes in this order, and a study begins with a project.
_NAMES = sorted((each.name for each in iter_modules(routes.__path__)), key=lambda name: name != "projects")
ROUTE_MODULES = [import_module(f"{routes.__name__}.{name}") for name in _NAMES]


def create_api(hosts: Iterable[str] = ()) -> FastAPI:
    api = FastAPI(
        title="Benchside API",
        version="1",
        description=reference.INTRODUCTION,
        openapi_tags=[{"name": name} for name in reference.SECTIONS],
        openapi_url=f"{API_PREFIX}/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        max_body_size=MAX_REQUEST_BYTES,
        responses=errors.ERROR_RESPONSES,
        generate_unique_id_function=lambda route: route.name,
    )
    # Another site can make a browser send its cookie, but not a token.
    api.add_middleware(Guards, hosts=hosts, own_pages_only=False)
    add_error_handlers(api, errors.respond)
    for module in ROUTE_MODULES:
        api.include_router(module.router, prefix=API_PREFIX)
    api.include_router(reference.router, prefix=API_PREFIX)
    return api


def create_server(hosts: Iterable[str] = ()) -> ASGIApp:
    """The pages and the API at one address. As two applications, neither takes the other's sign-in."""
    pages, api = create_app(hosts), errors.with_json_refusals(create_api(hosts))

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        is_for_api = scope["type"] == "http" and f"{scope['path']}/".startswith("/api/")
        await (api if is_for_api else pages)(scope, receive, send)

    return serve
