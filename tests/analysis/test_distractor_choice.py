import random
from dataclasses import replace

import pytest

from benchmarks import biased_writer
from benchside.analysis.audit import audit
from benchside.analysis.checks import item_faults
from benchside.analysis.distractor_choice import DistractorChooser
from benchside.analysis.items import TIMED_STAGES, Question, RecordingFacts
from benchside.core.times import Period


def keep(chooser, question, blind, grounded):
    options, caveat = chooser.choose(question, blind, grounded)
    chooser.count(item := replace(question, options=options, caveat=caveat))
    return item


def asked(answer, stage="stage3", now=None, key="k"):
    return Question(key, key, stage, "r", "When?", (answer,), now)


@pytest.mark.slow
@pytest.mark.parametrize("stage", TIMED_STAGES)
@pytest.mark.parametrize("seed", range(2))
def test_a_biased_writers_times_follow_every_rule_and_cannot_be_guessed(stage, seed):
    rng = random.Random(seed)
    recordings = {f"r{number}": biased_writer.invented(rng) for number in range(6)}
    drafts = [
        each
        for name, facts in recordings.items()
        for each in biased_writer.drafts(name, facts, stage, 40, rng)
    ]
    chooser = DistractorChooser([], recordings)
    items = [keep(chooser, *draft) for draft in drafts]

    as_written = [
        replace(own, options=(*own.options, blind[0], *grounded)) for own, blind, grounded in drafts
    ]
    assert audit(as_written)[stage].shortcuts
    sound = [(item, draft) for item, draft in zip(items, drafts, strict=True) if not item.caveat]
    assert len(sound) > 0.8 * len(items)
    for item, draft in sound:
        truth = draft.question.periods[0]
        assert item_faults(item, recordings[item.recording]) == []
        assert [each.distance(truth) < 0 for each in item.periods] == [True, False, False]
    group = audit(item for item, _ in sound)[stage]
    assert not group.shortcuts
    assert all(abs(each.accuracy - 100 / 3) < 4 for rule, each in group.results.items() if rule != "guesser")


def test_the_writers_times_are_kept_where_the_balance_allows():
    chooser = DistractorChooser([], {"r": RecordingFacts(3000)})
    item = keep(chooser, asked("1000s-1004s"), ["600s-610s", "1010s-1020s"], ["1400s-1410s"])
    assert item.options == ("987s-1017s", "590s-620s", "1390s-1420s")


@pytest.mark.parametrize(
    ("facts", "question", "says"),
    [
        (RecordingFacts(200), asked("90s-95s"), "no room"),
        (RecordingFacts(12), asked("3s-5s"), "after the video's end"),
        (RecordingFacts(3000, 98), asked("10s-20s"), "in the intro"),
        (RecordingFacts(3000), asked("900s-950s", "stage2", Period(800, 850)), "after the moment"),
        (
            RecordingFacts(3000, entries=[Period(0, 900)]),
            asked("0s-900s", "stage2", Period(900, 950)),
            "no room",
        ),
    ],
)
def test_an_item_that_cannot_follow_the_rules_says_why_and_keeps_its_answer(facts, question, says):
    item = keep(DistractorChooser([], {"r": facts}), question, [], [])
    assert says in item.caveat
    assert len(set(item.options)) == 3
    assert item.periods[0].distance(question.periods[0]) < 0


def test_answers_that_can_only_be_the_latest_are_flagged_once_there_are_too_many():
    chooser = DistractorChooser([], {"r": RecordingFacts(3000)})
    items = [
        keep(chooser, asked("1960s-1990s", "stage2", Period(2000, 2050), str(n)), [], []) for n in range(20)
    ]
    assert not items[0].caveat
    assert sum("only be the latest" in item.caveat for item in items) > 12


def test_a_writer_that_heeds_the_lengths_makes_the_answer_each_length_equally_often():
    rng, chooser, items = random.Random(0), DistractorChooser([], {}), []

    def text(size):
        return "".join(rng.choices("abcdefghij ", k=round(size * rng.uniform(0.75, 1.1))))

    for number in range(150):
        question = asked(text(70), "stage1", key=str(number))
        blind, grounded = chooser.lengths_wanted(question)
        items.append(keep(chooser, question, [text(blind), text(blind)], [text(grounded)]))
    results = audit(items)["stage1"].results
    assert all(
        abs(results[f"{place}_text"].accuracy - 100 / 3) < 3 for place in ("shortest", "middle", "longest")
    )


def test_a_candidate_that_repeats_the_answer_is_passed_over():
    blind, grounded = ["To cool it down.", "To keep it dark."], ["To let it dry."]
    item = keep(DistractorChooser([], {}), asked("to cool it down", "stage1"), blind, grounded)
    assert item.options[1:] == ("To keep it dark.", "To let it dry.")
