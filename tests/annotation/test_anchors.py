import pytest

from benchside.annotation.spans.anchors import TranscriptText
from benchside.db.tables import Line


def transcript(*texts):
    """Line n is spoken from 4n to 4n + 3 seconds."""
    return TranscriptText(
        [
            Line(id=f"line{n}", recording_id="r", source_id=str(n), start=4 * n, end=4 * n + 3, text=text)
            for n, text in enumerate(texts)
        ]
    )


@pytest.mark.parametrize("named", [(), ("1",)])
@pytest.mark.parametrize(
    ("quote", "found"), [('says "dilute"', "says dilute"), ('says "diluted"', "says dilute.")]
)
def test_an_inexact_quote_goes_to_the_line_of_its_time(quote, found, named):
    text = transcript('It says "the base is diluted".', "But that one says dilute.")
    anchor = text.find(quote, 5.5, 7, source_ids=named)
    assert (anchor.start_line_id, anchor.quote) == ("line1", found)


def test_the_named_line_outweighs_a_nearer_copy_of_the_words():
    text = transcript("First we rinse it", "and after a long wait we Rinse, it seems")
    assert text.find("rinse it", 4, 7, source_ids=["1"]).start_line_id == "line1"


def test_other_words_on_another_line_are_not_the_quote():
    text = transcript("Now add the base.", "Hm.")
    assert text.find("now add the acid", 4, 7, source_ids=["1"]) is None


def test_exact_words_are_found_though_the_times_have_shifted():
    assert (
        transcript("Now add the acid.", "Now add the base.").find("add the acid", 5, 7).start_line_id
        == "line0"
    )
