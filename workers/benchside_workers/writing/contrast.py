"""Sorting stage1 answers into contrast sets."""

from collections.abc import Sequence

from benchside.analysis.contrast import (
    MAX_POOL,
    SET_SIZE,
    ClipAnswer,
    ProposedSet,
    nearest_sets,
    pools,
    valid_sets,
)
from benchside.prompts.context import WriterContext
from benchside.prompts.contrast import ContrastReply, contrast_request
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.writing.meaning import MeaningChecker


class SetFinder:
    """A large model chooses the sets and words their options. For a small one, similarity chooses."""

    def __init__(self, caller: ModelCaller, context: WriterContext, meaning: MeaningChecker) -> None:
        self._caller, self._context, self._meaning = caller, context, meaning
        self.problem = ""

    def find(self, clips: Sequence[ClipAnswer]) -> list[ProposedSet]:
        """The clips come in the recording's order. The sets' options are keyed by index into them."""
        sets = self._in_pools(clips, range(len(clips)), "sets")
        if len(clips) > MAX_POOL:  # What is left of one pool may go with what is left of another.
            placed = {index for each in sets for index in each.options}
            sets += self._in_pools(
                clips, [at for at in range(len(clips)) if at not in placed], "leftover sets"
            )
        return sets

    def in_pool(self, pool: Sequence[ClipAnswer], unit: str, note: str = "") -> list[ProposedSet]:
        if self._context.small:
            return self._by_similarity(pool)
        reply = self._caller.ask_structured(ContrastReply, unit, contrast_request(self._context, pool, note))
        return valid_sets(reply.proposed(), pool)

    def _in_pools(self, clips: Sequence[ClipAnswer], indexes: Sequence[int], name: str) -> list[ProposedSet]:
        runs = [tuple(indexes[at] for at in run) for run in pools(len(indexes)) if len(run) >= SET_SIZE]
        found: dict[tuple[int, ...], list[ProposedSet]] = {}

        def group(run: tuple[int, ...]) -> None:
            found[run] = self.in_pool([clips[at] for at in run], f"{name}:{run[0]}")

        if runs and (failures := self._caller.for_each(runs, group, "Forming contrast sets")):
            self.problem = f"The model failed to group some clips, so they went by similarity. {failures[0]}"
        return [
            ProposedSet(each.kind, {run[at]: option for at, option in each.options.items()})
            for run in runs
            for each in (found[run] if run in found else self._by_similarity([clips[at] for at in run]))
        ]

    def _by_similarity(self, pool: Sequence[ClipAnswer]) -> list[ProposedSet]:
        acts = self._meaning.similarities([each.act for each in pool])
        return nearest_sets(pool, acts, self._meaning.similarities([each.answer for each in pool]))
