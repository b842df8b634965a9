import pytest

from benchside.core.decoding import ENCODINGS, Decoding, decode
from benchside.core.errors import InputError

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
LAYOUTS = [
    "1\n00:00:01,000 --> 00:00:02,000\n{}\n",
    "start,end,text\n1,2,{}\n",
    '[{{"start": 1, "end": 2, "text": "{}"}}]',
    "[0:00:01.000] {}\n",
]
WESTERN = [
    "Add 5 µl.",
    "Heat to 80 °C.",
    "café",
    "“Stop”",
    "It’s warm",
    "Où est le café ?",
    "Søren",
    "2 × 3 mm²",
]
OTHERS = {
    "cp1250": "Proszę dodać pięć mikrolitrów",
    "cp1251": "Добавьте раствор в колбу",
    "cp1254": "Şimdi çözeltiyi ağır ağır ısıtın",
    "cp932": "フラスコに溶液を加えます",
    "gb18030": "把溶液加入烧瓶中",
}


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_it_decodes_text_however_it_was_saved(encoding, line_end):
    text = "Zoë’s flask\nat 40 °C – “warm”\n"
    assert decode(text.replace("\n", line_end).encode(encoding), "a.txt") == text


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_one_special_character_is_enough_in_a_short_or_a_long_file(encoding):
    for text in (layout.format(words) for layout in LAYOUTS for words in WESTERN):
        for whole in (text, f"{text} ", LAYOUTS[0].format("Stir it well.") * 300 + text):
            assert decode(whole.encode(encoding), "a") == whole


@pytest.mark.parametrize(
    "words",
    ["pH <\u200b7", "\x1b[32mred\x1b[0m", "€5", "👩\u200d🔬", "\x1b[32mZoë\x1b[0m", "Tween® 20", "䓑 㑀¢"],
)
def test_unusual_characters_do_not_make_utf_8_look_like_something_else(words):
    for text in (LAYOUTS[0].format(words), LAYOUTS[2].format(words)):
        assert decode(text.encode(), "a") == text
        assert decode(text.encode() * 200, "a") == text * 200


def test_it_says_once_which_encoding_it_guessed_and_shows_the_result():
    notes = []
    with Decoding(on_note=notes.append).applied():
        for encoding in ("utf-8", "utf-16", "cp1252", "cp1252"):
            decode("start,text\n1,Heat to 80 °C.\n".encode(encoding), f"{encoding}.csv")
    assert notes == [
        "cp1252.csv was read as Windows-1252 (Western), as in “1,Heat to 80 °C.”. "
        "If that is wrong, save it again as UTF-8."
    ]


@pytest.mark.parametrize(("encoding", "words"), OTHERS.items())
@pytest.mark.parametrize("layout", LAYOUTS)
def test_another_encoding_is_recognised_and_named(encoding, words, layout):
    text = layout.format(words)
    with Decoding().applied() as decoding:
        assert decode(text.encode(encoding), "a") == text
    assert ENCODINGS[encoding] in decoding.notes["a"]


def test_a_chosen_encoding_leaves_unicode_files_alone():
    text = LAYOUTS[0].format("Добавьте раствор")
    with Decoding("cp1251").applied() as decoding:
        assert decode(text.encode(), "a") == decode(text.encode("utf-16"), "b") == text
    assert not decoding.was_needed


def test_it_names_the_line_that_does_not_fit_the_chosen_encoding():
    with Decoding("utf8").applied(), pytest.raises(InputError, match="a, line 3: this is not UTF-8"):
        decode(LAYOUTS[0].format("café").encode("cp1252"), "a")


@pytest.mark.parametrize("name", ["klingon", "zip", "rot13", "a\0"])
def test_it_refuses_a_name_that_is_no_encoding(name):
    with pytest.raises(InputError, match="is not an encoding"):
        Decoding(name)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_offered_encoding_can_be_chosen(encoding):
    text = LAYOUTS[0].format("Heat to 80 °C.")
    with Decoding(encoding).applied():
        assert decode(text.encode(encoding), "a") == text
