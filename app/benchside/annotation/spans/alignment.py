"""Finds where a stretch of one text lies in another text that says nearly the same."""

import re
from difflib import SequenceMatcher

# Scripts that are written without spaces are compared a character at a time.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
_TOKEN = re.compile(rf"{_WORD.pattern}|\S")

OffsetRange = tuple[int, int]


class Alignment:
    """Pairs the tokens of two texts. With `excerpt`, the old text corresponds to only part of the new."""

    def __init__(self, old: str, new: str, *, excerpt: bool = False) -> None:
        old_tokens, new_tokens = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
        # RapidFuzz's common subsequence would pair an excerpt's common words with far-off copies of them.
        matcher = SequenceMatcher(None, _folded(old_tokens), _folded(new_tokens), autojunk=False)
        self._pairs: list[tuple[OffsetRange, OffsetRange]] = []
        for _, old_from, old_to, new_from, new_to in matcher.get_opcodes():
            removed, added = old_tokens[old_from:old_to], new_tokens[new_from:new_to]
            if excerpt and removed and old_from == 0:
                added = added[-len(removed) :]
            elif excerpt and old_to == len(old_tokens):
                added = added[: len(removed)]
            if len(removed) == len(added):
                self._pairs += [(one.span(), other.span()) for one, other in zip(removed, added, strict=True)]
            elif added:
                self._pairs += [(one.span(), (added[0].start(), added[-1].end())) for one in removed]

    def map_range(self, begin: int, stop: int) -> OffsetRange | None:
        """Where a range of the old text lies in the new, or None if all its words are gone."""
        pairs = [(old, new) for old, new in self._pairs if old[1] > begin and old[0] < stop]
        if not pairs:
            return None
        (old_first, first), (old_last, last) = pairs[0], pairs[-1]
        # A bound inside a word stays where it is for as long as the word keeps its length.
        start_inset = max(begin - old_first[0], 0) if _length(first) == _length(old_first) else 0
        end_inset = max(old_last[1] - stop, 0) if _length(last) == _length(old_last) else 0
        return first[0] + start_inset, last[1] - end_inset


def find_words(quote: str, text: str) -> list[OffsetRange]:
    """Find the quote's words in order, whatever lies between them, with any of its marks at either end."""
    if not (words := list(_WORD.finditer(quote))):
        return []
    before, after = ("".join(end.split()) for end in (quote[: words[0].start()], quote[words[-1].end() :]))
    wanted, spoken = _folded(words), list(_WORD.finditer(text))
    folded, found = _folded(spoken), []
    for first, word in enumerate(folded):
        if word == wanted[0] and folded[first : first + len(wanted)] == wanted:
            begin, stop = spoken[first].start(), spoken[first + len(wanted) - 1].end()
            while begin > 0 and text[begin - 1] in before:
                begin -= 1
            while stop < len(text) and text[stop] in after:
                stop += 1
            found.append((begin, stop))
    return found


def token_bounds(text: str) -> list[OffsetRange]:
    return [token.span() for token in _TOKEN.finditer(text)]


def similarity(one: str, other: str) -> float:
    """From 0 to 1, ignoring case, spaces and punctuation."""
    from rapidfuzz.distance import Indel  # Importing it with the module would slow every start-up.

    first, second = (re.sub(r"\W", "", text.casefold()) or text for text in (one, other))
    return Indel.normalized_similarity(first, second)


def _folded(tokens: list[re.Match[str]]) -> list[str]:
    return [token[0].casefold() for token in tokens]


def _length(bounds: OffsetRange) -> int:
    return bounds[1] - bounds[0]
