import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchside.formats.sentences import MAX_LINE_CHARACTERS, RecognizedWord, split_into_lines


def lines_of(*pieces):
    return split_into_lines(
        [RecognizedWord(text, place, place + 0.9) for place, text in enumerate(pieces)], 0, 1000
    )


def words_of(line):
    return [line.text[word.offset : word.stop] for word in line.words]


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        ([" Add", " it.", " Why?", " “Heat.”", " Go"], [["Add", "it."], ["Why?"], ["“Heat.”"], ["Go"]]),
        ([" Dr.", " Li", " grew", " E.", " coli."], [["Dr.", "Li", "grew", "E.", "coli."]]),
        ([" 0", ".5", " mL", " X", "-ray"], [["0.5", "mL", "X-ray"]]),
        (["  cafe", "\u0301", " ", "au\n"], [["café", "au"]]),
        (["加入", "盐酸。", "好"], [["加入", "盐酸。"], ["好"]]),
        ([" "], []),
    ],
)
def test_it_sets_a_sentence_of_whole_words_on_each_line(pieces, expected):
    assert [words_of(line) for line in lines_of(*pieces)] == expected


def test_it_starts_a_line_after_a_long_pause():
    lines = split_into_lines(
        [RecognizedWord(" now", 1, 2), RecognizedWord(" wait", 2, 3), RecognizedWord(" done", 9, 10)], 0, 20
    )
    assert [(line.text, line.start, line.end) for line in lines] == [("now wait", 1, 3), ("done", 9, 10)]


def test_it_breaks_a_long_sentence_at_a_comma():
    first, second = lines_of(*[" stir"] * 17, " well,", *[" pour"] * 32)
    assert first.text.endswith("well,")
    assert len(second.words) == 32


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(
        st.builds(
            RecognizedWord, st.text("ae\u0301 \n.,滴😀", max_size=8), st.floats(0, 40), st.floats(0, 40)
        ),
        max_size=25,
    )
)
def test_it_keeps_every_letter_in_clean_ordered_lines(heard):
    lines = split_into_lines(heard, 5, 30)
    times = [5, *(time for line in lines for word in line.words for time in (word.start, word.end)), 30]
    assert times == sorted(times)
    for line in lines:
        assert line.text == unicodedata.normalize("NFC", " ".join(line.text.split()))
        assert len(line.text) <= MAX_LINE_CHARACTERS
    kept = unicodedata.normalize("NFD", "".join(word for line in lines for word in words_of(line)))
    assert "".join(kept.split()) == "".join("".join(piece.text for piece in heard).split())
