"""Chooses the terms that Whisper is shown before each window, so that it spells them as the lab does."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

# Whisper reads 223 tokens at most, and each one slows every window.
MAX_HINT_TOKENS = 150
MAX_DOCUMENT_TOKENS = 60
MAX_TERM_LENGTH = 100
MAX_CANDIDATES = 5000

# A comma between digits belongs to a name such as 2,4-dinitrophenol.
SEPARATOR = re.compile(r"[\r\n;\t、，；]|(?<!\d),|,(?!\d)")
BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
CONTROL_TOKEN = re.compile(r"<\|.*?\|>")
WORD = re.compile(r"(?<![\w/@.])[^\W\d_]{3,30}(?![\w/@]|\.\w)")

CountTokens = Callable[[str], int]


@dataclass(frozen=True)
class VocabularyHints:
    vocabulary: str = ""
    documents: tuple[str, ...] = ()

    def terms(self, count_tokens: CountTokens) -> list[str]:
        """As much of the vocabulary as fits, from the top; then the documents' least familiar words."""
        listed = _within_budget(MAX_HINT_TOKENS, _listed_terms(self.vocabulary), count_tokens)
        budget = min(MAX_HINT_TOKENS - sum(count_tokens(term) + 1 for term in listed), MAX_DOCUMENT_TOKENS)
        known = words_in(" ".join(listed))
        found = [word for word in _rare_words(self.documents, count_tokens) if word.casefold() not in known]
        return listed + _within_budget(budget, found, count_tokens)


def as_prompt(terms: list[str]) -> str | None:
    """Whisper copies the style of its prompt, so this is punctuated as a sentence."""
    return ", ".join(terms) + "." if terms else None


def words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _listed_terms(vocabulary: str) -> list[str]:
    entries = SEPARATOR.split(CONTROL_TOKEN.sub(" ", vocabulary))
    words = (BULLET.sub("", entry).split() for entry in entries)
    # An entry too long to be a term is a list with only spaces between its terms.
    groups = (each if len(" ".join(each)) > MAX_TERM_LENGTH else [" ".join(each)] for each in words if each)
    return list(dict.fromkeys(term for group in groups for term in group))[:MAX_CANDIDATES]


def _rare_words(documents: Iterable[str], count_tokens: CountTokens) -> list[str]:
    """Whisper has one token for a common word, and spells a rare one in pieces."""
    words = (word for document in documents for word in WORD.findall(document))
    uses = Counter(word.lower() if word.istitle() else word for word in words)
    weights = {
        word: pieces * count
        for word, count in uses.most_common(MAX_CANDIDATES)
        if (pieces := count_tokens(word)) > 1 and count_tokens(word.lower()) > 1
    }
    return sorted(weights, key=weights.__getitem__, reverse=True)


def _within_budget(budget: int, terms: list[str], count_tokens: CountTokens) -> list[str]:
    kept = []
    for term in terms:
        if (cost := count_tokens(term) + 1) <= budget:
            kept.append(term)
            budget -= cost
    return kept
