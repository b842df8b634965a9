"""Where a stretch of one text is in another that says nearly the same."""

import re
from difflib import SequenceMatcher

# Scripts that are written without spaces are compared a character at a time.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+|\S")

OffsetRange = tuple[int, int]


class Alignment:
    """With `excerpt`, the old text is only part of the new, so what lies beyond its ends is not its own."""

    def __init__(self, old: str, new: str, *, excerpt: bool = False) -> None:
        before, after = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
        matcher = SequenceMatcher(None, _folded(before), _folded(after), autojunk=False)
        self._pairs: list[tuple[OffsetRange, OffsetRange]] = []
        for _, old_from, old_to, new_from, new_to in matcher.get_opcodes():
            was, now = before[old_from:old_to], after[new_from:new_to]
            if excerpt and was and old_from == 0:
                now = now[-len(was) :]
            elif excerpt and old_to == len(before):
                now = now[: len(was)]
            if len(was) == len(now):
                self._pairs += [(one.span(), other.span()) for one, other in zip(was, now, strict=True)]
            elif now:
                self._pairs += [(one.span(), (now[0].start(), now[-1].end())) for one in was]

    def carry(self, begin: int, stop: int) -> OffsetRange | None:
        """Nothing, if all its words are gone."""
        pairs = [(was, now) for was, now in self._pairs if was[1] > begin and was[0] < stop]
        if not pairs:
            return None
        (first_was, first), (last_was, last) = pairs[0], pairs[-1]
        # A bound inside a word stays where it is for as long as the word keeps its length.
        inset = max(begin - first_was[0], 0) if _length(first) == _length(first_was) else 0
        outset = max(last_was[1] - stop, 0) if _length(last) == _length(last_was) else 0
        return first[0] + inset, last[1] - outset


def similarity(one: str, other: str) -> float:
    first, second = (re.sub(r"\W", "", text.casefold()) or text for text in (one, other))
    return SequenceMatcher(None, first, second, autojunk=False).ratio()


def _folded(tokens: list[re.Match[str]]) -> list[str]:
    return [token[0].casefold() for token in tokens]


def _length(stretch: OffsetRange) -> int:
    return stretch[1] - stretch[0]
