"""Small PDF files."""

from io import BytesIO

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

FONT = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica", "/Encoding": "/WinAnsiEncoding"}


def pdf(*pages, drawing=b"", **encryption):
    """Each page has one line of text. A page without any is what a scan looks like."""
    writer, file = PdfWriter(), BytesIO()
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in FONT.items()})
    for text in pages:
        page, contents = writer.add_blank_page(600, 800), DecodedStreamObject()
        fonts = DictionaryObject({NameObject("/F1"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        contents.set_data(drawing + b"BT /F1 12 Tf 50 700 Td (%s) Tj ET" % text.encode("cp1252"))
        page.replace_contents(contents.flate_encode() if drawing else contents)
    if encryption:
        writer.encrypt(algorithm="AES-128", **encryption)
    writer.write(file)
    return file.getvalue()
