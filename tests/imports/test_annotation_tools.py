import json

import pytest

from benchside.db.tables import Line, Recording, Span
from tests.support.tiers import textgrid
from tests.support.world import load, rows

REGION = {"start": 1.0, "end": 3.0, "labels": ["Stir"]}
SPAN_FILES = {
    "Audacity": "1.000000\t3.000000\tstir\n",
    "BORIS": "Time\tSubject\tBehavior\tStatus\n1.0\t\tstir\tSTART\n3.0\t\tstir\tSTOP\n",
    "ELAN table": "codes\t\t00:00:01.000\t00:00:03.000\tstir\n",
    "Label Studio": json.dumps([{"id": 1, "audio": "day2.wav", "label": [REGION]}]),
    "Praat": textgrid({"codes": [(1, 3, "stir")]}),
}


def spans_of(name):
    [recording] = rows(Recording, Recording.name == name)
    return [(span.start, span.end, span.labels) for span in rows(Span, Span.recording_id == recording.id)]


@pytest.mark.parametrize("tool", SPAN_FILES)
def test_the_page_takes_each_tools_file(owner, world, tool):
    url, files = f"/projects/{world.project.id}/import", [("files", ("day2.txt", SPAN_FILES[tool]))]
    assert tool in owner.post(f"{url}/preview", files=files).text
    owner.post(url, files=files)
    assert spans_of("day2") == [(1, 3, ["STIR"])]


@pytest.mark.parametrize("tool", SPAN_FILES)
def test_a_folder_takes_each_tools_file(home, tmp_path, tool):
    contents = {
        "transcripts/day2.TextGrid": textgrid({"Mei": [(1, 3, "Stir it.")]}),
        "annotations/coded.txt": SPAN_FILES[tool],
        "annotations/readme.txt": "Coded on Monday.",
    }
    for name, content in contents.items():
        (path := tmp_path / "day2" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    load(tmp_path / "day2")
    assert ([line.text for line in rows(Line)], spans_of("day2")) == (["Stir it."], [(1, 3, ["STIR"])])


def test_elan_downloads_link_the_video(owner, world):
    for part in ("transcript", "spans"):
        download = owner.get(f"/recordings/{world.recording.id}/{part}?format=eaf")
        assert 'RELATIVE_MEDIA_URL="./aspirin.mp4"' in download.text
