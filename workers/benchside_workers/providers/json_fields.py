"""Valid JSON from a model too small to be trusted with it: the model supplies only the strings."""

import json
import re
from collections.abc import Callable, Sequence

Complete = Callable[[str, Callable[[str], bool]], str]
"""Continues a reply from a prefix, until the predicate holds for the new text or the model stops."""

MAX_FIELD_CHARACTERS = 400
_STRING_BODY = re.compile(r'(?:[^"\\\n]|\\.?)*')


def fill_fields(names: Sequence[str], complete: Complete, opening: str = "") -> str:
    """A JSON object with these string fields. The model may write several fields in one go, which saves
    reading the prompt again. Whenever it breaks the format, the next field is started for it."""
    values: list[str] = []
    while len(values) < len(names):
        prefix = _to_json(names, [*values, ""]).removesuffix('"}')
        values += _generate_values(prefix, "" if values else opening, names[len(values) + 1 :], complete)
    return _to_json(names, values)


def _generate_values(prefix: str, opening: str, later_names: Sequence[str], complete: Complete) -> list[str]:
    escaped = json.dumps(opening, ensure_ascii=False)[1:-1]
    text = complete(prefix + escaped, lambda text: _parse_values(escaped + text, later_names)[1])
    return _parse_values(escaped + text, later_names)[0]


def _parse_values(text: str, later_names: Sequence[str]) -> tuple[list[str], bool]:
    """The values in text that starts inside a string, and whether more text would add nothing to them."""
    rest = _STRING_BODY.sub("", text, count=1)
    body = text.removesuffix(rest)
    if len(body) > MAX_FIELD_CHARACTERS:
        return [_unescaped(body)[:MAX_FIELD_CHARACTERS].rsplit(" ", 1)[0]], True
    value = _unescaped(body)
    if not later_names:
        return [value], bool(rest)
    separator = f'", "{later_names[0]}": "'
    if rest.startswith(separator) and rest != separator:
        values, finished = _parse_values(rest.removeprefix(separator), later_names[1:])
        return [value, *values], finished
    return [value], not separator.startswith(rest)


def _unescaped(body: str) -> str:
    try:
        return str(json.loads(f'"{body}"', strict=False)).encode(errors="ignore").decode().strip()
    except ValueError:
        return body.strip()


def _to_json(names: Sequence[str], values: Sequence[str]) -> str:
    return json.dumps(dict(zip(names, values, strict=False)), ensure_ascii=False)
