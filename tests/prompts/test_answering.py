import pytest

from benchside.prompts.answering import blind_request

CHOICES = {"A": "To cool it.", "B": "To dry\nit.", "C": "To {question} it."}


def test_it_lists_one_option_a_line_and_keeps_braces_as_text():
    request = blind_request("Why {choices_block}?", CHOICES, None, None, 1.0)
    assert "Why {choices_block}?\nA) To cool it.\nB) To dry it.\nC) To {question} it.\n" in request.text
    assert (request.letters, request.temperature, request.video) == ("ABC", 1.0, None)


@pytest.mark.parametrize(
    ("duration", "words"), [(2323.4, "39 minutes (2323 seconds)"), (61, "1 minute (61 seconds)")]
)
def test_it_states_the_length_of_the_video(duration, words):
    assert words in blind_request("Why?", CHOICES, duration, None, 0).text


def test_it_speaks_of_length_and_current_point_only_when_they_are_known():
    bare = blind_request("When?", CHOICES, None, None, 0).text
    full = blind_request("When?", CHOICES, 600, "140s-212s", 0).text
    assert "140s-212s" in full
    assert all(words in full and words not in bare for words in ("lasts", "asked at"))
