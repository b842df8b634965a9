"""One short exchange, as several programs write it."""

from io import BytesIO
from pathlib import Path

from docx import Document
from openpyxl import Workbook

from benchside.formats.transcript import read_transcript_document

SAMPLES = Path(__file__).parents[1] / "formats" / "samples"
SAID = [
    (1.5, 4, "Zoë", "Today we make aspirin, at 40 °C."),
    (4.25, 7.125, "Ben", "Is the pH <7 yet?"),
    (70, 72.5, "Zoë", "Note: it’s cloudy."),
]


def sample(name):
    return (SAMPLES / name).read_text("utf-8")


def read(content):
    return read_transcript_document(content if isinstance(content, bytes) else content.encode(), "f")


def said(content):
    return [(line.start, line.end, line.speaker, line.text) for line in read(content).lines]


def labelled(content):
    return [(span.start, span.end, span.labels, span.text) for span in read(content).spans]


def words_of(line):
    return [(line.text[word.offset : word.stop], word.start, word.end) for word in line.words]


def workbook(number_format=None, **sheets):
    book, out = Workbook(), BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        sheet["A2"].number_format = number_format or sheet["A2"].number_format
    book.save(out)
    return out.getvalue()


def word_document(*paragraphs, table=()):
    document, out = Document(), BytesIO()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    for row in table:
        for cell, text in zip(document.add_table(1, len(row)).rows[0].cells, row, strict=True):
            cell.text = text
    document.save(out)
    return out.getvalue()
