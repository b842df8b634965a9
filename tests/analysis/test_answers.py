import json
import random
import re

import pytest

from benchside.analysis.answers import read_answer, read_answer_strictly
from benchside.tasks.perceptioncomp import PerceptionComp
from tests.analysis import replies

CHOICES = {
    "A": "To cool the flask.",
    "B": "To keep air out, since it is not dry.",
    "C": "A solvent would boil away.",
}

READABLE = {
    "B": "B",
    "b": "B",
    "a": "A",
    " **B**. \n": "B",
    "(b)": "B",
    "[C]": "C",
    "'B'": "B",
    "Option C": "C",
    "The correct answer is (B)": "B",
    "The correct answer is: **B) To keep air out, since it is not dry.**": "B",
    "the answer is b.": "B",
    "Answer: a": "A",
    "**Answer:**\n\nC": "C",
    "## Answer\nC) A solvent would boil away.": "C",
    "The answer to this question is most likely option A.": "A",
    "The answer is A because the bath is icy.": "A",
    "The answer is B, and A is wrong.": "B",
    "The answer is B, a common precaution.": "B",
    "The answer is B, not A.": "B",
    "The answer is not A. It is C.": "C",
    "The answer is not A but C.": "C",
    "I'd go with C here.": "C",
    "Based on the video, B.": "B",
    "Based on the clip, the experimenter wants to cool the flask.": "A",
    "A flask like this must stay dry, so B.": "B",
    "A careful look shows that C is correct.": "C",
    "The answer is A. Wait, actually it's C.": "C",
    "Answer: A\nOn reflection that ignores the septum.\nFinal answer: B": "B",
    "I first thought A, but I am changing my answer to B.": "B",
    "The answer is B. If the bath were icy, the answer would be A.": "B",
    "Answer: B\n\nA) is wrong, and so is C).": "B",
    "The answer is B. Option A is tempting, but there is no vitamin C.": "B",
    "The answer is B. One might say A, but there is no ice.": "B",
    "The answer is B. The answer cannot be A.": "B",
    "The answer is B. A is incorrect, and so is C.": "B",
    "B\n\nA) needs ice.\nC) needs heat.": "B",
    "B) To keep air out, since it is not dry. Option A describes cooling.": "B",
    "B. The septum stays on.": "B",
    "B) To keep air out\n\nA) is wrong.": "B",
    "B because the septum stays on": "B",
    "A) is wrong.\nB) is wrong.\nC) fits what we see.": "C",
    "A) needs ice.\nB) needs a septum.\nC) needs heat.\n\nB": "B",
    "A solvent would boil away.": "C",
    "The answer is: a solvent would boil away": "C",
    "to keep air out, since it is not dry": "B",
    "<answer>C</answer> though A) was close": "C",
    "<answer>\n b \n</answer>": "B",
    r"So we get $\boxed{\text{B}}$": "B",
    '```json\n{"answer": "C", "why": "A is too slow"}\n```': "C",
    "<think>The answer is A.</think>B": "B",
    "The answer is A, maybe.</think>\nC": "C",
    "<think>I should write <answer>A</answer></think><answer>B</answer>": "B",
    "Ｂ": "B",
    "They used a bath to cool the flask before.\n\nC: A solvent would boil away.": "C",
}

UNREADABLE = [
    None,
    "",
    "Based on the video I cannot tell.",
    "A flask is being heated.",
    "A Schlenk line is in view.",
    "The answer is a matter of opinion.",
    "Answer: A flask is being heated.",
    "The answer is A or B.",
    "Answer: A, B",
    "A/B",
    "Either (A) or (C).",
    "It is not A.",
    "It is not to cool the flask.",
    "I don't think the answer is B.",
    "Is the answer B?",
    "A) is wrong.",
    "The answer is D.",
    "The answer is A. Actually, the answer is D.",
    "The answer is A. No, wait, that's wrong.",
    "They add vitamin C",
    "The bath is at 40 °C.",
    "The bath is warm (40 °C) throughout.",
    "A\nB\nC",
    "A) To cool the flask.\nThere is ice.\nB) To keep air out, since it is not dry.",
    "A) To cool the flask.\nB) To keep air out, since it is not dry.\nC) A solvent would boil away.",
    "A) To cool the flask. B) To keep air out, since it is not dry.",
    "B) To cool the flask.",
    "<think>The answer is A, unless",
    "I cannot choose between A, B, C.",
    "Sorry, I cannot answer with A, B or C.",
]


@pytest.mark.parametrize(("reply", "letter"), READABLE.items())
def test_it_reads_what_a_careful_person_would(reply, letter):
    assert read_answer(reply, CHOICES) == letter


@pytest.mark.parametrize("reply", UNREADABLE)
def test_it_never_guesses(reply):
    assert read_answer(reply, CHOICES) is None


def readings(template):
    """“A” is also a word, so each letter takes each part."""
    pairs = ("AB", "BA", "DC")
    filled = (template.replace("@", picked).replace("%", other) for picked, other in pairs)
    return [read_answer(reply, replies.CHOICES) for reply in filled]


@pytest.mark.parametrize("template", replies.PICKING)
def test_it_finds_the_choice_among_markup_rejections_and_languages(template):
    assert readings(template) == ["A", "B", "D"]


@pytest.mark.parametrize("template", replies.UNDECIDED)
def test_it_takes_no_rejected_or_doubted_option(template):
    assert readings(template) == [None] * 3


@pytest.mark.parametrize(("opening", "closing"), replies.REASONING_BLOCKS)
def test_it_skips_reasoning_that_is_closed_unopened_or_cut_short(opening, closing):
    thought = "The answer is A. The flame shrinks, though."
    forms = (f"{opening}{thought}{closing}B", f"{thought}{closing}B", f"{opening}{thought}")
    assert [read_answer(reply, replies.CHOICES) for reply in forms] == ["B", "B", None]


@pytest.mark.parametrize("token", replies.END_TOKENS)
def test_it_stops_at_the_end_of_the_turn(token):
    assert read_answer(f"A{token}", replies.CHOICES) == "A"
    assert read_answer(f"B{token}\nQuestion 2. The answer is C.", replies.CHOICES) == "B"


def test_any_jumble_of_replies_gives_an_option_or_nothing():
    generator, parts = random.Random(1), replies.PICKING + replies.UNDECIDED
    for _ in range(500):
        pieces = (part[generator.randrange(len(part)) :] for part in generator.sample(parts, 3))
        reply = "".join(pieces).replace("@", "B").replace("%", "A")
        assert read_answer(reply, replies.CHOICES) in (*replies.CHOICES, None)


@pytest.mark.parametrize(
    "loop", ["<think>", "<answer>", "\\boxed{", "⟦", " ", "\u0301\u0316", "answer ", "<|"]
)
def test_a_model_that_loops_is_read_without_hanging(loop):
    """At this length, work that grew with the square of the reply would take many minutes."""
    reply = loop * (300_000 // len(loop))
    assert read_answer(reply, replies.CHOICES) is None
    assert PerceptionComp().read(reply, replies.CHOICES) is None


@pytest.mark.parametrize(
    ("reply", "letter"), [("It happens at 140s-212s.", "B"), ("40s-212s", "A"), ("1140s-212s", None)]
)
def test_it_matches_whole_times_only(reply, letter):
    assert read_answer(reply, {"A": "40s-212s", "B": "140s-212s"}) == letter


def test_it_prefers_the_longer_of_two_options_that_begin_alike():
    choices = {"A": "To dry it", "B": "To dry it under vacuum"}
    assert read_answer("To dry it under vacuum.", choices) == "B"
    assert read_answer("To dry it.", choices) == "A"


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("Thinking.\n\n**B**.\n\n", "B"),
        (': "C"', "C"),
        ("A) is close, but I pick C.", "C"),
        ("It is not A", "A"),
        ("B) rather than A) here", "B"),
        ("The correct answer is (B)", "B"),
        ("The answer is B.\nHope that helps!", None),
        ("b", None),
        ("They extract DNA", None),
        ("D", None),
        ("", None),
        (None, None),
    ],
)
def test_it_follows_the_published_rule_when_strict(reply, letter):
    assert read_answer_strictly(reply, CHOICES) == letter


@pytest.mark.parametrize(("model", "count"), [("gpt-5.2", 1113), ("gemini-3-flash-preview", 1081)])
def test_it_agrees_with_the_letters_published_for_real_replies(shared, model, count):
    published, read = [], []
    for row in json.loads((shared / "perceptioncomp" / f"Results-{model}.json").read_bytes()):
        reply = row.get("all_response") or row["All Responses"][-1]
        choices = dict(zip("ABCDE", re.split(r"(?:^|, )[A-E]: ", row["Options"])[1:], strict=False))
        # Some failed calls were published as “A”, and one reply picks E of four options.
        is_letter = row["Predicted Answer"] in choices and not reply.startswith("ERROR")
        published.append(row["Predicted Answer"] if is_letter else None)
        read.append(read_answer(reply, choices))
    # One reply ends “<answer>D: CHURRO</answer>”, and was published as C.
    differences = [pair for pair in zip(read, published, strict=True) if pair[0] != pair[1]]
    assert differences == ([] if model == "gpt-5.2" else [("D", "C")])
    assert sum(map(bool, read)) == count


@pytest.mark.slow
@pytest.mark.parametrize("model", ["gpt-5.2", "gemini-3-flash-preview"])
def test_real_reasoning_without_its_tags_is_never_read_as_another_option(shared, model):
    """Such prose weighs and rejects options, and the answer tags that follow it say which it meant."""
    meant, read = [], []
    for row in json.loads((shared / "perceptioncomp" / f"Results-{model}.json").read_bytes()):
        reply = row.get("all_response") or row["All Responses"][-1]
        choices = dict(zip("ABCDE", re.split(r"(?:^|, )[A-E]: ", row["Options"])[1:], strict=False))
        if letter := read_answer(reply, choices):
            meant.append(letter)
            read.append(read_answer(re.sub("</?think>", "", reply.partition("<answer>")[0]), choices))
    assert all(letter in (wanted, None) for letter, wanted in zip(read, meant, strict=True))
    assert sum(map(bool, read)) > 0.45 * len(read)
