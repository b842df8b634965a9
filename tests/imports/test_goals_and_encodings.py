import json

import pytest
from typer.main import get_command

from benchside.cli import application
from benchside.core.errors import InputError
from benchside.db.tables import GoalDocument, Line
from benchside.imports.paths import read_bundles
from tests.support.pdfs import pdf
from tests.support.processes import benchside
from tests.support.talks import word_document
from tests.support.world import load, rows, write_transcript

FRENCH = "Ajoutez le réactif"
TABLE = f"start,end,text\n1,2,{FRENCH}\n".encode("mac-roman")


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return [folder / name for name in files]


def goals():
    return {each.name: each.text for each in rows(GoalDocument)}


def test_a_folder_gives_its_goal_documents_and_a_reason_for_each_file_left_out(tmp_path):
    files = {
        "transcripts/day.srt": b"1\n00:00:01,000 --> 00:00:02,000\nHello\n",
        "transcripts/minutes.docx": word_document("We met."),
        "annotations/old.json": b"{}",
        "goal/protocol.pdf": pdf("Heat to 80 °C."),
        "goal/aims.docx": word_document("Make aspirin."),
        "goal/scan.pdf": pdf(""),
        "goal/figure.png": bytes(range(256)),
        "goal/more/a.txt": b"Words",
    }
    write(tmp_path / "day", files)
    [bundle] = read_bundles([tmp_path / "day"])
    assert bundle.goals == {"protocol.pdf.txt": "Heat to 80 °C.", "aims.docx.txt": "Make aspirin."}
    reasons = ["not plain text", "may be a scan", "is a folder", "belong in goal/", "no file of that name"]
    assert all(reason in warning for reason, warning in zip(reasons, bundle.warnings, strict=True))


def test_loose_goal_documents_go_to_the_recording_that_they_come_with(world, tmp_path):
    paths = write(tmp_path, {"a.pdf": pdf("Heat it."), "b.docx": word_document("Cool it.")})
    with pytest.raises(InputError, match=r"a\.pdf is read as a goal document.*--name"):
        read_bundles(paths)
    assert [each.name for each in read_bundles(paths, "day")] == ["day"]
    load(*paths, write_transcript(tmp_path / "day.json"))
    assert goals() == {"a.pdf.txt": "Heat it.", "b.docx.txt": "Cool it."}


def test_the_page_takes_goal_documents(owner, world):
    files = [("files", ("a.pdf", pdf("Heat it."))), ("files", ("b.docx", word_document("Cool it.")))]
    url = f"/projects/{world.project.id}/import"
    assert "which recording" in owner.post(f"{url}/preview", files=files).text
    assert "Added 2 goal documents" in owner.post(url, files=files, data={"recording": "aspirin"}).text
    assert goals() == {"a.pdf.txt": "Heat it.", "b.docx.txt": "Cool it."}


def test_the_page_offers_encodings_only_when_they_matter(owner, world):
    def post(path, data, **fields):
        url = f"/projects/{world.project.id}/import{path}"
        return owner.post(url, files={"files": ("day.csv", data)}, data=fields).text

    assert 'name="encoding"' not in post("/preview", TABLE.decode("mac-roman").encode())
    assert "day.csv was read as Windows-1252" in post("/preview", TABLE)
    assert 'name="encoding"' in post("/preview", TABLE + b"\x81")
    assert "one of the listed encodings" in post("/preview", TABLE, encoding="punycode")
    post("", TABLE, encoding="mac-roman")
    assert FRENCH in [line.text for line in rows(Line)]


def test_a_command_says_what_it_guessed_and_takes_an_encoding(home, tmp_path):
    [path] = write(tmp_path, {"day.csv": TABLE})
    guessed = benchside("convert", path, "--to", "json")
    assert guessed.stderr.count("read as Windows-1252") == guessed.stderr.count("--encoding") == 1
    chosen = benchside("convert", path, "--to", "json", "--encoding", "macintosh")
    assert (json.loads(chosen.stdout)[0]["text"], chosen.stderr) == (FRENCH, "")


@pytest.mark.parametrize("name", ["import", "convert", "fetch", "audit", "evaluate", "judge", "score"])
def test_every_command_that_reads_text_files_takes_an_encoding(name):
    command = get_command(application([name])).commands[name]
    assert "encoding" in [each.name for each in command.params]
