import pytest

from benchside.prompts.remarks import answer_opening, in_third_person, is_taken_from


@pytest.mark.parametrize(
    ("remark", "opening"),
    [
        ("I raise it so that way I can reach the knob.", "So that they can reach"),
        ("Lock it, that way, it doesn’t slide out.", "So that it doesn't slide"),
        ("We wait, so we're not loading the strut.", "So that they are not loading"),
        ("It stops because I am, uh, at 2.5 turns.", "Because they are at"),
        ("One more turn to make sure that the the seal holds.", "To make sure the seal holds"),
        ("Pour slowly to avoid splashes. Then stir.", "To avoid splashes"),
        ("It looks like we torqued out, so we stop.", "They torqued out"),
        ("That looks cloudy, so it has started.", "That looks cloudy"),
        ("It looks like rain because the sky is dark.", "Because the sky is"),
        ("The socket is too wide, so I do it by hand.", ""),
        ("The tether is short, so that's pulling on it.", ""),
        ("A couple of turns, just to make sure.", ""),
        ("結晶を濾過する", ""),
    ],
)
def test_an_answer_opens_where_the_reason_begins(remark, opening):
    assert answer_opening(remark) == opening


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("Because I was short of my tools.", "Because they were short of their tools."),
        ("We'll need it.", "They'll need it."),
        ("Because complex I is on the I-beam.", "Because complex I is on the I-beam."),
    ],
)
def test_answers_are_put_in_the_third_person(said, written):
    assert in_third_person(said) == written


def test_an_answer_must_keep_to_the_words_of_the_remark():
    remark = "I keep the flask on ice, or the salt falls apart."
    assert is_taken_from(remark, "To make sure the salt does not fall apart.")
    assert not is_taken_from(remark, "To slow the reaction in the flask.")
    assert not is_taken_from(remark, "To make sure.")
