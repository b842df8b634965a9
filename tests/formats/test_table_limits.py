"""Limits on workbooks, ELAN and Praat files. benchmarks/limits.py measures what a refusal costs."""

from io import BytesIO
from random import Random
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from benchside.core.errors import InputError
from benchside.formats import eaf as eaf_reader
from benchside.formats import praat, workbook_archive
from tests.support.talks import read, said, sample, workbook
from tests.support.tiers import aligned, eaf, textgrid, tier

SHEET = "xl/worksheets/sheet1.xml"


def changed(part, old, new, padding=20_000):
    """Padding that does not compress keeps the workbook within the limit on compression."""
    out, data = BytesIO(), workbook(Lines=[("start", "end", "text"), (1, 2, "Stir")])
    with ZipFile(BytesIO(data)) as source, ZipFile(out, "w", ZIP_DEFLATED) as target:
        for name in source.namelist():
            content = source.read(name)
            assert name != part or old in content
            target.writestr(name, content.replace(old, new, 1) if name == part else content)
        target.writestr("xl/media/image1.png", Random(0).randbytes(padding))
    return out.getvalue()


@pytest.mark.parametrize(
    ("part", "before", "markup", "count", "message"),
    [
        (SHEET, b"</row>", b"<c/>", 700_000, "600,000 XML tags and attributes in one row"),
        (SHEET, b"</row>", b"<c/>", 4_000_000, "200 times its size"),
        (SHEET, b"</row>", b"<a>", 300, "nested more than 256 deep"),
        (SHEET, b"</t>", b"x", 600_000, "a tag or its text is over the limit"),
        ("xl/styles.xml", b"</cellXfs>", b"<xf/>", 700_000, "outside the rows"),
        ("xl/workbook.xml", b"</sheets>", b"<a>", 300, "nested more than 256 deep"),
        ("[Content_Types].xml", b"</Types>", b"<a/>", 700_000, "outside the rows"),
    ],
)
def test_a_workbook_past_a_limit_is_refused(part, before, markup, count, message):
    with pytest.raises(InputError, match=message):
        read(changed(part, before, markup * count + before))


def test_a_row_as_wide_as_excel_allows_is_read():
    assert said(changed(SHEET, b"</row>", b'<c s="0"/>' * 16_000 + b"</row>")) == [(1, 2, None, "Stir")]


def test_a_workbooks_rows_and_markup_are_counted_before_it_is_read(monkeypatch):
    monkeypatch.setattr(workbook_archive, "MAX_MARKUP", 5000)
    with pytest.raises(InputError, match="5,000 XML tags"):
        read(changed(SHEET, b"</sheetData>", b"<row/>" * 5000 + b"</sheetData>"))


def test_a_row_number_past_excels_last_is_refused():
    with pytest.raises(InputError, match="1,048,576 rows"):
        read(changed(SHEET, b"</sheetData>", b'<row r="999999999999"/></sheetData>'))


def test_many_sheets_cannot_share_one_part():
    sheet = b'<sheet xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" '
    copies = b"".join(sheet + b'name="s%d" sheetId="%d" r:id="rId1"/>' % (n, n) for n in range(2, 9))
    with pytest.raises(InputError, match="not a workbook that can be read"):
        read(changed("xl/workbook.xml", b"</sheets>", copies + b"</sheets>"))


@pytest.mark.parametrize(
    ("markup", "count", "message"),
    [
        ("<a/>", 600_000, "XML tags and attributes"),
        ('<a b="" c="" d=""/>', 150_000, "XML tags and attributes"),
        ("<TIER/>", 10_001, "10,000 tiers"),
        ("<a>", 300, "nested more than 256 deep"),
        ("x", 600_000, "a tag or its text is over the limit"),
        ("x" * 1000 + "<!---->", 300, "a tag or its text is over the limit"),
    ],
    ids=["tags", "attributes", "tiers", "depth", "text", "text between comments"],
)
def test_an_elan_file_past_a_limit_is_refused(markup, count, message):
    with pytest.raises(InputError, match=message):
        read(sample("elan.eaf").replace("<TIME_ORDER>", "<TIME_ORDER>" + markup * count))


def test_annotations_are_counted(monkeypatch):
    monkeypatch.setattr(eaf_reader, "MAX_ANNOTATIONS", 5)
    monkeypatch.setattr(praat, "MAX_ANNOTATIONS", 5)
    for text in (sample("elan.eaf"), textgrid({"Mei": [(n, n + 1, "Hi") for n in range(3)]}, short=True)):
        with pytest.raises(InputError, match="over the limit of 5 annotations"):
            read(text)


def test_spans_cannot_each_cover_every_line():
    words, count = "word " * 20, 300
    table = "start,end,speaker,label,text\n" + "".join(f"{n},999,A,PLAN,{words}\n" for n in range(count * 2))
    speech = tier("Mei", *(aligned(f"a{n}", 0, 1, words) for n in range(count)))
    codes = tier("codes", *(aligned(f"b{n}", 0, 1, "plan") for n in range(count)))
    for text in (table, eaf((0, 9000), speech, codes)):
        with pytest.raises(InputError, match="f is over the limit for overlaps"):
            read(text)
