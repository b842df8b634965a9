"""Seeded changes to the bytes, words and lines of files, and to the values and structure of JSON and XML."""

import json
import re
from contextlib import suppress
from copy import deepcopy
from io import BytesIO
from xml.etree import ElementTree

from benchside.formats.inspect_log import zipfile

TEXTS = [
    *("", " ", "\n", "\t", ",", ";", '"', "\\", "<", "&#0;", "&#xD800;", "-->", "[", "{", ":"),
    *("0", "-1", "1", "7", "0.0001", "1,5", "1.2.3", "1e999", "nan", "inf", "²", "٣", "9" * 30, "9" * 5000),
    *("99:99:99", "0:00", "00:00:01:05", "\0", "\u2028", "\u200b", "\u0301", "İß", "🧪", "#PLAN", "NA", "x"),
]  # fmt: skip
VALUES = [
    *(None, True, 0, -1, 1, 7, 0.5, -0.5, 1e308, 10**30, 10**400, float("nan"), "\ud800"),
    *([], {}, [[]], [{}], [None], [1, 2], ["x"], {"x": 1}),
]
_TOKENS = [re.compile(rb"\d+"), re.compile(rb"[\w.]+"), re.compile(rb"[^\w\s]"), re.compile(rb"[^\t,\n]+")]


def mutated(data, random):
    """Return the file with one to three changes. Those of a zip archive are mostly made to a part of it."""
    if data.startswith(b"PK") and random.random() < 0.8:
        return _change_part(data, random)
    for _ in range(random.choice([1, 1, 2, 3])):
        structural = {b"[": [_change_json] * 8, b"{": [_change_json] * 8, b"<": [_change_xml] * 5}
        changes = [_change_bytes, _change_lines, _change_token, _change_token, *structural.get(data[:1], [])]
        # An earlier change may have left nothing for this one to parse or to choose from.
        with suppress(ValueError, IndexError, LookupError, ElementTree.ParseError):
            data = random.choice(changes)(data, random)
    return data


def _change_bytes(data, random):
    at = random.randrange(len(data) + 1)
    rest = data[at + random.choice([0, 1, 1, 20, len(data)]) :]
    return data[:at] + random.choice([b"", random.randbytes(1), random.choice(TEXTS).encode()]) + rest


def _change_token(data, random):
    tokens = list(random.choice(_TOKENS).finditer(data))
    old, new = random.choice(tokens), random.choice([random.choice(TEXTS).encode(), random.choice(tokens)[0]])
    return (
        data.replace(old[0], new) if random.random() < 0.2 else data[: old.start()] + new + data[old.end() :]
    )


def _change_lines(data, random):
    return b"\n".join(_rearranged(data.split(b"\n"), random))


def _rearranged(rows, random):
    at, other = random.randrange(len(rows)), random.choice(rows)
    before, after = rows[:at], rows[at + 1 :]
    return random.choice([before + after, [*before, other, rows[at], *after], rows[::-1], before, after])


def _change_json(data, random):
    root = [json.loads(data)]
    places = list(_places(root))
    (parent, key), (other, other_key) = random.choice(places), random.choice(places)
    value = parent[key]
    choices = [random.choice(VALUES), random.choice(VALUES), random.choice(TEXTS), other[other_key], [value]]
    if value and isinstance(value, list):
        choices += [_rearranged(value, random)] * 3
    parent[key] = deepcopy(random.choice(choices))
    if random.random() < 0.15:
        del parent[key]
    return json.dumps(root[0]).encode()


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def _change_xml(data, random):
    root = ElementTree.fromstring(data)
    element, other = random.choices(list(root.iter()), k=2)
    text = random.choice([random.choice(TEXTS), random.choice([*other.attrib.values(), ""])])
    match random.randrange(6):
        case 0:
            element.text = text
        case 1:
            del element.attrib[random.choice(element.keys())]
        case 2:
            element[:] = _rearranged(list(element), random)
        case 3:
            element.append(deepcopy(other))
        case _:
            element.set(random.choice(element.keys()), text)
    return ElementTree.tostring(root)


def _change_part(data, random):
    with zipfile.ZipFile(BytesIO(data)) as old, zipfile.ZipFile(file := BytesIO(), "w") as new:
        names = old.namelist()
        contents = [name for name in names if re.search(r"(sheet\d|document|Strings)\.xml$", name)]
        changed = random.choice(random.choice([names, contents or names]))
        for name in names:
            new.writestr(name, mutated(old.read(name), random) if name == changed else old.read(name))
    return file.getvalue()
