from datetime import time, timedelta
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from benchside.core.errors import InputError
from benchside.formats import jsonfile
from benchside.formats.transcript import read_transcript
from tests.support.talks import SAID, labelled, read, said, sample, workbook

HEADER = ("Start", "End", "Speaker", "Text")


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\nBEGIN;STOP;SENTENCE\n1,5;1234,25;Stir, then wait",
        "Start;End;Text\n1,500;1.234,250;Stir, then wait",
        'Day 2, "bench\n\n,,\nText,startTime,End time (s)\n\n"Stir,\nthen wait",1.5,"1,234.25"\n,,\n',
        "start_ms\tend_ms\tutterance\n1500\t1234250\tStir, then wait",
        'start,end,text\n(ms),(ms),-\n1500,1234250,"Stir, then wait"',
        "start\tend\ttext\n1.5e3\t1 234 250\tStir, then wait",
        "Begin Time - hh:mm:ss.ms\tEnd Time - msec\tText\n０:００:０１．５\t1234250\tStir, then wait",
        "From|Duration|Transcript\n0:01.5|00:20:32,750|Stir, then wait",
        "start\tend\ttext\n1500\t1234250\tStir, then wait\nstart\tend\ttext",
    ],
)
def test_it_reads_a_table_however_it_is_laid_out(text):
    assert said(text) == [(1.5, 1234.25, None, "Stir, then wait")]


def test_it_says_that_it_takes_whispers_tsv_for_milliseconds_and_keeps_its_quotes():
    document = read('start\tend\ttext\n0\t2000\t"Stir it,\n2000\t3500\tthen wait."')
    assert [(line.end, line.text) for line in document.lines] == [(2, '"Stir it,'), (3.5, 'then wait."')]
    assert "milliseconds" in document.notes[0]
    assert said("start,end,text\n0,20,Stir it")[0][1] == 20


def test_a_row_without_an_end_lasts_until_the_next():
    assert [line[:2] for line in said("time,text\n0:09,Then wait\n0:01,Stir")] == [(1, 9), (9, 9.8)]


def test_a_label_column_makes_spans():
    assert labelled(sample("spans.csv").replace("RISK_MANAGEMENT", "risk management")) == [
        (1.5, 4, ("GOAL",), "Today we make aspirin"),
        (70, 72.5, ("ASSESSMENT", "RISK_MANAGEMENT"), "it’s cloudy."),
        (1080.25, 1084, ("ACTION",), ""),
    ]
    with pytest.raises(InputError, match="no transcript"):
        read_transcript(sample("spans.csv").encode(), "f")


def test_a_transcript_with_some_labels_is_both():
    document = read("start,end,text,code,mood\n5,6,Wait,plan,calm\n1,2,Stir,,")
    assert [line.text for line in document.lines] == ["Stir", "Wait"]
    assert [(span.labels, span.line_ids) for span in document.spans] == [(("PLAN",), ("1",))]
    assert document.notes == [
        "Columns that are not read: “mood”.",
        "Rows with no label make no span: 1 of 2.",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('start,end,text\n1,"1,234",a', "f, line 2: “1,234” could be 1.234 or 1234"),
        ("start,end,text\n\n1,2,a, b", "f, line 3: there are more cells"),
        ('start,end,text\n1,2,"a\n3,4,b', "f, line 2: a quoted cell does not end"),
        ('start,end,text\n1,2,"a\n3,4,b"', "f, line 2: a quoted cell does not end"),
        ('start,end,text\n1,2,"a\nb"\nsoon,4,c', "f, line 4: “start” should be a time.*“soon”"),
        ("start,end,text\n,2,a", "f, line 2: “start” is empty"),
        ("start,end,text\n3,2,a", "f, line 2: the end .* is before the start"),
        ("start,end,text\n1,2,#NAME?", "f, line 2: a spreadsheet has put #NAME"),
        ("Title\nwhen,until,text\n1,2,a", "f, line 2: the columns are .* name of “start”"),
        ("start,text,Text\n1,a,b", "f, line 1: two columns are called “text”"),
        ("start,end,text\n", "f, line 1: there are no rows"),
        ("start,end,text\n1,2,", "f has times, but neither words nor labels"),
        ("start,label\n1,PLAN", "f, line 2: a span needs an end"),
        ("id,start,end,label\na,1,2,PLAN\na,3,4,PLAN", "f, line 3: row 2 has the same id"),
        (f"start,end,label\n1,2,{'x' * 41}", "f, line 2: .* 40 characters"),
    ],
)
def test_it_says_where_a_table_is_wrong(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_it_reads_spacewalks_transcripts(shared):
    lines = read_transcript((shared / "spacewalk18/transcripts/03152022.csv").read_bytes(), "f")
    assert (len(lines), lines[0].text, lines[-1].end) == (5947, "Good morning.", 33220.68319)


def test_it_finds_the_table_in_a_workbook_and_reads_excels_times():
    rows = [
        ("Day 2",),
        (),
        HEADER,
        (time(0, 0, 1, 500000), timedelta(seconds=4), *SAID[0][2:], None, "check"),
        *SAID[1:],
    ]
    data = workbook(About=[("Made by hand",)], Lines=rows, Copy=[HEADER])
    assert said(data) == SAID
    assert "“Copy” is not read" in read(data).notes[0]


def test_it_does_not_guess_what_excel_took_for_hours():
    with pytest.raises(InputError, match=r"f, sheet “Lines”, row 2: .*1:23 \(hours and minutes"):
        read(workbook("h:mm", Lines=[HEADER, (time(1, 23), None, "Ana", "Stir")]))


def repacked(change):
    out = BytesIO()
    with ZipFile(BytesIO(workbook(Lines=[HEADER, *SAID]))) as old, ZipFile(out, "w", ZIP_DEFLATED) as new:
        for name, content in change({name: old.read(name) for name in old.namelist()}).items():
            new.writestr(name, content)
    return out.getvalue()


def test_it_refuses_a_workbook_that_unpacks_past_the_limit(monkeypatch):
    monkeypatch.setattr(jsonfile, "MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="once unpacked, is over the limit of 1 MB"):
        read(repacked(lambda parts: parts | {"padding": bytes(2**20)}))


def test_a_workbook_expands_no_entity():
    def declare(parts):
        sheet = "xl/worksheets/sheet1.xml"
        return parts | {sheet: b'<!DOCTYPE worksheet [<!ENTITY a "b">]>' + parts[sheet]}

    with pytest.raises(InputError, match="not a workbook that can be read"):
        read(repacked(declare))


def test_a_part_with_a_path_of_its_own_is_never_written(tmp_path, monkeypatch):
    (inner := tmp_path / "inner").mkdir()
    monkeypatch.chdir(inner)
    assert said(repacked(lambda parts: parts | {"../outside": b"x"})) == SAID
    assert list(tmp_path.rglob("*")) == [inner]


@pytest.mark.parametrize("text", ["start,end,text\n" + "1,2,a\n" * 11, "[" + "{}," * 10 + "{}]"])
def test_it_states_its_limit_on_rows(monkeypatch, text):
    monkeypatch.setattr(jsonfile, "MAX_ROWS", 10)
    with pytest.raises(InputError, match="over the limit of 10 "):
        read(text)


def test_a_durations_unit_is_its_own():
    [line] = read("start,duration (min),text\n90,2,Stir").lines
    assert (line.start, line.end) == (90, 210)


def test_what_is_assumed_or_passed_over_is_said():
    document = read("start,end,label,text\n1000,4000,PLAN,Stir\n5000,6000,NA,Wait\n7000,8000,-,")
    assert [span.labels for span in document.spans] == [("PLAN",)]
    assert "If they are milliseconds" in document.notes[0]
    assert "Rows with no words are passed over: 1 of 3." in document.notes


@pytest.mark.parametrize(
    "titles",
    [
        "Timecode In,Timecode Out",
        "TC IN,TC OUT",
        "In Point,Out Point",
        "time_in,time_out",
        "Timestamp start,Timestamp end",
        "Start TC,End TC",
        "Start in seconds,End in seconds",
        "Time in seconds,until",
    ],
)
def test_both_of_a_pair_of_time_columns_are_read(titles):
    assert said(f"No.,{titles},Subtitle\n1,1,3,Stir\n2,20,24,Wait") == [
        (1, 3, None, "Stir"),
        (20, 24, None, "Wait"),
    ]


def test_a_timecode_in_frames_is_refused_for_want_of_a_frame_rate():
    with pytest.raises(InputError, match="f, line 2: “00:00:01:12” counts frames"):
        read("TC In,TC Out,Text\n00:00:01:12,00:00:03:00,Stir")
