from collections.abc import Iterable
from importlib import import_module
from pkgutil import iter_modules

from fastapi import FastAPI

from benchside.api import errors, reference, routes
from benchside.web.app import API_PREFIX, MAX_REQUEST_BYTES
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
