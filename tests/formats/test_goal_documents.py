import pytest

from benchside.core.errors import InputError
from benchside.formats.goal_documents import read_goal
from tests.support.pdfs import pdf
from tests.support.talks import word_document


def test_it_reads_a_pdf_and_names_the_pages_without_text():
    goal = read_goal(pdf("Heat to 80 °C.", "", "Add 5 µl."), "a.pdf")
    assert (goal.name, goal.text) == ("a.pdf.txt", "Heat to 80 °C.\n\nAdd 5 µl.")
    assert goal.notes == ["No text was found on page 2, which may be scanned."]


def test_it_reads_a_pdf_that_is_locked_only_against_changes():
    assert read_goal(pdf("Make aspirin.", user_password="", owner_password="x"), "a").text == "Make aspirin."


def test_it_reads_a_word_file_with_its_tables():
    data = word_document("Make aspirin.", table=[("Salicylic acid", "2 g")])
    assert read_goal(data, "a.docx").text == "Make aspirin.\nSalicylic acid\n2 g"


REFUSALS = {
    "may be a scan": lambda: pdf("", ""),
    "is encrypted": lambda: pdf("Secret", user_password="x"),
    "damaged PDF": lambda: pdf("Cut short")[:300],
    "200 pages": lambda: pdf(*["Page"] * 201),
    "too many pages or drawings": lambda: pdf("Plot", drawing=b"0 0 m " * 2**20),
    "100,000 characters": lambda: pdf(*["Stir. " * 10_000] * 2),
    "characters for a goal": lambda: word_document("Stir. " * 20_000),
    "only pictures": word_document,
    "damaged, locked": lambda: word_document("Cut short")[:-200],
    "encrypted or old Office file": lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600),
    "not plain text, PDF or Word": lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
    "is empty": lambda: b" \n",
}


@pytest.mark.parametrize("reason", REFUSALS)
def test_it_says_why_it_cannot_read_a_file(reason):
    with pytest.raises(InputError, match=f"^plan .*{reason}"):
        read_goal(REFUSALS[reason](), "plan")
