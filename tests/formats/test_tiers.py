"""ELAN's files and tables, Praat's TextGrids and Audacity's labels."""

from itertools import product
from xml.etree.ElementTree import fromstring

import pytest

from benchside.core.errors import InputError
from benchside.core.times import format_timestamp
from benchside.formats.transcript_formats import TranscriptFormat, write_lines, write_spans
from tests.support.talks import labelled, read, said, sample, words_of, workbook
from tests.support.tiers import aligned, eaf, referring, textgrid, tier

SPEECH = [(1.25, 3, "Add the acid."), (4, 6.5, 'It says "stop".')]
LINES = [(start, end, "Mei", text) for start, end, text in SPEECH]
SLOTS = (1250, 3000, 4000, 6500)
FORMATS = {
    "clock": format_timestamp,
    "seconds": lambda t: str(float(t)),
    "ms": lambda t: str(round(t * 1000)),
}


@pytest.mark.parametrize("ids", [("run.01", "run.02"), ("", ""), ("Run 1", "Run 2"), ("1", "2")])
def test_the_words_under_a_reference_tier_are_the_speech(ids):
    text = eaf(
        SLOTS,
        tier("segments@Mei", aligned("a", 0, 1, ids[0]), aligned("b", 2, 3, ids[1])),
        tier("ft@Mei", referring("c", "a", "Gib die Säure dazu."), parent="segments@Mei"),
        tier(
            "tx@Mei",
            referring("d", "a", SPEECH[0][2]),
            referring("e", "b", SPEECH[1][2]),
            parent="segments@Mei",
        ),
        tier("codes", referring("f", "a", "plan"), parent="segments@Mei"),
    )
    assert said(text) == LINES
    assert labelled(text) == [(1.25, 3, ("PLAN",), "Add the acid.")]
    assert read(text).notes[2:] == [
        "Tiers that give only times: “segments@Mei”.",
        "Tiers that are not read: “ft@Mei”.",
    ]


def test_the_words_that_subdivide_a_reference_are_joined():
    words = tier("wd", referring("b", "a", "Add"), referring("c", "a", "acid"), parent="ref")
    assert said(eaf(SLOTS, tier("ref", aligned("a", 0, 1, "x1")), words)) == [(1.25, 3, None, "Add acid")]


def test_slots_without_a_time_share_their_parents():
    words = (aligned(f"w{n}", n, n + 1, word) for n, word in enumerate(["Add", "the", "acid"]))
    text = eaf(
        (1000, None, None, 4000),
        tier("Mei", aligned("a", 0, 3, "Add the acid")),
        tier("words", *words, parent="Mei", kind="part"),
        tier("codes", referring("b", "w2", "noun"), parent="words"),
    )
    assert words_of(read(text).lines[0]) == [("Add", 1, 2), ("the", 2, 3), ("acid", 3, 4)]
    assert labelled(text) == [(3, 4, ("NOUN",), "acid")]


def test_a_written_elan_file_links_its_media():
    document, name = read(sample("elan.eaf")), "Day 2 & 3.mp4"
    assert document.files[0] == "aspirin.mp4"
    for write, rows in ((write_lines, document.lines), (write_spans, document.spans)):
        assert fromstring(write(rows, TranscriptFormat.EAF, name)).find("HEADER")[0].attrib == {
            "MEDIA_URL": f"file:///{name}",
            "RELATIVE_MEDIA_URL": f"./{name}",
            "MIME_TYPE": "video/mp4",
        }


def elan_table(names, formats, times, extra=(), rows=SPEECH):
    lines = []
    for start, end, text in rows:
        cells = [FORMATS[each](time) for time in (start, end, end - start)[:times] for each in formats]
        lines.append("\t".join([*names, *cells, text, *extra]))
    return "\n".join(lines) + "\n"


def test_elans_table_is_read_in_any_choice_of_columns():
    names = [("speech", "Mei"), ("Mei", ""), ("Mei",)]
    formats = [["clock"], ["seconds"], ["ms"], ["clock", "seconds"], ["seconds", "ms"], list(FORMATS)]
    for choice in product(names, formats, (2, 3), [(), ("run.eaf", "/data/run.eaf")]):
        assert said(elan_table(*choice)) == LINES, choice


@pytest.mark.parametrize(
    "text",
    [
        '"#file:///data/run.mp4 -- offset: 0"\n\n' + elan_table(["Mei"], ["clock"], 3),
        '"talk","Mei",1.25,3.0,1.75,"Add the acid."\n"talk","Mei",4.0,6.5,2.5,"It says ""stop""."\n',
        'Mei\t1.25\t1.75\tAdd the acid.\nMei\t4.0\t2.5\tIt says "stop".',
        "Tier\tParticipant\tBegin\tEnd\tAnnotation\n" + elan_table(["talk", "Mei"], ["seconds"], 2),
        'tmin\ttier\ttext\ttmax\n1.25\tMei\tAdd the acid.\t3\n4\tMei\tIt says "stop".\t6.5',
    ],
    ids=["media line", "commas", "begin and duration", "with a header", "Praat's table"],
)
def test_tables_of_tiers_come_in_other_shapes(text):
    assert said(text) == LINES


def test_numbers_may_be_participants_and_annotations():
    assert said("talk\t7\t1000\t3000\t2000\t40\ntalk\t7\t4000\t5000\t1000\t41") == [
        (1, 3, "7", "40"),
        (4, 5, "7", "41"),
    ]


def test_the_tiers_of_a_table_keep_their_roles():
    tiers = {
        "codes": [(1.25, 3, "Plan")],
        "ft": [(1.25, 3, "Gib die Säure dazu.")],
        "orth": SPEECH,
        "ref": [(1.25, 3, "r1"), (4, 6.5, "r2")],
    }
    text = "".join(elan_table([name, "Mei"], ["seconds"], 3, rows=rows) for name, rows in tiers.items())
    assert (said(text), labelled(text)) == (LINES, [(1.25, 3, ("PLAN",), "Add the acid.")])


def test_elans_table_may_have_a_column_for_each_tier():
    rows = [
        ("Begin Time - msec", "End Time - msec", "Duration - msec", "Mei", "words", "Tom", "codes"),
        (1000, 2000, 1000, "Add acid", "Add", "", ""),
        (2000, 3000, 1000, "Add acid", "acid", "", ""),
        (4000, 5000, 1000, "", "", "Why?", "goal"),
    ]
    for content in ("\n".join("\t".join(map(str, row)) for row in rows), workbook(Export=rows)):
        assert said(content) == [(1, 3, "Mei", "Add acid"), (4, 5, "Tom", "Why?")]
        assert words_of(read(content).lines[0]) == [("Add", 1, 2), ("acid", 2, 3)]
        assert labelled(content) == [(4, 5, ("GOAL",), "Why?")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A\t1.0\t2.0\tHi\ta.eaf\nA\t1.0\t2.0\tHo\tb.eaf", "f, line 2: the annotations of a second file"),
        ("A\t00:00:01:05\t00:00:02:10\tHi", "f, line 1: .* counts frames"),
        ("1.0\t2.0\ta\n3.0\t4.0\tb\n5.0\tsoon\tc", "f, line 3: .* not “soon”"),
        ("NaN\t2.0\ta\n3.0\t4.0\tb", "f, line 1: .* not “NaN”"),
        ("1.0\t2.0\tMei\tAdd the acid.", "f, line 1: "),
    ],
)
def test_a_table_without_a_header_is_refused_where_it_is_unclear(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("mark", ".,")
def test_audacitys_labels_are_spans_with_points_and_without_frequencies(mark):
    text = "1.500000\t3.000000\tpour\n\\\t120.000000\t-1.000000\n"
    text += "7.250000\t7.250000\tdrop\n8.000000\t9.000000\t\n"
    assert labelled(text.replace(".", mark)) == [(1.5, 3, ("POUR",), ""), (7.25, 7.25, ("DROP",), "")]
    assert read(text).format_name == "Audacity"


def test_audacitys_labels_are_speech_if_they_are_sentences():
    document = read('1.250000\t3.000000\t"Add" the acid.\n4.000000\t6.500000\tThen wait.\n')
    assert [line.text for line in document.lines] == ['"Add" the acid.', "Then wait."]
    assert document.spans is None
    assert "To read it as “label”" in document.notes[0]


@pytest.mark.parametrize("short", [False, True], ids=["long", "short"])
class TestPraat:
    def test_intervals_are_lines_and_points_are_spans(self, short):
        text = textgrid({"Mei": [(0, 1.25, ""), *SPEECH], "events": [(5.5, "drop")]}, short)
        assert said(text.encode("utf-16")) == said(text.rstrip()) == LINES
        assert labelled(text) == [(5.5, 5.5, ("DROP",), "")]

    def test_text_may_look_like_the_files_own_words(self, short):
        text = textgrid({"Mei": [(5e-05, 1, 'item [2]:\nxmin = 4 "intervals [3]"')]}, short)
        assert said(text) == [(5e-05, 1, "Mei", 'item [2]: xmin = 4 "intervals [3]"')]

    def test_an_aligners_words_make_lines_and_its_phones_do_not(self, short):
        tiers = {
            "Mei - words": [(1, 2, "add"), (2, 3, "acid")],
            "Mei - phones": [(1, 1.5, "AE1"), (1.5, 2, "D")],
        }
        assert said(textgrid(tiers, short)) == [(1, 3, "Mei", "add acid")]

    def test_words_time_the_tier_that_says_them(self, short):
        tiers = {"Tom": [(0, 9, "Hm")], "Mei": [(1, 3, "Add acid")], "words": [(1, 2, "Add"), (2, 3, "acid")]}
        assert [len(line.words) for line in read(textgrid(tiers, short)).lines] == [0, 2]

    def test_speakers_may_share_their_boundaries(self, short):
        text = textgrid({"Mei": [(1, 2, "Yes")], "Tom": [(1, 2, "No")]}, short)
        assert said(text) == [(1, 2, "Mei", "Yes"), (1, 2, "Tom", "No")]

    def test_a_file_that_is_cut_short_is_refused(self, short):
        text = textgrid({"Mei": SPEECH, "Tom": SPEECH[:1]}, short)
        for length in range(60, len(text) - 3, 7):
            with pytest.raises(InputError, match="cut short"):
                read(text[:length])

    def test_a_negative_time_is_refused(self, short):
        with pytest.raises(InputError, match=r"f, tier “Mei”, interval 1: .* not “-1 to 2”"):
            read(textgrid({"Mei": [(-1, 2, "Hi")]}, short))


def test_a_real_conversation_in_praat(shared):
    lines = said((shared / "formats/praat.TextGrid").read_bytes())
    assert (len(lines), lines[0]) == (16, (0, 0.3246625029577501, "N", "ah;="))


@pytest.mark.parametrize("name", ["gesture", "Activities", "silences", "gaze@Mei"])
def test_a_tier_named_for_what_it_codes_is_not_speech(name):
    text = textgrid({"Mei": [(1, 3, "Add acid.")], name: [(4, 5, "left hand")]})
    assert said(text) == [(1, 3, "Mei", "Add acid.")]
    assert labelled(text) == [(4, 5, ("LEFT_HAND",), "")]


def test_sentences_are_speech_whatever_their_tier_is_called():
    assert said(textgrid({"event": [(1, 3, "Add acid.")]})) == [(1, 3, "event", "Add acid.")]


def test_a_tier_of_comments_is_read_only_if_nothing_else_is_said():
    comments = {"comments": [(0, 5, "noisy here")]}
    document = read(textgrid({"Mei": [(1, 3, "Add acid.")], **comments}))
    assert [line.text for line in document.lines] == ["Add acid."]
    assert "Tiers that are not read: “comments”." in document.notes
    assert said(textgrid(comments)) == [(0, 5, "comments", "noisy here")]
