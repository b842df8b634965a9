"""Reading a language model's suggestions."""

import math
from collections.abc import Sequence

from benchside.annotation.suggestions.store import Proposal
from benchside.formats.lines import TranscriptLine
from benchside.prompts.suggestions import SuggestReply


def proposals_from(
    reply: SuggestReply, lines: Sequence[TranscriptLine], names: Sequence[str]
) -> list[Proposal]:
    """A span is left out if its lines or labels do not exist, or an earlier span has one of its lines."""
    proposals, taken = [], set[int]()
    for span in reply.spans:
        numbers, given = range(span.first, span.last + 1), {name.strip().casefold() for name in span.labels}
        labels = [name for name in names if name.casefold() in given]
        if labels and 1 <= span.first <= span.last <= len(lines) and taken.isdisjoint(numbers):
            taken.update(numbers)
            part = lines[span.first - 1 : span.last]
            start, end = min(line.start for line in part), max(line.end for line in part)
            score = min(max(span.confidence, 0), 1) if math.isfinite(span.confidence) else None
            proposals.append(Proposal(start, end, " ".join(line.text for line in part), labels, score))
    return proposals
