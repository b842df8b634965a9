"""Looks for the words of a private stretch in every request and every file, from end to end."""

import json
from io import BytesIO
from zipfile import ZipFile

import pyarrow.parquet
import pytest
from sqlmodel import update

from benchside.cli.evaluate import cli_flag
from benchside.db import fetch, transaction
from benchside.db.tables import Item, Job, Project, Recording, Release, Scene, Span, TimelineEntry
from benchside.evaluation.leaderboard import service as leaderboard
from benchside.evaluation.leaderboard.scope import BoardFilter
from benchside.formats.conditions import TITLES
from benchside.prompts.catalog import PROMPTS
from benchside.prompts.template import load as bundled_text
from benchside.publishing.statistics import Statistics
from tests.questions.bench import MODEL, finish
from tests.support import private
from tests.support.private import exclude, include_all, secrets_in
from tests.support.processes import benchside
from tests.support.world import rows
from tests.workers.media.samples import make, picture

PLANTED = {
    "zqedge",
    "zqtail",
    "zqgoal",
    "zqaction",
    "zqreason",
    "zqjudged",
    "zqtask",
    "zqscene",
    "zqstate",
    "zqabout",
}
ASK = ("--model", MODEL)


def texts_in(folder):
    return {
        str(path.relative_to(folder)): str(pyarrow.parquet.read_table(path).to_pylist()).encode()
        if path.suffix == ".parquet"
        else path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.suffix != ".mp4"
    }


def accept_all():
    with transaction() as db:
        db.exec(update(Item).values(state="accepted"))


def test_nothing_of_a_stretch_is_sent_or_exported(world, owner, openai_server, tmp_path):
    openai_server.reply, project = private.reply, f"/projects/{world.project.id}"
    dye = private.load_dye(tmp_path)
    benchside("import", make(tmp_path / "dye.mp4", "-r 1", inputs=picture(240)))
    with transaction() as db:
        stored = fetch(db, Project, world.project.id)
        stored.protocol = {"clip_seconds": 24, "option_seconds": 6, "gap_seconds": 20}
        stored.models = dict.fromkeys(("scenes", "states", "timeline", "questions", "screen"), MODEL)

    def export(name, *flags):
        said = benchside("export", "dye", "--out", tmp_path / name, *flags).stderr
        return texts_in(tmp_path / name), said

    def board():
        with transaction() as db:
            return leaderboard.board(
                db,
                world.project.id,
                BoardFilter(release=rows(Release, Release.name == "v1")[0].id, task="choice"),
            )

    def evaluate(*flags):
        return benchside("evaluate", "--dataset", "dye", "--output-dir", tmp_path / "results", *ASK, *flags)

    benchside("run", "dye", "--steps", "questions", *ASK)
    accept_all()
    benchside("release", "dye", "--name", "v1")
    evaluate("--release", "v1", "--no-video")
    evaluate("--release", "v1", "--no-video", "--task", "open")
    whole, _ = export("whole", "--release", "v1", "--full")
    assert secrets_in(*whole.values()) == PLANTED
    frozen = len(board().items)

    exclude(owner, dye).raise_for_status()
    openai_server.requests.clear()
    lost = frozen - len(board().items)
    assert (lost >= 4, board().excluded) == (True, lost)
    assert [row.covers for row in board().rows] == [None]

    benchside("judge", "--dataset", "dye", *ASK)
    for condition in TITLES:
        said = evaluate(
            "--release",
            "v1",
            *map(cli_flag, condition.flags),
            *([] if condition.no_video else ["--frames", 2]),
        ).stderr
        assert f"{lost} items touch an excluded stretch, and are left out." in said
    evaluate("--no-video", "--raw-transcript")
    assert f"{lost} items touch" in benchside("release", "dye", "--name", "v2").stderr

    files = texts_in(tmp_path / "results")
    for release in (["--release", "v1"], ["--release", "v2"], []):
        layouts = [["--full"], *(["--format", each] for each in ("jsonl", "perceptioncomp", "spacewalk"))]
        for number, layout in enumerate(layouts + [["--format", "hub"]] * bool(release)):
            written, said = export(name := f"{''.join(release[1:])}-{number}", *release, *layout)
            files |= {f"{name}/{path}": data for path, data in written.items()}
            assert (f"is left out, with {lost} items." in said) == ("v1" in release)
    with ZipFile(BytesIO(owner.get(f"/releases/{board().release.id}/export").content)) as download:
        files |= {f"download/{name}": download.read(name) for name in download.namelist()}
    assert {path: found for path, data in files.items() if (found := secrets_in(data))} == {}
    for card in ("v1-0/DATA_CARD.md", "v1-1/README.md", "v1-4/README.md", "download/DATA_CARD.md"):
        assert f"is left out, with {lost} items.".encode() in files[card]
    assert len(json.loads(files["v1-0/vqa.json"])) == frozen - lost
    assert b"I rinse so that nothing stays." in files["v1-0/transcripts/dye_transcript.json"]

    # The item of the span at 1:30 has a clip that reaches into the stretch, so it cannot be screened.
    spans = {span.annotation_id: f"{span.id}:stage1" for span in rows(Span)}
    for name, prompt in PROMPTS.items():
        subject = {"questions": spans["at90"], "screen": spans["at170"]}.get(prompt.step, "1:35")
        texts = [bundled_text(part.file) for part in prompt.parts]
        trial = {"texts": texts, "recording": dye.id, "subject": subject, "confirmed": MODEL}
        if owner.post(f"{project}/prompts/{name}/trials", data=trial).is_success:
            finish()
    tried = {
        PROMPTS[job.options["prompt"]].step for job in rows(Job, Job.kind == "trial", Job.state == "done")
    }
    assert tried == {"scenes", "states", "timeline", "questions", "screen"}
    include_all(owner)
    assert export("again", "--release", "v1", "--full")[0] == whole
    assert len(board().items) == frozen
    assert not secrets_in(*export("later", "--release", "v2", "--full")[0].values())
    assert len(openai_server.requests) > 50
    assert not secrets_in(*(each.data for each in openai_server.requests))


@pytest.mark.slow
@pytest.mark.parametrize("stretches", [[(0, 45), (100, 115), (115, 130), (205, 215)], [(0, 215)]])
def test_a_releases_downloads_and_statistics_follow_stretches_at_the_ends_or_over_everything(
    world, owner, openai_server, tmp_path, stretches
):
    openai_server.reply, dye = private.reply, private.load_dye(tmp_path)
    benchside("run", "dye", "--steps", "questions", *ASK)
    accept_all()
    benchside("release", "dye", "--name", "v1")
    [release] = rows(Release)

    def words_and_spans():
        with transaction() as db:
            experiment, *_ = Statistics(db, world.project.id, release).counts
        return experiment.speech.words, experiment.spans.total()

    before = words_and_spans()
    for start, end in stretches:
        exclude(owner, dye, start, end).raise_for_status()
    assert words_and_spans() == ((19, 3) if len(stretches) > 1 else (0, 0))

    project = f"/projects/{world.project.id}"
    for url in (
        *(f"/recordings/{dye.id}/{each}" for each in ("transcript", "spans", "export?full=true")),
        f"/recordings/{private.named('chat').id}/passages",
        *(f"/releases/{release.id}/{each}" for each in ("export?full=true", "publish")),
        *(f"{project}/{each}?release={release.id}" for each in ("statistics", "leaderboard", "releases")),
    ):
        response = owner.get(url)
        contents = [response.content]
        if response.content.startswith(b"PK"):
            contents = map((archive := ZipFile(BytesIO(response.content))).read, archive.namelist())
        assert response.is_success or (response.is_client_error and "excluded" in response.text)
        assert not secrets_in(*contents)
    include_all(owner)
    assert words_and_spans() == before


@pytest.mark.slow
def test_an_export_names_the_earlier_files_that_it_leaves_in_its_folder(
    world, owner, openai_server, tmp_path
):
    openai_server.reply = private.reply
    private.load_dye(tmp_path)
    benchside("run", "dye", "--steps", "questions", *ASK)
    command = "export", "dye", "--drafts", "--full", "--out", tmp_path / "out"
    assert "still holds" not in benchside(*command).stderr
    exclude(owner, private.named("chat"), 0, 28).raise_for_status()
    assert "still holds transcripts/chat_transcript.json from before" in benchside(*command).stderr


def test_no_step_sends_any_of_a_stretch(world, owner, openai_server, tmp_path):
    dye = private.load_dye(tmp_path)
    benchside("import", make(tmp_path / "dye.mp4", "-r 1", inputs=picture(240)))
    openai_server.reply = private.reply
    benchside("run", "dye", "--steps", "questions", "--stage", "stage1", "--limit", 3, *ASK)
    with transaction() as db:
        for table in (Scene, TimelineEntry):
            db.exec(update(table).values(made_by="an earlier model"))
    exclude(owner, dye).raise_for_status()
    openai_server.requests.clear()

    benchside("run", "dye", "--steps", "questions", "--distractors", "contrast", *ASK)
    assert "1 item touches an excluded stretch" in benchside("run", "dye", "--steps", "screen", *ASK).stdout
    benchside("run", "dye", "--steps", "timeline", *ASK)
    benchside("run", "dye", "--steps", "scenes", *ASK)

    sent = [each.data for each in openai_server.requests]
    assert not secrets_in(*sent)
    assert any(b"Before leaving" in each for each in sent)
    assert any(b"back again" in each for each in sent)
    assert not rows(TimelineEntry, TimelineEntry.start < private.END, TimelineEntry.end > private.START)


def test_a_timeline_that_is_wholly_excluded_is_not_called_missing(world, owner, tmp_path):
    dye = private.load_dye(tmp_path)
    with transaction() as db:
        db.exec(update(Recording).filter_by(id=dye.id).values(duration=300))
    exclude(owner, dye, 0, 300).raise_for_status()
    cause = "Every action in the timeline of dye touches an excluded stretch"
    assert cause in owner.get(f"/recordings/{dye.id}/export?format=spacewalk").text
    assert (
        cause
        in benchside("export", "dye", "--out", tmp_path / "out", "--format", "spacewalk", expect=1).stderr
    )
