from collections.abc import Iterable
from importlib import import_module
from pkgutil import iter_modules

from fastapi import Depends, FastAPI
from fastapi.responses import PlainTextResponse
from fastapi.routing import APIRoute
from fastapi.staticfiles import StaticFiles

from benchside.core.paths import bundled
from benchside.publishing.quizzes.links import NotOpenError
from benchside.web import routes, urls
from benchside.web.access import anyone
from benchside.web.errors import add_error_handlers, show_error
from benchside.web.guards import Guards
from benchside.web.routes.quiz import show_not_open

MAX_REQUEST_BYTES = 2**20
API_PREFIX = "/api/v1"
# Routes are tried in order, and the studio's saves are most of the requests, so its module comes first.
_NAMES = sorted((module.name for module in iter_modules(routes.__path__)), key=lambda name: name != "studio")
ROUTE_MODULES = [import_module(f"{routes.__name__}.{name}") for name in _NAMES]


def create_app(hosts: Iterable[str] = ()) -> FastAPI:
    """`hosts` are the names it answers to, besides the loopback ones."""
    app = FastAPI(openapi_url=None, max_body_size=MAX_REQUEST_BYTES)
    app.add_middleware(Guards, hosts=hosts)
    add_error_handlers(app, show_error)
    app.add_exception_handler(NotOpenError, show_not_open)
    # A page asks for dozens of these, and each would otherwise be tried against every route.
    app.mount("/static", StaticFiles(directory=bundled("static")))
    for module in ROUTE_MODULES:
        for route in module.router.routes:
            assert isinstance(route, APIRoute), "url_for does not look into nested routers"
            # `include_router` would build every route a second time, while the first page waits.
            app.router.routes.append(route)
            urls.register(route.name, route.path)
    urls.register("static", "/static/{path}")
    urls.register("api_reference", f"{API_PREFIX}/docs")

    @app.get("/healthz", dependencies=[Depends(anyone)])
    def healthz() -> PlainTextResponse:
        return PlainTextResponse("ok")

    return app
