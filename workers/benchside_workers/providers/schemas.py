"""A reply's schema, in the subset of JSON Schema that servers accept. The rest is checked on arrival."""

from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

_KEYWORDS = {"type", "title", "description", "enum", "required", "minItems", "maxItems", "minimum", "maximum"}


def portable_schema(model: type[BaseModel], *, strict: bool = False) -> Schema:
    """`strict` is OpenAI's mode, in which every object is closed and has all its fields."""
    return _portable(model.model_json_schema(), strict)


def _portable(schema: Schema, strict: bool) -> Schema:
    if "$ref" in schema:
        reference = {"$ref": schema["$ref"]}  # Servers refuse any other keyword beside it.
        described = "description" in schema
        return {"anyOf": [reference], "description": schema["description"]} if described else reference
    kept = {keyword: value for keyword, value in schema.items() if keyword in _KEYWORDS}
    if "const" in schema:
        kept["enum"] = [schema["const"]]
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        kept["anyOf"] = [_portable(choice, strict) for choice in choices]
    if items := schema.get("items") or ("prefixItems" in schema and {"anyOf": schema["prefixItems"]}):
        kept["items"] = _portable(items, strict)
    for keyword in ("properties", "$defs"):
        if keyword in schema:
            kept[keyword] = {name: _portable(part, strict) for name, part in schema[keyword].items()}
    if strict and "properties" in schema:
        kept |= {"required": list(schema["properties"]), "additionalProperties": False}
    return kept
