import hashlib
import re
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent / "templates"
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@cache
def load(name: str) -> str:
    return (_FOLDER / name).read_text("utf-8").strip()


def placeholders(template: str) -> list[str]:
    return list(dict.fromkeys(_PLACEHOLDER.findall(template)))


def substitute(template: str, /, **values: str) -> str:
    """Replace each `{name}` in one pass, so that braces in a value stay text. Nothing else changes."""
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), template)


def fill(template: str, /, **values: str) -> str:
    """Like `substitute`, but drop each line whose placeholders are all empty, along with its label."""
    lines = []
    for line in template.splitlines():
        given = [values[name] for name in _PLACEHOLDER.findall(line) if name in values]
        if any(given) or not given:
            lines.append(substitute(line, **values))
    return "\n".join(lines)


def version(*texts: str) -> str:
    """A short digest of these exact texts, stored beside what a model made from them."""
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:12]
