"""The parts that a screenplay is made of."""

from dataclasses import dataclass

from moves import Move

EXPERIMENTER = "Experimenter"
COLLEAGUE = "Colleague"


@dataclass(frozen=True)
class Beat:
    """One sentence, or none, and what happens meanwhile. The next beat waits for both."""

    speaker: str
    text: str
    move: Move


def say(text: str, move: Move | None = None) -> Beat:
    return Beat(EXPERIMENTER, text, move or [])


def ask(text: str, move: Move | None = None) -> Beat:
    return Beat(COLLEAGUE, text, move or [])


def work(move: Move) -> Beat:
    return Beat("", "", move)
