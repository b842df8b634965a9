import pytest

from benchside.core.errors import InputError
from tests.support.talks import SAID, read, said, sample, words_of


def cues(*texts):
    return "\n".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{text}\n" for n, text in enumerate(texts, 1))


@pytest.mark.parametrize(
    "name", ["whisperx.srt", "zoom.vtt", "teams.vtt", "transcript.csv", "elan.eaf", "label_studio.json"]
)
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_every_program_says_the_same_however_it_was_saved(name, encoding, line_end):
    assert said(sample(name).replace("\n", line_end).encode(encoding)) == SAID


@pytest.mark.parametrize("name", ["whisperx.srt", "zoom.vtt"])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: "Day 2\n\n" + text,
        lambda text: text.replace(" --> ", "->"),
        lambda text: "\n\n".join(sorted(text.split("\n\n"), reverse=True)),
    ],
    ids=["no gaps", "double spaced", "title", "short arrow", "out of order"],
)
def test_it_reads_cues_as_people_leave_them(name, change):
    assert said(change(sample(name))) == SAID


def test_it_reads_each_of_youtubes_rolling_lines_once_with_its_word_times():
    document = read(sample("youtube.vtt"))
    assert [(line.start, line.end, line.text) for line in document.lines] == [
        (0.16, 2.07, "today we stir"),
        (2.08, 3.99, "slowly"),
        (4, 5.5, "slowly"),
        (9, 11, "then wait"),
    ]
    assert words_of(document.lines[0]) == [("today", 0.16, 0.64), ("we", 0.64, 1), ("stir", 1, 2.07)]
    assert "roll" in document.notes[0]


def test_words_that_are_said_twice_or_are_a_number_stay():
    assert [line.text for line in read(cues("Stir.", "Stir.", "12")).lines] == ["Stir.", "Stir.", "12"]


def test_a_colon_names_a_speaker_only_where_most_cues_have_one():
    assert said(cues("Note: stir", "Then wait"))[0][2:] == (None, "Note: stir")


def test_two_voices_in_a_cue_are_two_lines():
    text = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v.loud Ana>Now?</v>\n<v Ben>Now."
    assert said(text) == [(1, 2, "Ana", "Now?"), (1, 2, "Ben", "Now.")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (cues("a", "b").replace("02,900", "72,900"), "f, line 6: .* is not a cue's times"),
        (cues("a", "b").replace(" --> 00:00:02,900", " -->"), "f, line 6: .* is not a cue's times"),
        (cues("#PLAN", "#GOAL").replace("02,900", "01,900"), "f, line 6: the cue ends .* before it starts"),
        (cues("a") + "\n2\n", "f, line 5: the file stops"),
        ("WEBVTT\n", "f has no cues"),
        ("WEBVTT\n\n00:01.000 --> 00:02.000\na <00:99.000>b", "f, line 3: .* is not a time"),
    ],
)
def test_it_says_where_cues_are_wrong(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("times", "message"),
    [
        ("", "line 5: cue 2 has no times"),
        ("00.00.02,000 --> 00.00.02,900\n", "line 6: “00.00.02,000 --> 00.00.02,900” is not a cue's times"),
        ("00:00:02,000 00:00:02,900\n", "line 6: .* is not a cue's times"),
    ],
)
def test_a_cue_with_broken_times_never_joins_the_one_before(times, message):
    with pytest.raises(InputError, match=message):
        read(cues("One", "Two", "Three").replace("00:00:02,000 --> 00:00:02,900\n", times))


def test_srt_has_no_comments():
    assert read(cues("Look.\n\nNOTE the colour")).lines[0].text == "Look. NOTE the colour"


def test_one_bracketed_name_does_not_hide_the_others():
    lines = read(cues("Ana: Hi", ">> BO: Hello", "[Radio]: La la", "Ana: Bye")).lines
    assert [line.speaker for line in lines] == ["Ana", "BO", "Radio", "Ana"]


def webvtt(*timings):
    return "WEBVTT\n" + "".join(f"\n{timing}\nStir.\n" for timing in timings)


@pytest.mark.parametrize(
    ("timings", "times"),
    [
        (["0:0:0.0 --> 0:0:2.450", "0:0:3.70 --> 0:12:15.9"], [(0, 2.45), (3.07, 735.009)]),
        (["0:10:10.70 --> 0:10:12.450"], [(610.07, 612.45)]),
        (["0:0:1.90 --> 0:0:1.100"], [(1.09, 1.1)]),
        (["00:00:03.7 --> 00:00:05.25"], [(3.7, 5.25)]),
        (["0:00:03.7 --> 0:12:15.25"], [(3.7, 735.25)]),
        (["0:0:3.5 --> 0:0:4.05"], [(3.5, 4.05)]),
        (["1.200 --> 4.000", "58.000 --> 1:02.000 align:start"], [(1.2, 4), (58, 62)]),
        (["0 --> 4", "id\n4 --> 8.5"], [(0, 4), (4, 8.5)]),
    ],
)
def test_it_reads_times_as_their_writer_meant_them(timings, times):
    assert said(webvtt(*timings)) == [(*each, None, "Stir.") for each in times]


def test_it_says_when_it_reads_milliseconds_as_whole_numbers():
    assert "“0:0:3.70” is 3.070 s" in read(webvtt("0:0:3.70 --> 0:0:5.450")).notes[0]


def test_numbers_with_an_arrow_may_be_words():
    assert [line[3] for line in said(cues("1.5 --> 2", "The pH goes\n7 --> 4"))] == [
        "1.5 --> 2",
        "The pH goes 7 --> 4",
    ]


def test_a_cue_that_ends_before_it_starts_keeps_its_words():
    text = cues("Pour.", "Yes.").replace("02,900", "01,800")
    assert said(text) == [(1, 1.9, None, "Pour."), (2, 2, None, "Yes.")]
    assert "line 6 ends before it starts" in read(text).notes[0]


@pytest.mark.parametrize("header", ["", "WEBVTT\n\n"])
@pytest.mark.parametrize(
    ("marked", "text"),
    [
        ("<i>Pour it. </ i>", "Pour it."),
        ("< i>Pour< /i> <b >it.</ B >", "Pour it."),
        ('<span class="a">Pour</span><br/>it.', "Pour it."),
        ("Salt &amp; water,&nbsp;\nit&#39;s &lt;i&gt;", "Salt & water, it's <i>"),
        ("R&D; &notes; a < b > c", "R&D; &notes; a < b > c"),
    ],
)
def test_markup_and_entities_are_read_as_a_player_shows_them(header, marked, text):
    assert said(header + cues(marked))[0][3] == text


@pytest.mark.parametrize("header", ["", "WEBVTT\n\n"])
@pytest.mark.parametrize(("on", "off"), [("<u>", "</u>"), ('<font color="#00ff00">', "</font>")])
def test_a_line_with_a_cue_for_each_word_is_read_once(header, on, off):
    rows = ["{Add} 5 mL.", "Add 5 mL.", "Add 5\n{mL.}", "{So} So", "So {So}", "{So} So", "So {So}"]
    text = header + cues(*("[Ana]: " + row.replace("{", on).replace("}", off) for row in rows))
    assert said(text) == [(1, 3.9, "Ana", "Add 5 mL."), (4, 5.9, "Ana", "So So"), (6, 7.9, "Ana", "So So")]
    assert words_of(read(text).lines[0]) == [("Add", 1, 1.9), ("5", 1.9, 3), ("mL.", 3, 3.9)]


@pytest.mark.parametrize(
    ("texts", "speakers"),
    [
        (["Ana: a", "b", "c", "Ben: d", "e", "Ana: f", "g"], "Ana Ana Ana Ben Ben Ana Ana"),
        (["Ana: a", "Ben: b", "c", "Ana: d"], "Ana Ben Ben Ana"),
        (
            ["[music]", "Ana: a", "Note: b", "the thing is: c", "Ben: d", "e", "Ana: f"],
            "- Ana Ana Ana Ben Ben Ana",
        ),
        (["a", ">> BO: b", "c", ">> d", "e"], "- BO BO - -"),
        (["[speaker 0]\na", "b", "[speaker 1]\nc"], "speaker_0 speaker_0 speaker_1"),
        (["Ana: a", "b", "c", "Ben: d\nAna: e", "f", "g"], "Ana Ana Ana Ben Ana Ana Ana"),
        (["Ana: a", "Ana: b", "c", "Ben: d", "Ben: e"], "Ana Ana - Ben Ben"),
        (["[Ana]: a", "b", "[Ben]: c"], "Ana - Ben"),
        (["Step 1: a", "b", "Warning: c", "d", "Step 1: e"], "- - - - -"),
        (["Achtung: das ist heiß", "wir rühren", "Ergebnis: es ist rosa", "fertig"], "- - - -"),
        (["Titration: a guide", "Hello", "Look", "Titration: step one", "Pour"], "- - - - -"),
        (["So here is the thing: it is hot", "and I told him: stop", "fine"], "- - -"),
        (["Ana: Pour it", "slowly", "Ben: yes", "fine"], "Ana Ana Ben Ben"),
        (["S1: pour it", "slowly", "S2: yes", "fine"], "S1 S1 S2 S2"),
    ],
)
def test_a_name_given_only_on_a_change_lasts_until_the_next(texts, speakers):
    assert " ".join((line[2] or "-").replace(" ", "_") for line in said(cues(*texts))) == speakers


def test_it_says_when_a_name_is_too_rare_to_tell():
    document = read(cues("Look", "Aspirin: a powder", "Stir"))
    assert document.lines[1].text == "Aspirin: a powder"
    assert "“Aspirin:” may name a speaker" in document.notes[0]
