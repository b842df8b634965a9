"""A workbook's archive. Each part is measured before openpyxl, which is slow and has no limits, reads it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from benchside.formats.jsonfile import check_count, check_size
from benchside.formats.xmlfile import MAX_TAG_LENGTH, check_shape

MAX_PARTS = 1000
MAX_SHEET_ROWS = 2**20
MAX_COMPRESSION = 200
# These two count tags and attributes together. openpyxl holds a row, or any other part, whole in memory.
MAX_MARKUP = 20_000_000
MAX_MARKUP_AT_ONCE = 600_000

_FREE_BYTES = 2**21
_MAX_OPENINGS = 4  # Many sheets could otherwise name the same large part.
_USUAL_PARTS = re.compile(r"xl/(worksheets/[^/]+|sharedStrings|styles)\.xml")
_ROW_OR_STRING = re.compile(rb"<(?:\w{1,20}:)?(?:row|si)[ />]")
_BEFORE_XML = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"


class WorkbookArchive(ZipFile):
    def __init__(self, data: bytes, name: str) -> None:
        super().__init__(BytesIO(data))
        self._name, self._markup = name, 0
        self._openings: Counter[str] = Counter()
        check_count(len(self.infolist()), name, "parts", MAX_PARTS)
        # zipfile reads no more of a part than its stated size.
        size = sum(part.file_size for part in self.infolist())
        check_size(size, f"{name}, once unpacked,")
        if size > _FREE_BYTES:
            check_count(size // len(data), name, "times its size when it is unpacked", MAX_COMPRESSION)
        # These are checked now, so that a refusal does not wait until the others have been read.
        self._check(*filter(_USUAL_PARTS.fullmatch, dict.fromkeys(self.namelist())))

    def open(self, name: Any, *args: Any, **kwargs: Any) -> IO[bytes]:
        if name not in self._openings:
            self._check(name)
        self._openings[name] += 1
        if self._openings[name] > _MAX_OPENINGS:
            raise BadZipFile(f"{name} is used by several sheets")
        return super().open(name, *args, **kwargs)

    def _check(self, *parts: str) -> None:
        self._openings.update(dict.fromkeys(parts, 0))
        xml_parts = [part for part in parts if self._is_xml(part)]
        for part in xml_parts:
            self._count(part)
        for part in xml_parts:
            if not check_shape(self._chunks(part), self._name):
                raise BadZipFile(f"{part} is not valid XML")

    def _is_xml(self, part: str) -> bool:
        return next(self._chunks(part), b"picture").lstrip(_BEFORE_XML)[:1] in (b"<", b"")

    def _count(self, part: str) -> None:
        rows = at_once = 0
        for chunk in self._chunks(part):
            markup = chunk.count(b"<") + chunk.count(b"=")
            self._markup += markup
            rows += chunk.count(b"<row")
            at_once = markup + (0 if _ROW_OR_STRING.search(chunk) else at_once)
            check_count(rows, self._name, "rows", MAX_SHEET_ROWS)
            check_count(self._markup, self._name, "XML tags and attributes", MAX_MARKUP)
            noun = "XML tags and attributes in one row, or outside the rows"
            check_count(at_once, self._name, noun, MAX_MARKUP_AT_ONCE)

    def _chunks(self, part: str) -> Iterator[bytes]:
        with super().open(part) as file:
            yield from iter(partial(file.read, MAX_TAG_LENGTH), b"")
