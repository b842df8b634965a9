"""Valid JSON from a model too small to be trusted with it: the model supplies only the strings."""

import json
import re
from collections.abc import Callable, Sequence

Complete = Callable[[str, Callable[[str], bool]], str]
"""Continues a reply that is begun for the model, until the test holds for the new text or the model stops."""

MAX_FIELD_CHARACTERS = 400
_STRING_BODY = re.compile(r'(?:[^"\\\n]|\\.?)*')


def fill_fields(names: Sequence[str], complete: Complete, opening: str = "") -> str:
    """A JSON object with these string fields. The model runs on from field to field while it keeps to the
    shape, which saves reading the prompt again, and the next field is begun for it wherever it strays."""
    values: list[str] = []
    while len(values) < len(names):
        begun = _json(names, [*values, ""]).removesuffix('"}')
        values += _continue(begun, "" if values else opening, names[len(values) + 1 :], complete)
    return _json(names, values)


def _continue(begun: str, opening: str, later: Sequence[str], complete: Complete) -> list[str]:
    given = json.dumps(opening, ensure_ascii=False)[1:-1]
    text = complete(begun + given, lambda text: _read(given + text, later)[1])
    return _read(given + text, later)[0]


def _read(text: str, later: Sequence[str]) -> tuple[list[str], bool]:
    """The values in text that starts inside a string, and whether more text would add nothing to them."""
    rest = _STRING_BODY.sub("", text, count=1)
    body = text.removesuffix(rest)
    if len(body) > MAX_FIELD_CHARACTERS:
        return [_unescaped(body)[:MAX_FIELD_CHARACTERS].rsplit(" ", 1)[0]], True
    value = _unescaped(body)
    if not later:
        return [value], bool(rest)
    bridge = f'", "{later[0]}": "'
    if rest.startswith(bridge) and rest != bridge:
        values, finished = _read(rest.removeprefix(bridge), later[1:])
        return [value, *values], finished
    return [value], not bridge.startswith(rest)


def _unescaped(body: str) -> str:
    try:
        return str(json.loads(f'"{body}"', strict=False)).encode(errors="ignore").decode().strip()
    except ValueError:
        return body.strip()


def _json(names: Sequence[str], values: Sequence[str]) -> str:
    return json.dumps(dict(zip(names, values, strict=False)), ensure_ascii=False)
