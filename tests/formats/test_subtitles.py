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
        (cues("a", "b").replace("02,900", "01,900"), "f, line 6: the cue ends .* before it starts"),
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
