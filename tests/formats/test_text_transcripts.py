from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchside.core.errors import InputError
from benchside.formats import word
from tests.support.talks import read, said, word_document

POUR, PINK = "Pour it slowly.", "It turned pink."
TEAMS = f"0:0:1.0 --> 0:0:3.70\nAna\n{POUR}\n0:0:4.0 --> 0:0:6.450\nDoe, Ben (Guest)\n{PINK}\n"
OTTER = f"Ana  0:01  \n{POUR}\n\nBen  0:04  \n{PINK}\n\nTranscribed by https://otter.ai\n"


def archive(body, name="word/document.xml"):
    out = BytesIO()
    with ZipFile(out, "w", ZIP_DEFLATED) as file:
        file.writestr(name, body)
    return out.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        f"[00:01.000 --> 00:03.000]  {POUR}\n[00:04.000 --> 00:06.000]  {PINK}",
        f"Detected language: English\n[0:01 --> 0:03] Pour it\nslowly.\n[0:04 --> 0:06] {PINK}",
        f"[1.00s -> 3.00s] {POUR}\n[4.00s -> 6.00s] {PINK}\nDone in 3 s",
        f"Transcript: [1.0 --> 3.0]  {POUR}\nProgress: 50%\nTranscript: [4.0 --> 6.0]  {PINK}",
        "whisper_model_load: n_vocab = 51864\n" * 60
        + f"[00:00:01.000 --> 00:00:03.000]   \x1b[38;5;71m{POUR}\x1b[0m [SPEAKER_TURN]\n"
        + f"[00:00:04.000 --> 00:00:06.000]   {PINK}\n\nwhisper_print_timings: total time = 90 ms",
        "0:00:01.000,0:00:03.000\nPour it\nslowly.\n\n0:00:04.000,0:00:06.000\nIt turned[br]pink.",
    ],
    ids=["Whisper", "wrapped", "faster-whisper", "WhisperX", "whisper.cpp", "SBV"],
)
def test_it_reads_console_output_and_sbv(text):
    assert said(text) == [(1, 3, None, POUR), (4, 6, None, PINK)]


def test_it_says_which_console_lines_it_passed_over():
    assert "1 line with no times, as in line 2: “slowly”" in read("[0:01 --> 0:03] Pour\nslowly").notes[0]


def test_it_reads_the_speakers_that_whisper_cpp_prints():
    text = f"[00:01.000 --> 00:03.000]  (speaker 0) {POUR}\n[00:04.000 --> 00:06.000]  (speaker ?) {PINK}"
    assert said(text) == [(1, 3, "speaker 0", POUR), (4, 6, None, PINK)]


@pytest.mark.parametrize(
    "content",
    [
        TEAMS,
        TEAMS.replace("\n", "\n\n"),
        TEAMS.replace("0:0:", "00:00:0").replace("3.70", "3.070"),
        word_document(TEAMS[: TEAMS.index("\n0:0:4")], TEAMS[TEAMS.index("0:0:4") :]),
    ],
    ids=["text", "double spaced", "padded", "Word"],
)
def test_it_reads_teams_cues_with_a_row_for_the_speaker(content):
    assert said(content) == [(1, 3.07, "Ana", POUR), (4, 6.45, "Doe, Ben (Guest)", PINK)]


def test_a_teams_cue_with_no_speaker_keeps_its_words():
    assert said(f"0:0:0.0 --> 0:0:1.0\n\nHello\n{TEAMS}")[0] == (0, 1, None, "Hello")


def test_two_rows_of_words_name_no_speaker():
    text = (
        "00:00:01,000 --> 00:00:03,000\nPour it\nslowly.\n\n00:00:04,000 --> 00:00:06,000\nIt turned\npink."
    )
    assert said(text) == [(1, 3, None, POUR), (4, 6, None, PINK)]


@pytest.mark.parametrize(
    "content",
    [
        OTTER,
        "Day 2\nFri, Jan 5, 2024 3:00PM • 45:12\nSPEAKERS\nAna, Ben\n" + OTTER.replace("  0", " 0"),
        f"Ana (00:01):\n{POUR}\n\nBen (00:04):\n{PINK}",
        f"Ana\n0:01\n{POUR}\nBen\n0:04\n{PINK}",
        f"0:01\nAna\n{POUR}\n0:04\nBen\n{PINK}",
        word_document(
            *("Day 2-Meeting Recording", "5 January 2024, 15:00", "45m 3s", "Ana started transcription"),
            *("\nAna   0:01\nPour it\nslowly.", f"\nBen   0:04\n{PINK}", "Ana stopped transcription"),
        ),
    ],
    ids=["Otter", "title and single spaces", "brackets", "name above", "name below", "Teams in Word"],
)
def test_it_reads_turns_under_headings(content):
    assert said(content) == [(1, 4, "Ana", POUR), (4, 5.2, "Ben", PINK)]


@pytest.mark.parametrize("heading", ["", "Unknown Speaker  "])
def test_a_turn_may_have_no_speaker(heading):
    assert said(f"{heading}59:58\n{POUR}\n{heading}1:00:02\n{PINK}")[0] == (3598, 3602, None, POUR)


@pytest.mark.parametrize("gap", [" ", "  "])
def test_a_sentence_that_ends_in_a_time_is_no_heading(gap):
    text = f"Ana{gap}0:01\nWe stop at 10:30\nBen{gap}0:04\n{PINK}"
    assert said(text)[0] == (1, 4, "Ana", "We stop at 10:30")


def test_a_word_documents_paragraphs_are_as_they_show():
    body = (
        "<d><p><pPr><tabs><tab/></tabs></pPr><t>Pour</t><t> </t><ins><t>it</t></ins><del><br/></del></p>"
        "<tbl><p><t>a</t><tab/><t>b</t><br/></p></tbl><Fallback><p><t>again</t></p></Fallback></d>"
    )
    assert word.read_paragraphs(archive(body, "word/document2.xml"), "f") == ["Pour it", "a\tb\n"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: OTTER.replace("0:04", "0:74"), "f, line 4: “0:74” is not a time"),
        (lambda: f"0:01\n0:03\n{POUR}\n0:04\n0:06\n{PINK}", "f, line 1: many times have no words"),
        (lambda: "[0:01 --> 0:03] Pour\n[0:04 --> 0:", "f, line 2: .* does not begin with two times"),
        (
            lambda: "[0:09 --> 0:12] Pour\nmain: next\n[0:00 --> 0:03] Stir",
            "f, line 3: the times begin again",
        ),
        (lambda: "0:00:01.000,0:00:03.000\nPour\n\n0:00:04.000,\nStir", "f, line 4: .* is not a cue's times"),
        (lambda: word_document("Just some notes."), "f is a Word document with no times"),
        (lambda: word_document(OTTER)[:-30], "f is not a Word document that can be read"),
        (lambda: archive('<!DOCTYPE d [<!ENTITY a "b">]><d>&a;</d>'), "f is not a Word document that can be"),
        (lambda: archive(b" " * (word.MAX_BODY_BYTES + 1)), "over the limit of 32 MB"),
        (lambda: archive("<p/>" * (word.MAX_MARKUP + 1)), "over the limit of 1,500,000 tags"),
        (lambda: archive("<p" + ' a=""' * 300_000), "over the limit of 1 MB for one tag"),
        (lambda: archive("<p>" * 300), "more than 200 deep"),
    ],
)
def test_it_says_what_is_wrong_with_a_text_transcript(make, message):
    with pytest.raises(InputError, match=message):
        read(make())


@pytest.mark.parametrize(
    "data",
    [
        *map(str.encode, (TEAMS, OTTER, "main: go\n[0:01 --> 0:03] Pour\n[4.0s -> 6.0s] Stir")),
        b"0:00:01.000,0:00:03.000\nPour\n\n0:00:04.000,0:00:06.000\nStir",
        archive(f"<d><p><t>{OTTER}</t></p></d>"),
    ],
    ids=["Teams", "Otter", "console", "SBV", "Word"],
)
@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.floats(0, 1), st.integers(0, 12), st.text("\n 09:.,[(A<", max_size=4))
def test_a_damaged_text_transcript_is_read_or_refused_by_name(data, where, lost, put):
    cut = int(where * len(data))
    try:
        outcome = read(data[:cut] + put.encode() + data[cut + lost :])
    except InputError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert outcome.startswith(("f,", "f ", "f:"))
    else:
        assert all(line.start <= line.end for line in outcome.lines)


@pytest.mark.parametrize(
    "message", ["Processing segment at 00:30.000", "2025-01-05 15:00:01 - whisperx.asr - INFO - Aligning"]
)
def test_a_log_message_between_console_lines_is_not_speech(message):
    text = f"[1.00s -> 3.00s] {POUR}\n{message}\n[4.00s -> 6.00s] {PINK}"
    assert said(text) == [(1, 3, None, POUR), (4, 6, None, PINK)]


def test_a_name_may_stand_beside_a_time_in_brackets():
    text = f"[0:01] Ana\n    {POUR}\n[0:04] Ben\n    {PINK}"
    assert said(text) == [(1, 4, "Ana", POUR), (4, 5.2, "Ben", PINK)]
    assert said("[0:01] Pour it\nslowly.\n[0:04] It turned\npink.")[0] == (1, 4, None, POUR)
