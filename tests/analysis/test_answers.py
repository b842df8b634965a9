import json
import re

import pytest

from benchside.analysis.answers import read_answer, read_answer_strictly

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
