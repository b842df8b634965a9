"""Writes Markdown in which whatever people typed stays plain text."""

import re
from collections.abc import Iterable, Sequence

_INLINE_MARKUP = re.compile(r"[\\`*\[\]<>|#&~$]|(?<![^\W_])_|_(?![^\W_])")
_BEFORE_BLOCK_MARKUP = re.compile(r"^\d+(?=[.)](?: |$))|^(?=[-+](?!\d))")


def escape(text: str) -> str:
    """The result is one line."""
    inline = _INLINE_MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    return _BEFORE_BLOCK_MARKUP.sub(r"\g<0>\\", inline, count=1)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    body = ([escape(str(cell)) for cell in row] for row in rows)
    lines = [headings, ["---"] * len(headings), *body]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def code_block(text: str, language: str = "text") -> str:
    """The fence is longer than any run of backticks in the text, which therefore cannot close it."""
    fence = "`" * (1 + max([2, *map(len, re.findall("`+", text))]))
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def as_html(text: str) -> str:
    """HTML in the text is shown, and never run."""
    from markdown_it import MarkdownIt  # imported late, since it would slow every start

    html: str = MarkdownIt("js-default").render(text)
    return html
