import pytest

from benchside.core.decoding import decode
from benchside.core.errors import InputError
from benchside.formats.rttm import Turn, is_rttm, read_rttm

CLEAN = "SPEAKER lab 1 0.5 2.1 <NA> <NA> Zoë <NA> <NA>\nSPEAKER lab 1 2.4 1 <NA> <NA> 2 <NA> <NA>\n"
TURNS = [Turn(0.5, 2.6, "Zoë"), Turn(2.4, 3.4, "2")]
SAVED = {
    "clean": CLEAN.encode(),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "powershell": CLEAN.encode("utf-16"),
    "tabs": CLEAN.replace(" ", "\t").encode(),
    "decimal commas": CLEAN.replace(".", ",").encode(),
    "nine fields": CLEAN.replace(" <NA>\n", "\n").encode(),
    "confidence": CLEAN.replace(" <NA> <NA>\n", " 0.93 <NA>\n").encode(),
    "spaces in the file's name": CLEAN.replace("lab", "lab day 2").encode(),
    "out of order": "\n".join(reversed(CLEAN.split("\n"))).encode(),
    "other rows": f";; by ear\nSPKR-INFO lab 1 <NA> <NA> <NA> unknown Zoë <NA> <NA>\n\n{CLEAN}".encode(),
    "a title": f"Speaker turns of the lab\n{CLEAN}".encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_it_reads_a_file_however_it_was_saved(form):
    assert is_rttm(decode(SAVED[form], "lab.rttm"))
    assert read_rttm(SAVED[form], "lab.rttm") == TURNS


def test_it_keeps_a_name_with_spaces_whole():
    turns = read_rttm(CLEAN.replace("Zoë", "Student 1").encode(), "lab.rttm")
    assert turns[0].speaker == "Student 1"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("SPEAKER lab 1 soon 1 <NA> <NA> A <NA> <NA>", "the start, “soon”, is not a time"),
        ("SPEAKER lab 1 4 -1 <NA> <NA> A <NA> <NA>", "the duration, “-1”, is not a time"),
        ("SPEAKER lab 1 4 1 <NA> <NA> <NA> <NA> <NA>", "is not a speaker's turn"),
        ("SPEAKER lab 1 4 1 <NA> <NA> A <NA> <NA> checked", "is not a speaker's turn"),
        ("SPEAKER lab 1 4", "is not a speaker's turn"),
        ("SPEKER lab 1 4 1 <NA> <NA> A <NA> <NA>", "is not a speaker's turn"),
        ("SPEAKER other 1 4 1 <NA> <NA> A <NA> <NA>", "a second recording, “other”"),
    ],
)
def test_it_names_the_line_and_the_cause(row, cause):
    with pytest.raises(InputError, match=f"lab.rttm, line 3: .*{cause}"):
        read_rttm((CLEAN + row).encode(), "lab.rttm")


def test_it_refuses_a_file_with_no_turns():
    with pytest.raises(InputError, match="names no speakers"):
        read_rttm(b";; nothing yet", "lab.rttm")


@pytest.mark.parametrize("text", ["[0:00:01.000] SPEAKER one <NA>", "Speaker notes", '{"speaker": "<NA>"}'])
def test_it_does_not_take_other_files_for_rttm(text):
    assert not is_rttm(text)
