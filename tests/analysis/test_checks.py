import random
from itertools import combinations

import pytest

from benchside.analysis.checks import DUPLICATE_OVERLAP, duplicates, item_faults
from benchside.analysis.items import Question, RecordingFacts
from benchside.analysis.words import content_words
from benchside.core.times import Period

FACTS = RecordingFacts(1000, 98, entries=[Period(200, 230)], lines=[Period(399.6, 430.2)])
WHY = "Why does the experimenter chill the flask?"
PROSE = ("So that crystals form later.", "To slow a violent reaction.", "To keep solvent from boiling.")
NOW = Period(900, 950)


def failed(options, text=WHY, group="stage1", **more):
    return [
        fault.check for fault in item_faults(Question("1", "k", group, "r", text, options, **more), FACTS)
    ]


@pytest.mark.parametrize(
    ("options", "checks"),
    [
        (PROSE, []),
        (("It is too hot.", "It is not too hot.", "It is too wet."), []),
        (("Raise the pH to 7.5", "Raise the pH to 7.8", "Raise the pH to 75"), []),
        (("A", "B", "the"), []),
        (("-5", "5", "+5"), []),
        (("为了结晶", "为了降温", "为了安全"), []),
        (("Open",), []),
        ((*PROSE[:2], "to slow a violent reaction"), ["same_options"]),
        ((*PROSE[:2], "Because it slows the violent reactions"), ["same_options"]),
        ((*PROSE[:2], "So that large, pure crystals can form later."), ["restated"]),
        (
            ("So that the product crystallises slowly and comes out pure.", "To be safe.", "To save time."),
            ["length"],
        ),
        (("Crystals.", *PROSE[1:]), ["length"]),
        (("A chilled flask is safer.", *PROSE[1:]), ["echo"]),
    ],
)
def test_prose(options, checks):
    assert failed(options) == checks


def test_a_question_may_neither_mention_nor_quote_the_narration():
    assert failed(PROSE, "Why does she say that it is ready?") == ["narration"]
    quote = "I'll chill the flask in the ice bath now, so the crystals form."
    assert failed(PROSE, "Why chill the flask in the ice bath?", quote=quote) == []
    assert "narration" in failed(PROSE, "Why use the ice bath now, so the crystals form?", quote=quote)
    assert failed(PROSE, "Why does the assay need an ice bath?", quote=quote) == []


@pytest.mark.parametrize(
    ("options", "checks"),
    [
        ("100s-130s 230s-260s 870s-900s", []),
        ("100s-131s 300s-330s 500s-530s", ["width"]),
        ("130s-100s 330s-300s 530s-500s", ["width"]),
        ("97s-127s 300s-330s 500s-530s", ["outside"]),
        ("100s-130s 300s-330s 429s-459s", ["too_close"]),
        ("100s-130s 300s-330s 871s-901s", ["not_past"]),
        ("100s-130s 300s-330s 990s-1020s", ["outside", "not_past"]),
        ("200s-230s 600s-630s 800s-830s", ["cut"]),
        ("400s-430s 600s-630s 800s-830s", ["cut"]),
        ("200s-230s 400s-430s 800s-830s", []),
        ("100s-130s 300s-330s afterwards", ["not_a_time"]),
    ],
)
def test_times(options, checks):
    assert failed(tuple(options.split()), group="stage2", current_point=NOW) == checks


def test_only_stage2_needs_the_moment_at_which_it_is_asked():
    options = ("100s-130s", "300s-330s", "500s-530s")
    assert (failed(options, group="stage2"), failed(options, group="stage3")) == (["not_past"], [])


def test_duplicates_are_those_that_comparing_every_pair_would_find():
    chance = random.Random(1)
    texts = [" ".join(f"{n}" for n in chance.sample(range(13), chance.randint(4, 11))) for _ in range(150)]
    questions = [Question(str(n), "k", "stage1", "r", text, ("yes",)) for n, text in enumerate(texts)]
    bags, repeats = [{*content_words(text), "yes"} for text in texts], set()
    for first, second in sorted(combinations(range(150), 2), key=lambda pair: pair[1]):
        if first not in repeats and len(bags[first] & bags[second]) > DUPLICATE_OVERLAP * len(
            bags[first] | bags[second]
        ):
            repeats.add(second)
    assert {int(fault.id) for fault in duplicates(questions)} == repeats
    assert 10 < len(repeats) < 140
