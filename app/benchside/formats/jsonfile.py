"""Parses and writes JSON, and holds the size limits that all documents share."""

import json
import math
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import Any

from pydantic_core import from_json

from benchside.core.decoding import decode
from benchside.core.errors import InputError

MAX_BYTES = 128 * 2**20
MAX_DEPTH = 50
MAX_ROWS = 1_000_000
MAX_VALUES = 10_000_000

_CODE_FENCE = re.compile(r"\s*```\w*(\n.*)```\s*", re.DOTALL)
_OPENING = re.compile(r"\s*(\{|\[(?![^\W\d]))")  # “[Music]” and “[Ana]” open no list.
_PIECE = re.compile(r".{1,1000000}(?:(?<=\\)\\*+.?)?", re.DOTALL)  # A piece never ends within an escape.
_AS_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},'))
_INNERMOST = re.compile(r"\[,*+\]")
_TOO_DEEP = re.compile(rf"\[{{{MAX_DEPTH + 2}}}")
# JSON can spell these, but neither UTF-8 nor PostgreSQL can hold them.
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_UNSTORABLE_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")


def read_json(data: bytes, name: str) -> Any:
    return parse_json(document_text(data, name), name)


def write_json(document: object) -> bytes:
    text = json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False)
    return f"{drop_unstorable(text)}\n".encode()


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_BYTES >> 20} MB for a document. Split it up.")


def check_count(count: int, name: str, noun: str = "rows", limit: int | None = None) -> None:
    if count > (limit := limit or MAX_ROWS):
        raise InputError(f"{name} is over the limit of {limit:,} {noun}. Split it up.")


def document_text(data: bytes, name: str) -> str:
    """Decode a file, refusing one that is empty or too large. A Markdown code fence is removed."""
    check_size(len(data), name)
    # These are checked before the text doubles the memory that is used.
    check_count(max(data.count(b"\n"), data.count(b"\r")), name, "lines", MAX_VALUES)
    check_count(data.count(b","), name, "values", MAX_VALUES)
    text = decode(data, name)
    if not text or text.isspace():
        raise InputError(f"{name} is empty. Save or copy it again.")
    fenced = _CODE_FENCE.fullmatch(text)
    # The line break after the fence stays, so that line numbers are still the file's.
    return fenced[1] if fenced else text


def text_lines(text: str, name: str) -> list[str]:
    check_count(text.count("\n"), name, "lines")
    return text.split("\n")


def resembles_json(text: str) -> bool:
    """Tell whether a list or object opens near the top, even under a comment, which JSON forbids."""
    return any(map(_OPENING.match, text.lstrip()[:4096].split("\n", 5)[:5]))


def parse_json(text: str, name: str, *, nan_is_null: bool = False, first_line: int = 1) -> Any:
    _check_limits(text, name)
    try:
        on_nan = (lambda _: None) if nan_is_null else None
        parsed = json.loads(text, strict=False, object_pairs_hook=_dict_or_pairs, parse_constant=on_nan)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise InputError(f"{name}, {place}: {_explain(error)}") from error
    except RecursionError as error:
        raise _depth_error(name) from error
    except ValueError as error:
        raise InputError(f"{name} has a number thousands of digits long. Put it in quotes.") from error
    is_clean = "\0" not in text and not _UNSTORABLE_ESCAPE.search(text) and _has_no_faults(parsed)
    return parsed if is_clean else _clean(parsed, (name,))


def skim_json(text: str, name: str) -> Any:
    """Parse JSON only to look at its shape. This is far quicker than `parse_json`, and checks no values."""
    _check_limits(text, name)
    with suppress(ValueError):
        return from_json(text)
    return parse_json(text, name)


def _check_limits(text: str, name: str) -> None:
    """Refuse a large document before it is parsed, since parsing takes up to 30 times its size."""
    # This overestimates the values, since strings hold such characters too, but it is fast.
    values = sum(map(text.count, ",[{"))
    check_count(values, name, "values", MAX_VALUES)
    if values <= MAX_ROWS:
        return
    outline, too_many_rows = _outline(text), "," * MAX_ROWS
    # Each round removes the innermost lists and objects, which leaves their parents as runs of commas.
    for _ in range(MAX_DEPTH + 1):
        if too_many_rows in outline:
            check_count(MAX_ROWS + 1, name)
        if _TOO_DEEP.search(outline):
            break
        outline, removed = _INNERMOST.subn("", outline)
        if not removed:
            return
    raise _depth_error(name)


def _outline(text: str) -> str:
    """Return the commas and brackets that are outside strings. Braces become brackets."""
    parts, is_in_string = [], False
    for piece in _PIECE.finditer(text):
        unescaped = piece[0].encode("ascii", "ignore").replace(b"\\\\", b"").replace(b'\\"', b"")
        between_quotes = unescaped.translate(_AS_BRACKETS, _NOT_STRUCTURE).replace(b'""', b"").split(b'"')
        parts.append(b"".join(between_quotes[is_in_string::2]).decode())
        is_in_string ^= len(between_quotes) % 2 == 0
    return "".join(parts)


def _dict_or_pairs(pairs: list[tuple[str, Any]]) -> object:
    """Keep an object that repeats a key as a tuple of pairs, so that the repeat can be reported."""
    fields = dict(pairs)
    return fields if len(fields) == len(pairs) else tuple(pairs)


def _has_no_faults(parsed: object) -> bool:
    """Tell whether `_clean` can be skipped. This is many times quicker, but cannot locate a fault."""
    level: list[Any] = [parsed]
    for _ in range(MAX_DEPTH + 1):
        types = set(map(type, level))
        if tuple in types or not math.isfinite(sum(value for value in level if type(value) is float)):
            return False
        if types.isdisjoint((list, dict)):
            return True
        nested = (value for value in level if type(value) in (list, dict))
        level = list(chain.from_iterable(each.values() if type(each) is dict else each for each in nested))
    return not level


def _explain(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if not after or error.msg.startswith("Unterminated"):
        return "the JSON stops before it is complete. Save or copy the file again."
    if (before[-1:] + after[:2]).startswith((",]", ",}")) or "trailing comma" in error.msg:
        return "JSON allows no comma before a closing bracket. Remove it."
    if after.startswith(("//", "/*", "#")):
        return "JSON allows no comments. Remove this one."
    if error.msg == "Extra data":
        return "more follows the end of the JSON. Remove it, or put all the rows in one list."
    found = after[:20].splitlines()[0]
    return f"this is not valid JSON ({error.msg.removesuffix(' at').lower()}, found {found!r}). Correct it."


def _clean(value: Any, path: tuple[str | int, ...]) -> Any:
    """Clean strings and refuse bad values. `path` is the file's name, then keys and row numbers."""
    if len(path) > MAX_DEPTH + 1:
        raise _depth_error(str(path[0]))
    if isinstance(value, str):
        return drop_unstorable(value)
    if isinstance(value, list):
        return [_clean(row, (*path, number)) for number, row in enumerate(value, 1)]
    if isinstance(value, dict | tuple):
        return _clean_object(value.items() if isinstance(value, dict) else value, path)
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{_place(path)}: JSON has no NaN or infinity. Write a number or null.")
    return value


def _clean_object(pairs: Iterable[tuple[str, Any]], path: tuple[str | int, ...]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for raw_key, raw_value in pairs:
        key = drop_unstorable(raw_key)
        value = _clean(raw_value, (*path, key))
        if fields.setdefault(key, value) != value:
            raise InputError(f"{_place(path)}: “{key}” is given twice, with different values. Keep one.")
    return fields


def drop_unstorable(text: str) -> str:
    return _UNSTORABLE.sub("", text)


def _place(path: tuple[str | int, ...]) -> str:
    return ", ".join(f"row {step}" if isinstance(step, int) else step for step in path)


def _depth_error(name: str) -> InputError:
    return InputError(f"{name} nests lists or objects more than {MAX_DEPTH} deep. Flatten them.")
