"""How many content words some texts have in common, for tens of thousands of small groups at once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

from benchside.analysis.words import content_words

Ints = NDArray[np.int64]

# All stages use much the same words, and more of them than `content_words` keeps.
_words_of_token = lru_cache(maxsize=2**16)(content_words.__wrapped__)


def shared_word_counts(texts: Sequence[str], size: int) -> Ints:
    """Each `size` texts in turn are a group. The result is indexed by two places in a group, then the group.

    A word counts once, however often it is repeated. A text shares all of its words with itself.
    """
    groups = len(texts) // size
    text_of, word_of = _content_words(texts)
    vocabulary = int(word_of.max(initial=0)) + 1
    # Sorting brings a group's uses of one word together, in the order of their texts.
    uses = np.sort((text_of // size * vocabulary + word_of) * size + text_of % size)
    word_in_group, place = np.divmod(uses[np.diff(uses, prepend=-1) > 0], size)
    group, shared = word_in_group // vocabulary, np.zeros((size, size, groups), np.int64)
    firsts = np.arange(len(place))
    for apart in range(size):
        firsts = firsts[firsts + apart < len(place)]
        firsts = firsts[word_in_group[firsts] == word_in_group[firsts + apart]]
        cells = (place[firsts] * size + place[firsts + apart]) * groups + group[firsts]
        shared += np.bincount(cells, minlength=shared.size).reshape(shared.shape)
    return np.maximum(shared, shared.swapaxes(0, 1))


def _content_words(texts: Sequence[str]) -> tuple[Ints, Ints]:
    """Return the text and the number of every word. No word spans a space, so each token is read once."""
    token_of, tokens_in_text, tokens = _numbered(map(str.split, texts))
    words, words_in_token, _ = _numbered(map(_words_of_token, tokens))
    counts, starts = words_in_token[token_of], np.cumsum(words_in_token) - words_in_token
    text_of = np.repeat(np.arange(len(texts)), tokens_in_text)
    shifts = np.repeat(starts[token_of] - (np.cumsum(counts) - counts), counts)
    return np.repeat(text_of, counts), words[np.arange(len(shifts)) + shifts]


def _numbered(lists: Iterable[Sequence[str]]) -> tuple[Ints, Ints, list[str]]:
    """Return every string's number, each list's length, and the strings that the numbers stand for."""
    numbering: dict[str, int] = defaultdict(count().__next__)
    numbers: list[int] = []
    lengths, number_of = [], numbering.__getitem__
    for each in lists:
        numbers += map(number_of, each)
        lengths.append(len(each))
    return np.fromiter(numbers, np.int64), np.fromiter(lengths, np.int64), list(numbering)
