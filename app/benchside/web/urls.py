"""Paths by route name. Starlette's `url_for` searches every route, too slow for thousands of links."""

import re
from urllib.parse import quote, urlencode

_paths: dict[str, tuple[str, list[str]]] = {}


def register(route: str, path: str) -> None:
    _paths[route] = path, re.findall(r"{(\w+)}", path)


def url_for(route: str, /, **params: object) -> str:
    """Parameters that are not part of the path become the query, unless they are None. A list is repeated."""
    path, names = _paths[route]
    path = path.format_map({name: quote(str(params.pop(name))) for name in names})
    query = [(name, value) for name, value in params.items() if value is not None]
    return f"{path}?{urlencode(query, doseq=True)}" if query else path
