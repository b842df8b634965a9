"""Split short texts into words for comparison. Endings and filler words are known for English only."""

import re
from functools import lru_cache

_FILLER = frozenset(
    re.findall(
        r"\w+",
        """a an the to of in on at for from by with as into so that this these those it its they them their
        he she his her is are was were be been being do does did has have had will would can could may might
        and or because since order why what when which how s experimenter worker""",
    )
)
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|\d+(?:[.,]\d+)*|[^\W\d_\u3040-\u9fff]+|[+<>%]|-(?=\d)")
_ENDING = re.compile(r"(?<=\w{3})(ing|ed|es|s|e)$")


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace("n't", " not").replace("n’t", " not"))


@lru_cache(maxsize=2**12)
def content_words(text: str) -> tuple[str, ...]:
    """The words that carry meaning, in order and without their endings."""
    return tuple(_ENDING.sub("", word) for word in words(text) if word not in _FILLER)
