"""Whether timed options can be guessed. The baseline keeps the writer's own candidates, as upstream does.

Run: python -m benchmarks.shortcuts ../shared/data/spacewalk18
"""

import random
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import GroupKFold, cross_val_predict
from threadpoolctl import threadpool_limits

from benchmarks import biased_writer
from benchmarks.biased_writer import Draft
from benchside.analysis.audit import GUESSER, audit
from benchside.analysis.checks import item_faults
from benchside.analysis.distractor_choice import DistractorChooser
from benchside.analysis.items import STAGE2, TIMED_STAGES, Question, RecordingFacts

RECORDINGS, ITEMS_EACH = 75, 40


def chosen(drafts: Sequence[Draft], grounds: dict[str, RecordingFacts]) -> tuple[list[Question], float]:
    """The items, and the share of their distractors that the writer proposed."""
    chooser, items, kept = DistractorChooser([], grounds), [], 0
    for question, blind, grounded in drafts:
        options, caveat = chooser.choose(question, blind, grounded)
        items.append(replace(question, options=options, caveat=caveat))
        chooser.count(items[-1])
        proposed = replace(question, options=(*blind, *grounded)).periods
        kept += sum(any(each.distance(own) < 0 for own in proposed) for each in items[-1].periods[1:])
    return items, 100 * kept / len(items) / 2


def boosted_trees(items: Sequence[Question], grounds: dict[str, RecordingFacts]) -> float:
    """A second guesser, which shares no code or features with the balance and also sees the timeline."""
    rows = []
    for item in items:
        ground = grounds[item.recording]
        end = item.current_point.start if item.current_point else ground.duration
        for own in item.periods:
            others = sorted(each.middle - own.middle for each in item.periods if each is not own)
            anchor = min(ground.entries if item.group == STAGE2 else ground.lines, key=own.distance)
            place = [own.start, own.start - ground.intro, end - own.end, own.start / max(end, 1), end]
            rows.append(
                [own.width, *place, *others, others[1] - others[0], anchor.width, anchor.middle - own.middle]
            )
    trees = HistGradientBoostingClassifier(max_depth=4, learning_rate=0.05, max_iter=150, random_state=0)
    recordings = np.repeat([item.recording for item in items], 3)
    scores = cross_val_predict(
        trees, rows, [1, 0, 0] * len(items), groups=recordings, cv=GroupKFold(5), method="predict_proba"
    )[:, 1].reshape(-1, 3)
    best = scores == scores.max(axis=1, keepdims=True)
    return 100 * float(np.mean(best[:, 0] / best.sum(axis=1)))


def report(name: str, items: Sequence[Question], grounds: dict[str, RecordingFacts]) -> None:
    [group] = audit(items).values()
    off = {rule: result.accuracy - group.chance for rule, result in group.results.items()}
    guesser = off.pop(GUESSER)
    worst = max(off, key=lambda rule: abs(off[rule]))
    trees = boosted_trees(items, grounds) - group.chance
    print(
        f"  {name}, {group.n}: {worst} {off[worst]:+.1f}, guesser {guesser:+.1f}, boosted trees {trees:+.1f}"
    )


def main() -> None:
    for stage in TIMED_STAGES:
        chance = random.Random(f"{stage}{sys.argv[2:]}")
        walks = biased_writer.spacewalks(Path(sys.argv[1]), stage, chance)
        grounds = {f"r{number}": next(walks) for number in range(RECORDINGS)}
        drafts = [
            draft
            for name, ground in grounds.items()
            for draft in biased_writer.drafts(name, ground, stage, ITEMS_EACH, chance)
        ]
        began = time.process_time()
        items, kept = chosen(drafts, grounds)
        cost = (time.process_time() - began) / len(items) * 1000
        sound = [each for each in items if not item_faults(each, grounds[each.recording])]
        print(f"{stage}: {len(sound) / len(items):.1%} unflagged; the writer's distractors: {kept:.0f}%")
        print(f"  {cost:.1f} ms an item. Points from chance:")
        as_written = [
            replace(own, options=(*own.options, blind[0], *grounded)) for own, blind, grounded in drafts
        ]
        report("as written", as_written, grounds)
        report("Benchside, all", items, grounds)
        report("Benchside, unflagged", sound, grounds)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
