import random
from collections.abc import Sequence
from string import ascii_uppercase


def lettered(key: str, answer: str, distractors: Sequence[str]) -> tuple[dict[str, str], str]:
    """An item's options by letter, in the method's order for its key, and the correct letter."""
    texts = [answer, *distractors]
    order = list(range(len(texts)))
    random.Random(key).shuffle(order)
    choices = {ascii_uppercase[place]: texts[index] for place, index in enumerate(order)}
    return choices, ascii_uppercase[order.index(0)]


def rotated(choices: dict[str, str], correct_letter: str, turn: int) -> tuple[dict[str, str], str]:
    """With each option `turn` letters further on."""
    letters, texts = list(choices), list(choices.values())
    turned = {letter: texts[(place - turn) % len(texts)] for place, letter in enumerate(letters)}
    return turned, letters[(letters.index(correct_letter) + turn) % len(letters)]


def all_differ(options: Sequence[str]) -> bool:
    return len({option.casefold().strip(" .") for option in options}) == len(options)
