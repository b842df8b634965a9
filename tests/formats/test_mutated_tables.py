"""A damaged table or annotation file gives a result or a refusal that names it, and never a traceback."""

import json
import re
from io import BytesIO
from random import Random
from zipfile import ZipFile

import pytest

from benchside.core.errors import InputError
from tests.support.talks import read, sample, workbook
from tests.support.tiers import textgrid

ODD_PIECES = ("", "\t", "\n", '"', "<", "null", "[]", "{}", "-1", "1e999", "²", "9" * 30)
TIERS = {"Mei": [(1, 3, "Add acid")], "words": [(1, 2, "Add"), (2, 3, "acid")], "events": [(2, "drop")]}
REGION = {"start": 1, "end": 2.5, "labels": ["Plan"]}
AUDIO_TASK = {"data": {"audio": "a.wav"}, "annotations": [{"result": [{"type": "labels", "value": REGION}]}]}
FILES = {
    "CSV": sample("spans.csv"),
    "ELAN": sample("elan.eaf"),
    "ELAN rows": "talk\tMei\t1.0\t3.0\t2.0\tAdd acid\ncodes\t\t1.0\t2.0\t1.0\tplan\n",
    "ELAN columns": "Begin Time - msec\tEnd Time - msec\tMei\twords\n1\t2\tGo on\tGo\n2\t3\tGo on\ton\n",
    "Audacity": "1.000000\t3.000000\tstir\n\\\t10.0\t90.0\n4.000000\t4.000000\tdrop\n",
    "BORIS": "Time,Subject,Behavior,Status\n1.0,Mei,stir,START\n2.0,,drop,POINT\n3.0,Mei,stir,STOP\n",
    "Praat": textgrid(TIERS),
    "Praat, short": textgrid(TIERS, short=True),
    "Label Studio": sample("label_studio.json"),
    "Label Studio, audio": json.dumps([AUDIO_TASK]),
    "JSON-MIN": json.dumps([{"id": 1, "audio": "a.wav", "label": [REGION], "transcription": "Stir"}]),
}


def mutated(text, random):
    pieces = re.findall(r"\w+|\W", text)
    for _ in range(random.randint(1, 3)):
        pieces[random.randrange(len(pieces))] = random.choice((*ODD_PIECES, random.choice(pieces)))
    return "".join(pieces)


def is_read_or_refused(content):
    try:
        document = read(content)
    except InputError as error:
        return bool(re.match(r"f\b", str(error)))
    return all(0 <= each.start <= each.end for each in (*document.lines, *(document.spans or ())))


@pytest.mark.parametrize("kind", FILES)
def test_a_mutated_file(kind):
    random = Random(kind)
    assert read(FILES[kind]).format_name.startswith(kind[:4].replace("JSON", "Label"))
    for _ in range(100):
        assert is_read_or_refused(content := mutated(FILES[kind], random)), content


def test_a_mutated_workbook():
    random, source = Random(0), ZipFile(BytesIO(workbook(A=[("start", "end", "text"), (1, 2, "Stir")])))
    for part in ("xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/styles.xml") * 15:
        with ZipFile(out := BytesIO(), "w") as target:
            for name in source.namelist():
                text = source.read(name).decode()
                target.writestr(name, mutated(text, random) if name == part else text)
        assert is_read_or_refused(out.getvalue()), part
