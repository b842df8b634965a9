"""All that programs may rely on, a line each. `python -m tests.released.interface` records what is new."""

from enum import EnumType
from pathlib import Path
from typing import Literal, get_args, get_origin

from fastapi.routing import iter_route_contexts
from pydantic import BaseModel
from typer.main import get_command

from benchside.analysis.items import STAGES
from benchside.api.app import create_api
from benchside.api.errors import CODES
from benchside.cli import application
from benchside.cli.run import ALL_STEPS
from benchside.core.settings import Settings
from benchside.jobs.queues import QUEUES
from benchside.tasks.registry import TASKS
from benchside.web.app import create_app

RECORD = Path(__file__).with_name("interface.txt")
# FastAPI does not know of a field that its route reads itself. The route's own tests send this one.
READ_BY_ITS_ROUTE = {"POST /recordings/{recording_id}/goals files"}


def commands(group=None, prefix="benchside"):
    for name, command in (group or get_command(application())).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def choices(option):
    kind = option.type_descriptor.annotation
    if get_origin(kind) is Literal:
        return get_args(kind)
    return [each.value for each in kind] if isinstance(kind, EnumType) else []


def _flags():
    for name, command in [("benchside", get_command(application())), *commands()]:
        yield name
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        yield from (f"{name} <argument {place}>" for place in range(1, len(arguments) + 1))
        for option in (each for each in command.params if each not in arguments):
            yield from (f"{name} {flag}" for flag in (*option.opts, *option.secondary_opts))
            yield from (f"{name} {option.opts[0]}={each}" for each in choices(option))


def _parameters(dependant):
    for field in (*dependant.query_params, *dependant.body_params):
        kind = field.field_info.annotation
        yield from (
            kind.model_fields if isinstance(kind, type) and issubclass(kind, BaseModel) else [field.alias]
        )
    for inner in dependant.dependencies:
        yield from _parameters(inner)


def _routes():
    for route in iter_route_contexts(create_app().routes):
        for method in route.methods if route.path != "/static" else ():
            yield f"{method} {route.path}"
            yield from (f"{method} {route.path} {name}" for name in _parameters(route.dependant))


def _schema_parts(schema, schemas, place):
    """Each field's place with its type, and each value that it may have. A schema's name is no promise."""
    if "$ref" in schema:
        schema = schemas[schema["$ref"].rpartition("/")[2]]
    if "type" in schema:
        yield f"{place}: {schema['type']}"
    yield from (f"{place}={value}" for value in schema.get("enum", []))
    inner = [(place, each) for each in (*schema.get("anyOf", []), *schema.get("oneOf", []))]
    inner += [(f"{place}.{name}", each) for name, each in schema.get("properties", {}).items()]
    inner += [(f"{place}[]", schema.get(key)) for key in ("items", "additionalProperties")]
    for inner_place, each in inner:
        if isinstance(each, dict):
            yield from _schema_parts(each, schemas, inner_place)


def _api():
    api = create_api()
    document = api.openapi()
    schemas = document["components"]["schemas"]
    yield from (
        f"GET {route.path}" for route in iter_route_contexts(api.routes) if not route.include_in_schema
    )
    yield from _schema_parts(schemas["Error"], schemas, "/api/v1 error")
    yield from (f"/api/v1 error {status} {code}" for status, code in CODES.items())
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield (route := f"{method.upper()} {path}")
            for each in operation.get("parameters", []):
                if each["in"] != "path":
                    yield from _schema_parts(each["schema"], schemas, f"{route} ?{each['name']}")
            bodies = {"body": operation.get("requestBody", {}), **operation["responses"]}
            del bodies["default"]
            for name, body in bodies.items():
                yield from [f"{route} {name}"] if body else []
                for content in body.get("content", {}).values():
                    yield from _schema_parts(content.get("schema", {}), schemas, f"{route} {name}")


def _variables():
    for name, field in Settings.model_fields.items():
        alias = field.validation_alias or f"BENCHSIDE_{name.upper()}"
        yield from (f"${each}" for each in getattr(alias, "choices", [alias]))


def _names():
    """Values that the commands check for themselves."""
    for flag, names in {
        "evaluate --task": TASKS,
        "run --steps": ALL_STEPS,
        "run --stage": STAGES,
        "worker --queues": QUEUES,
    }.items():
        yield from (f"benchside {flag}={name}" for name in names)


def offered():
    return {*_flags(), *_names(), *_routes(), *_api(), *_variables(), *READ_BY_ITS_ROUTE}


def recorded():
    return set(RECORD.read_text().splitlines())


if __name__ == "__main__":
    RECORD.write_text("".join(f"{line}\n" for line in sorted(recorded() | offered())))
