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


def all_differ(options: Sequence[str]) -> bool:
    return len({option.casefold().strip(" .") for option in options}) == len(options)
