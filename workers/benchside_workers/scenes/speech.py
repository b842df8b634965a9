"""How strongly each sentence suggests that a new task begins with it."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from benchside.timeline.scenes import SpokenWord
from benchside_workers.scenes.phrases import continues, opens_step, states_intention

SENTENCE_PAUSE = 1.5  # ends a sentence that has no full stop
MIN_PAUSE = 1.0
TOPIC_TERMS = 60  # compared on either side of a sentence's start

# Signs are added up, and a sum of 1 starts a scene.
PAUSE = 0.2
NEW_TOPIC = 0.3
OPENS_STEP = 0.5
INTENTION = 0.25
CONTINUES = -0.4

_SENTENCE_END = re.compile(r"[.!?…。！？؟।][\"'”’»」)]*$")
_QUESTION = re.compile(r"[?？؟]\W*$")
# A Chinese character, or the first five letters of a word, which serve as its stem.
_TERM = re.compile(r"([\u4e00-\u9fff])|([^\W\u4e00-\u9fff]{1,5})[^\W\u4e00-\u9fff]*")


class Sentence(NamedTuple):
    start: float
    end: float
    text: str


class SentenceCue(NamedTuple):
    quiet_from: float
    start: float
    strength: float
    announces: bool


def sentence_cues(words: Sequence[SpokenWord], min_decisive_pause: float) -> list[SentenceCue]:
    """One for each sentence but the first."""
    sentences = list(_sentences(words))
    pairs = list(pairwise(sentences))
    if not pairs:
        return []
    pauses = _pause_strengths([max(0, new.start - old.end) for old, new in pairs], min_decisive_pause)
    cues = []
    for (old, new), pause, topic in zip(pairs, pauses, _topic_changes(sentences), strict=True):
        wording = _wording(old, new)
        strength = pause + NEW_TOPIC * topic + wording
        cues.append(SentenceCue(min(old.end, new.start), new.start, strength, announces=wording > 0))
    return cues


def _sentences(words: Sequence[SpokenWord]) -> Iterator[Sentence]:
    first, end = 0, 0.0
    for stop, word in enumerate(words, 1):
        end = max(end, word.end)
        if stop == len(words) or _SENTENCE_END.search(word.text) or words[stop].start - end >= SENTENCE_PAUSE:
            yield Sentence(words[first].start, end, " ".join(each.text for each in words[first:stop]))
            first = stop


def _pause_strengths(pauses: Sequence[float], min_decisive: float) -> list[float]:
    """People fall silent as they work, so only a pause that is very long for this recording is decisive."""
    decisive = max(min_decisive, sorted(pauses)[int(0.99 * (len(pauses) - 1))])
    return [min(1, PAUSE * (pause >= MIN_PAUSE) + (pause / decisive) ** 4) for pause in pauses]


def _wording(old: Sentence, new: Sentence) -> float:
    if _QUESTION.search(old.text) or _QUESTION.search(new.text):
        return CONTINUES
    if opens_step(new.text):
        return OPENS_STEP
    if states_intention(new.text):
        return INTENTION
    return CONTINUES if continues(new.text) else 0


def _topic_changes(sentences: Sequence[Sentence]) -> list[float]:
    """From 1 where the two sides share no word, to -1 where they share twice as much as is usual."""
    by_sentence = [["".join(each) for each in _TERM.findall(s.text.casefold())] for s in sentences]
    counts = Counter(term for terms in by_sentence for term in set(terms))
    rarity = {term: math.log(len(sentences) / count) for term, count in counts.items()}
    terms = [term for each in by_sentence for term in each]
    similarities, at = [], 0
    for each in by_sentence[:-1]:
        at += len(each)
        before, after = set(terms[max(0, at - TOPIC_TERMS) : at]), set(terms[at : at + TOPIC_TERMS])
        similarities.append(_cosine(before, after, rarity))
    usual = median(similarities)
    return [max(-1, 1 - each / usual) if usual else 0 for each in similarities]


def _cosine(before: set[str], after: set[str], rarity: dict[str, float]) -> float:
    shared, old, new = (math.fsum(rarity[t] ** 2 for t in terms) for terms in (before & after, before, after))
    return shared / math.sqrt(old * new) if shared else 0
