"""The reference page. It is rendered on the server from the OpenAPI document, so it needs no script."""

import re
from typing import Any, NamedTuple

from fastapi import APIRouter, Depends, Request, Response
from markdown_it import MarkdownIt
from markupsafe import Markup

from benchside.api.errors import CODES
from benchside.api.paging import DEFAULT_LIMIT, MAX_LIMIT
from benchside.web.access import anyone
from benchside.web.pages import render

Schema = dict[str, Any]

# The tags, in the order of a study's work.
SECTIONS = (
    "Projects",
    "Recordings",
    "Transcripts",
    "Spans",
    "Jobs",
    "Items and decisions",
    "Releases",
    "Runs and predictions",
    "Leaderboard",
)
INTRODUCTION = f"""\
Send `Authorization: Bearer TOKEN` with every request. Make a token on your account page, or with
`benchside user token NAME`. It can do what your role in each project allows, and no more.

Bodies are JSON of at most 1 MiB, or more for a file or predictions. Times within a recording are seconds.
Later versions may add routes and fields, but will not take any away.

A list comes in pages of {DEFAULT_LIMIT} entries, or of up to {MAX_LIMIT:,} with `limit`. Pass a page's
`next_offset` as `offset` until it is null.

Every failure has the body `{{"code": "…", "message": "…"}}`. The code goes with the status:
{", ".join(f"{status} `{code}`" for status, code in CODES.items())}.
"""

router = APIRouter(include_in_schema=False)
_markdown = MarkdownIt("js-default")


class Field(NamedTuple):
    name: str
    kind: Markup
    required: bool
    description: str


class Operation(NamedTuple):
    id: str
    method: str
    path: str
    title: str
    description: str
    sent: dict[str, list[Field]]  # by where they go
    takes_a_file: bool
    replies: dict[str, Markup]  # by status


@router.get("/docs", dependencies=[Depends(anyone)])
def reference_page(request: Request) -> Response:
    document = request.app.openapi()
    schemas = document["components"]["schemas"]
    sections: dict[str, list[Operation]] = {name: [] for name in SECTIONS}
    for path, methods in document["paths"].items():
        for method, each in methods.items():
            sections.setdefault(each["tags"][0], []).append(_operation(method, path, each, schemas))
    return render(
        request,
        "api/reference.html",
        info=document["info"],
        document_url=request.app.openapi_url,
        sections={name: operations for name, operations in sections.items() if operations},
        objects={name: (schemas[name], _fields(schemas[name], schemas)) for name in _objects(document)},
        markdown=lambda text: Markup(_markdown.render(text)),
    )


def _operation(method: str, path: str, operation: Schema, schemas: Schema) -> Operation:
    sent: dict[str, list[Field]] = {}
    for each in operation.get("parameters", []):
        if each["in"] != "path" or "description" in each:
            field = _field(each["name"], each["schema"], each["required"], schemas)
            sent.setdefault(f"In the {each['in']}", []).append(field)
    body = operation.get("requestBody", {}).get("content", {})
    if name := next(iter(_references(body)), None):
        sent["In the body"] = _fields(schemas[name], schemas)
    replies = {
        status: _reply(reply.get("content", {}), schemas)
        for status, reply in operation["responses"].items()
        if status != "default"
    }
    title, description = operation["summary"].capitalize(), operation.get("description", "")
    takes_a_file = bool(body) and not name
    return Operation(operation["operationId"], method, path, title, description, sent, takes_a_file, replies)


def _reply(content: Schema, schemas: Schema) -> Markup:
    if schema := content.get("application/json", {}).get("schema"):
        return _kind(schema, schemas)
    return Markup("a file" if content else "no body")


def _objects(document: Schema) -> list[str]:
    """The schemas that the page links to. A body's own fields are listed with its route instead."""
    schemas = document["components"]["schemas"]
    replies = [each["responses"] for methods in document["paths"].values() for each in methods.values()]
    named = {name for name in _references([replies, schemas]) if "properties" in schemas[name]}
    return sorted(name for name in named if not _is_page(schemas[name]))


def _references(part: object) -> list[str]:
    return re.findall(r"#/components/schemas/([\w-]+)", str(part))


def _is_page(schema: Schema) -> bool:
    return "next_offset" in schema.get("properties", {})


def _fields(schema: Schema, schemas: Schema) -> list[Field]:
    required = schema.get("required", [])
    return [_field(name, each, name in required, schemas) for name, each in schema["properties"].items()]


def _field(name: str, schema: Schema, required: bool, schemas: Schema) -> Field:
    return Field(name, _kind(schema, schemas), required, schema.get("description", ""))


def _kind(schema: Schema, schemas: Schema) -> Markup:
    match schema:
        case {"$ref": reference}:
            named = schemas[name := reference.rpartition("/")[2]]
            if _is_page(named):
                return "page of " + _kind(named["properties"]["items"]["items"], schemas)
            link = Markup('<a href="#{0}">{1}</a>').format(name, named["title"])
            return link if "properties" in named else _kind(named, schemas)
        case {"enum": values}:
            return Markup(" | ").join(Markup("<code>{}</code>").format(value) for value in values)
        case {"anyOf": kinds} | {"oneOf": kinds}:
            return Markup(" or ").join(_kind(each, schemas) for each in kinds)
        case {"items": entry}:
            return "list of " + _kind(entry, schemas)
        case {"additionalProperties": dict(value)}:
            return "map of " + _kind(value, schemas)
    return Markup.escape(schema.get("format") or schema.get("type", "any"))
