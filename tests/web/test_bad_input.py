"""Each field of each route is given values that nobody means, and none of them may crash the request."""

import json
from collections import defaultdict

import pytest
from pydantic import BaseModel

from benchside.db.tables import new_id
from tests.web.test_access import ROUTES
from tests.web.test_activity import CHANGES, ids, sendable  # noqa: F401

ODD_TEXTS = ["", "-1", "9" * 30, "1e999", "nan", "a\0b", "../酸 %s {x}", "²"]
ODD_VALUES = [None, "", "a\0b", -1, 10**30, 1e999, [], {}]


def field_names(fields):
    for field in fields:
        kind = field.field_info.annotation
        yield from (
            kind.model_fields if isinstance(kind, type) and issubclass(kind, BaseModel) else [field.alias]
        )


def variants(value):
    """The value, with each of its parts in turn replaced by each odd one."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        yield from (value | {key: odd} for key, part in value.items() for odd in variants(part))
    elif isinstance(value, list) and value:
        yield from ([odd, *value[1:]] for odd in variants(value[0]))


def odd_requests(route, sent):
    for name in field_names(route.dependant.query_params):
        yield from (sent | {"params": sent.get("params", {}) | {name: odd}} for odd in ODD_TEXTS)
    if "json" in sent:
        headers = {"Content-Type": "application/json"}
        yield from ({"content": json.dumps(odd), "headers": headers} for odd in variants(sent["json"]))
    else:
        for name in field_names(route.dependant.body_params):
            yield from (sent | {"data": sent.get("data", {}) | {name: odd}} for odd in ODD_TEXTS)


@pytest.mark.slow
def test_no_value_crashes_a_request(owner, ids, sendable):  # noqa: F811
    routes = {f"{method} {route.path}": route for route in ROUTES for method in route.methods or ()}
    pages = [(name, {"params": sendable["row"]["params"]}) for name in routes if name.startswith("GET")]
    for name, sent in [*pages, *(change[:2] for change in CHANGES)]:
        method, path = name.split()
        sent = dict(sendable[sent] if isinstance(sent, str) else sent)
        own = {key: sent.pop(key) for key in routes[name].param_convertors if key in sent}
        for request in odd_requests(routes[name], sent):
            url = path.format_map(defaultdict(new_id, ids | sendable["release"] | own))
            assert owner.request(method, url, **request).status_code < 500, (name, request)
