"""Turns the Markdown, LaTeX, HTML and East Asian punctuation of a reply into plain lines of text."""

import re

from benchside.core.text import normal_form

UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # scripts that put no space around a Latin letter

_LATEX_STYLE = re.compile(
    r"\\(?:text[a-z]*|math[a-z]+|bold[a-z]*|bm|emph|underline|mbox|operatorname) ?\{([^{}]*+)\}"
)
_LATEX_BOX = re.compile(r"\\(?:boxed|fbox|framebox) ?(?:\{\{?([^{}]*+)\}\}?|([A-Z])\b)")
_LATEX_LAYOUT = re.compile(
    r"\\(?:[()\[\],;:! ]|(?:left|right|q?quad|displaystyle|bf|rm|[Ll]arge)\b|color\{\w{1,20}\})"
)
_STRUCK_OUT = re.compile(r"~~[^~\n]{1,200}~~")
_INLINE_TAG = re.compile(r"</?(?:b|i|u|em|strong|code|span)>")
_OTHER_TAG = re.compile(r"</?[A-Za-z][\w:-]{1,30} ?/?>|</?p>")
_ANGLED_LETTER = re.compile(r"<([A-Z])>")
_SCRIPT_CHANGE = re.compile(rf"(?<=[{UNSPACED}])(?=[A-Za-z(⟦])|(?<=[A-Za-z)⟧])(?=[{UNSPACED}])")
_CHARACTERS = str.maketrans(
    dict.fromkeys('*`$#"“”„«»\u200b\ufeff', "")
    | dict.fromkeys("「『【", "(")
    | dict.fromkeys("」』】", ")")
    | {"_": " ", "’": "'", "‘": "'", "。": ". ", "।": ". ", "、": ", ", "،": ",", "؟": "?"}
)


def plain_text(text: str) -> str:
    """What was in a LaTeX box comes between ⟦ and ⟧."""
    text = normal_form("NFKC", text)
    text = _LATEX_LAYOUT.sub("", text.replace("\\ ", " "))
    for _ in range(3):  # Styles nest.
        text = _LATEX_BOX.sub(r"⟦\1\2⟧", _LATEX_STYLE.sub(r"\1", text))
    text = _OTHER_TAG.sub("\n", _INLINE_TAG.sub("", _STRUCK_OUT.sub("", text)))
    text = _SCRIPT_CHANGE.sub(" ", _ANGLED_LETTER.sub(r"(\1)", text).translate(_CHARACTERS))
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())
