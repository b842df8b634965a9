import pytest

from benchside.core.search_terms import SNIPPET_LENGTH, Term, parse, snippet


def marked(text, typed):
    return "".join(f"[{piece.text}]" if piece.marked else piece.text for piece in snippet(text, parse(typed)))


def test_only_quotation_marks_have_a_meaning():
    assert parse('chil* OR -of “the  flask” 3.5 结晶 "left open') == [
        Term("chil", is_prefix=True),
        Term("OR"),
        Term("of"),
        Term("the flask"),
        Term("3 5"),
        Term("结晶", is_substring=True),
        Term("left open"),
    ]
    assert parse('"" * _ 🧤') == []


@pytest.mark.parametrize(
    ("text", "typed", "expected"),
    [
        ("Crystals, not microcrystals", "cryst", "[Crystals], not microcrystals"),
        ("🧤 Cafe\u0301 or CAFÉ", "cafe", "🧤 [Cafe\u0301] or [CAFÉ]"),
        ("The flask, and the flasks", 'the "the flask"', "[The flask], and [the] flasks"),
        ("İyi, Straße, 5 µl", "iyi straße 5 μl", "[İyi], [Straße], [5] [µl]"),
        ("等待结晶形成", "结晶", "等待[结晶]形成"),
    ],
)
def test_what_matched_is_marked(text, typed, expected):
    assert marked(text, typed) == expected


def test_a_long_text_is_cut_around_its_first_match():
    shown = marked("before " * 200 + "needle" + " after" * 200, "needle")
    assert shown.startswith("…before ")
    assert "before [needle] after" in shown
    assert shown.endswith("…")
    assert len(shown) == SNIPPET_LENGTH + len("…[]…")
