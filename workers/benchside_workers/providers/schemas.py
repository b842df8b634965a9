"""A reply's shape, in the part of JSON Schema that servers take. What is left out is checked on arrival."""

from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

_PLAIN = {"type", "title", "description", "enum", "required", "minItems", "maxItems", "minimum", "maximum"}


def portable_schema(shape: type[BaseModel], *, strict: bool = False) -> Schema:
    """`strict` is OpenAI's mode, in which every object is closed and has all its fields."""
    return _portable(shape.model_json_schema(), strict)


def _portable(schema: Schema, strict: bool) -> Schema:
    if "$ref" in schema:
        reference = {"$ref": schema["$ref"]}  # which may have nothing beside it
        described = "description" in schema
        return {"anyOf": [reference], "description": schema["description"]} if described else reference
    kept = {word: value for word, value in schema.items() if word in _PLAIN}
    if "const" in schema:
        kept["enum"] = [schema["const"]]
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        kept["anyOf"] = [_portable(choice, strict) for choice in choices]
    if items := schema.get("items") or ("prefixItems" in schema and {"anyOf": schema["prefixItems"]}):
        kept["items"] = _portable(items, strict)
    for word in ("properties", "$defs"):
        if word in schema:
            kept[word] = {name: _portable(part, strict) for name, part in schema[word].items()}
    if strict and "properties" in schema:
        kept |= {"required": list(schema["properties"]), "additionalProperties": False}
    return kept
