"""Finds the reason in an English remark by its linking words, which a small model often misses."""

import re
from itertools import groupby

from benchside.analysis.words import content_words

MIN_SHARE_SAID = 0.6  # of an answer's words, for it to count as taken from the remark
OPENING_WORDS = 3

_MODAL = r"(?:can|could|cannot|not|never|\w+n['’]t)\b"
# Each link, with how an answer that follows it begins. A bare "so" more often leads to an act than a reason.
_LINKS = {
    r"(?:so )?(?:that|this) way|so that(?!['’]| is\b)": "So that",
    rf"so(?= (?:[\w'’]+ ){{1,2}}{_MODAL})": "So that",
    r"because|since": "Because",
    r"to (?:make sure|ensure)(?: that(?!['’]))?": "To make sure",
    r"in order to|to(?= (?:avoid|prevent|protect|allow) )": "To",
    r"in case": "In case",
}
_REASON = re.compile("|".join(rf"\b({link})\b,? (?=\w)" for link in _LINKS), re.IGNORECASE)
_FORESIGHT = re.compile(
    r"\b(?:so|(?:that|this) way|because|in order to|for|before|ahead of|ready to|used? to|needs?)\b",
    re.IGNORECASE,
)
_APPEARS = "(?:looks|seems|feels|sounds)"
_IMPRESSION = re.compile(
    rf"\b{_APPEARS} (?:like|as if|as though),? (?!an? )(?=\w)|^(?=(?:it|that|this) {_APPEARS} (?!like|as ))",
    re.IGNORECASE,
)
_ANY_LINK = re.compile(r"\b(?:to|so|or|otherwise|because|since|way|case)\b", re.IGNORECASE)
_THIRD_PERSON = {
    r"I'm|I am|[Ww]e're|[Yy]ou're": "they are",
    r"I was": "they were",
    r"I(?! (?:is|has|of|and) )|[Ww]e|[Yy]ou": "they",
    r"[Mm]y|[Oo]ur|[Yy]our": "their",
}
_HESITATIONS = {"uh", "um", "er"}


def answer_opening(remark: str) -> str:
    """The first words of the remark's reason, or else of its impression. Without a link there are none."""
    if link := _REASON.search(remark):
        start = next(each for each, found in zip(_LINKS.values(), link.groups(), strict=True) if found)
        return in_third_person(f"{start} {_first_words(remark[link.end() :])}")
    link = _IMPRESSION.search(remark)
    return in_third_person(_first_words(remark[link.end() :])) if link else ""


def in_third_person(sentence: str) -> str:
    """A pronoun would set one option apart from the rest. The "I" of "complex I is" stays."""
    text = sentence.replace("’", "'")
    for own, other in _THIRD_PERSON.items():
        text = re.sub(rf"(?<![^ ])(?:{own})(?=[ '])", other, f"{text} ").rstrip()
    return text[:1].upper() + text[1:]


def is_taken_from(remark: str, answer: str) -> bool:
    own = _telling_words(answer) - _telling_words("make sure, ensure")
    return bool(own) and len(own & _telling_words(remark)) >= MIN_SHARE_SAID * len(own)


def has_link(remark: str) -> bool:
    return bool(_ANY_LINK.search(remark))


def acts_and_purposes(remark: str) -> list[tuple[str, str]]:
    """Each way to split a plan into what is done now and what that is for."""
    return [(remark[: link.start()], remark[link.end() :]) for link in _FORESIGHT.finditer(remark)]


def shared_words(text: str, other: str, *, besides: str = "") -> set[str]:
    return (_telling_words(text) & _telling_words(other)) - _telling_words(besides)


def unfinished_sentence(text: str) -> str:
    return re.split(r"[.?!](?:\s+|$)", text)[-1]


def _telling_words(text: str) -> set[str]:
    """Short English words, such as "up" and "we", are found in any remark."""
    return {word for word in content_words(text) if len(word) > 2 or not word.isascii()}


def _first_words(text: str) -> str:
    said = re.findall(r"\w(?:[\w'’-]|\.(?=\d))*", re.split(r"[.?!](?: |$)", text)[0])
    return " ".join([word for word, _ in groupby(said) if word.lower() not in _HESITATIONS][:OPENING_WORDS])
