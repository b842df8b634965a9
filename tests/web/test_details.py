import pytest

from benchside.annotation import intro
from benchside.db import fetch, transaction
from benchside.db.tables import GoalDocument, Recording, Revision
from benchside.questions import slots
from tests.support.pdfs import pdf
from tests.support.processes import benchside
from tests.support.talks import word_document
from tests.support.world import exported, load, rows, save, write_transcript


@pytest.fixture
def url(world):
    return f"/recordings/{world.recording.id}"


def upload(client, url, **contents):
    return client.post(
        f"{url}/goals", files=[("files", (f"{name}.txt", data)) for name, data in contents.items()]
    )


def documents():
    return {each.name: each.text for each in rows(GoalDocument)}


@pytest.mark.slow
def test_a_written_question_rests_on_every_goal_document_and_clears_the_intro(owner, url, openai_server):
    upload(owner, url, a=b"Weigh the acid. " * 500)
    owner.put(f"{url}/goals/z.txt", data={"text": "Aim for 80 % yield."})
    owner.put(f"{url}/intro", data={"length": "0:25.5"})
    benchside("run", "aspirin", "--steps", "questions", "--stage", "stage1", "--model", "openai:writer")
    prompts = [str(request.body) for request in openai_server.requests]
    assert [("Weigh the acid." in each, "Aim for 80 % yield." in each) for each in prompts] == [
        (True, True)
    ] * 3
    (revision,) = rows(Revision, Revision.reference_start == 31)
    assert (revision.window_start, revision.window_end) == (25.5, 38)
    with transaction() as db:
        assert b'"intro_seconds": 25.5' in exported(db, rows(Recording)[0])["item_metadata.json"]


def test_a_span_within_the_intro_gets_no_question_and_the_dialog_says_so(owner, url, world):
    with transaction() as db:
        fetch(db, Recording, world.recording.id).duration = 60
    owner.put(f"{url}/intro", data={"length": "40"})
    with transaction() as db:
        assert slots.count_due(db, rows(Recording)[0]) == 0
    assert "It holds 1 span that will get no question" in owner.get(f"{url}/details").text


@pytest.mark.parametrize(
    ("length", "cause"), [("soon", "not a length"), ("-3", "not a length"), ("1:00", "0:38")]
)
def test_an_impossible_intro_is_refused(owner, url, length, cause):
    assert cause in owner.put(f"{url}/intro", data={"length": length}).text
    assert rows(Recording)[0].intro_seconds == 0


@pytest.mark.parametrize(
    ("spans", "proposed"),
    [
        ([("GOAL", 2, 9), ("GOAL", 40, 50.2), ("GOAL", 200, 210)], 51),
        ([("GOAL", 2, 9), ("ACTION", 20, 25), ("GOAL", 40, 50)], 9),
        ([("GOAL", 600, 610)], None),
        ([("PLAN", 2, 9)], None),
    ],
)
def test_the_proposed_intro_ends_with_the_opening_goal_spans(home, tmp_path, spans, proposed):
    annotations = [
        {"id": start, "category": label, "start": start, "end": end} for label, start, end in spans
    ]
    load(save(tmp_path / "l.json", {"annotations": annotations}))
    with transaction() as db:
        assert intro.suggested_length(db, rows(Recording)[0]) == proposed


def test_text_based_on_an_older_version_does_not_overwrite_a_document(owner, url):
    def write(text, version):
        return owner.put(f"{url}/goals/goal.txt", data={"text": text, "version": version})

    first = write("One", "").headers["ETag"].strip('"')
    assert [write(text, first).status_code for text in ("Two", "Two", "Three", " ")] == [204, 204, 409, 422]
    assert documents() == {"goal.txt": "Two"}


def test_files_are_added_beside_those_of_their_name_or_not_at_all(owner, url):
    for text in ("Heat to 80 °C.", "Heat to 80 °C.", "<b>90</b>"):
        page = upload(owner, url, plan=text.encode("cp1252")).text
    assert "&lt;b&gt;90" in page
    for bad, cause in [(b"%PDF-1.7 words", "damaged PDF"), (b"", "empty"), (b"x" * 100_001, "100,000")]:
        assert cause in upload(owner, url, good=b"Fine", bad=bad).text
    assert documents() == {"plan.txt": "Heat to 80 °C.", "plan-2.txt": "<b>90</b>"}


def test_pdf_and_word_files_are_kept_as_text_and_what_was_guessed_is_said(owner, url):
    files = {
        "protocol.pdf": pdf("Heat to 80 °C.", "") + b"\n" * 2**21,
        "aims.docx": word_document("Make aspirin."),
        "notes.txt": "Then add 5 µl of buffer.".encode("cp1252"),
    }
    page = owner.post(f"{url}/goals", files=[("files", each) for each in files.items()]).text
    assert "No text was found on page 2" in page
    assert "notes.txt was read as Windows-1252" in page
    assert documents() == {
        "protocol.pdf.txt": "Heat to 80 °C.",
        "aims.docx.txt": "Make aspirin.",
        "notes.txt": "Then add 5 µl of buffer.",
    }


def test_a_documents_name_stays_inside_the_exported_folder(owner, url):
    owner.post(f"{url}/goals", files={"files": ("../../up.txt", b"Words")})
    assert list(documents()) == ["_.._up.txt"]


def test_an_interview_is_about_an_experiment_of_its_project(owner, world, tmp_path):
    load(write_transcript(tmp_path / "chat.json"), write_transcript(tmp_path / "talk.json"))
    ids = {each.name: each.id for each in rows(Recording)}

    def link(name, experiment):
        return owner.put(
            f"/recordings/{ids[name]}/experiment", data={"experiment": ids.get(experiment, experiment)}
        )

    assert "has labelled spans" in link("aspirin", "talk").text
    assert link("chat", "talk").status_code == 204
    assert "chat is an interview about it" in link("talk", "aspirin").text
    assert link("chat", "aspirin").status_code == 204
    assert [link("talk", other).status_code for other in ("chat", "talk", "unknown")] == [422] * 3
    assert link("chat", "").status_code == 204
    assert {each.interview_of_id for each in rows(Recording)} == {None}
