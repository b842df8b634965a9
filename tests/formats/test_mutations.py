"""Whatever is done to a valid file, its reader gives a usable result or a clear refusal.

Set MUTATIONS to try more changes than usual.
"""

import os
import re
import sys
from pathlib import Path
from random import Random

import pytest

from benchside import formats
from benchside.core.errors import InputError
from benchside.formats.transcript_formats import TranscriptFormat, write_lines, write_spans
from benchside.imports.documents import Document
from benchside.imports.previews import sections_of
from tests.formats.valid_files import VALID_FILES
from tests.support.mutations import mutated

MUTATIONS = int(os.environ.get("MUTATIONS", 40))
READER = re.compile(r"^def (_?read_\w+|\w+_from)\(", re.MULTILINE)


def check_usable(document):
    for section in sections_of(document):
        assert section.facts
        assert all((row.text + "".join(row.tags)).encode().count(0) == 0 for row in section.rows)
    lines = document.parts.get("transcript") or document.parts.get("spare_transcript") or []
    spans = document.parts.get("spans") or []
    assert all(0 <= each.start <= each.end < 1e7 for each in (*lines, *spans))
    for target in TranscriptFormat:
        write_lines(lines, target)
        write_spans(spans, target)


@pytest.mark.parametrize("name", VALID_FILES)
def test_a_changed_file_is_read_or_refused_by_name(name):
    reader, valid = VALID_FILES[name]
    for seed in range(MUTATIONS):
        data = mutated(valid, Random(f"{name} {seed}"))
        try:
            if isinstance(result := reader(data, "the file"), Document):
                check_usable(result)
        except Exception as error:
            if not (isinstance(error, InputError) and re.match(r"the file\b.*[.”]$", str(error), re.DOTALL)):
                error.add_note(f"Seed {seed} made {data[:2000]!r}")
                raise


def test_every_reader_has_a_valid_file():
    called = set()
    sys.setprofile(lambda frame, *_: called.add((frame.f_globals.get("__name__"), frame.f_code.co_name)))
    try:
        for reader, valid in VALID_FILES.values():
            reader(valid, "the file")
    finally:
        sys.setprofile(None)
    modules = Path(formats.__file__).parent.glob("*.py")
    readers = {
        (f"{formats.__name__}.{path.stem}", name)
        for path in modules
        for name in READER.findall(path.read_text("utf-8"))
    }
    assert readers - called == {("benchside.formats.files", "read_file")}, (
        "Add a file for each to valid_files.py."
    )
