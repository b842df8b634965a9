import random
from collections.abc import Sequence
from string import ascii_uppercase


def ordered_options(
    key: str, answer: str, distractors: Sequence[str], place: int | None = None
) -> tuple[list[str], int]:
    """Return the options and the answer's index, which is `place` or comes from a shuffle seeded by `key`."""
    if place is not None:
        return [*distractors[:place], answer, *distractors[place:]], place
    texts = [answer, *distractors]
    order = list(range(len(texts)))
    random.Random(key).shuffle(order)
    return [texts[index] for index in order], order.index(0)


def lettered_options(key: str, answer: str, distractors: Sequence[str]) -> tuple[dict[str, str], str]:
    """Return the options by letter, in the method's order, and the correct letter."""
    options, place = ordered_options(key, answer, distractors)
    return dict(zip(ascii_uppercase, options, strict=False)), ascii_uppercase[place]


def rotated_options(choices: dict[str, str], correct_letter: str, turn: int) -> tuple[dict[str, str], str]:
    """Move each option `turn` letters further on, and return them with the new correct letter."""
    letters, texts = list(choices), list(choices.values())
    turned = {letter: texts[(place - turn) % len(texts)] for place, letter in enumerate(letters)}
    return turned, letters[(letters.index(correct_letter) + turn) % len(letters)]


def all_differ(options: Sequence[str]) -> bool:
    return len({option.casefold().strip(" .") for option in options}) == len(options)
