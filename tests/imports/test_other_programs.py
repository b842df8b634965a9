import json

import pytest

from benchside.db.tables import Line
from tests.support.talks import word_document
from tests.support.world import load, rows

WORDS = [
    {"word": "Pour", "start": 1, "end": 2, "speaker": 0},
    {"word": "it.", "start": 2, "end": 3, "speaker": 0},
]
FILES = {
    "teams.docx": word_document("0:0:1.0 --> 0:0:3.0\nSpeaker 0\nPour it."),
    "otter.txt": b"Speaker 0  0:01\nPour it.\n",
    "console.txt": b"[00:01.000 --> 00:03.000]  Speaker 0: Pour it.\n",
    "deepgram.json": json.dumps({"results": {"channels": [{"alternatives": [{"words": WORDS}]}]}}).encode(),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("way", ["file", "folder", "page"])
def test_a_transcript_from_another_program_imports_in_every_way(owner, world, tmp_path, name, way):
    path = tmp_path / "talk" / "transcripts" / name
    path.parent.mkdir(parents=True)
    path.write_bytes(FILES[name])
    if way == "page":
        owner.post(f"/projects/{world.project.id}/import", files=[("files", (name, FILES[name]))])
    else:
        load(path if way == "file" else tmp_path / "talk")
    assert [line.start for line in rows(Line, Line.text == "Pour it.")] == [1]
