"""Writes this version's home, a backup of it and its release, for later versions to open.

Run it once for each release that changes what is stored: pytest tests/released/write_home.py
"""

import shutil
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from benchside.annotation.suggestions.store import Proposal
from benchside.db import engine, transaction
from benchside.db.tables import (
    CallSlot,
    CopyKind,
    HostedCopy,
    Item,
    Job,
    Judgement,
    ModelResponse,
    PracticeRound,
    Recording,
    Release,
    Revision,
    Span,
)
from benchside.projects import api_tokens
from benchside.prompts.catalog import PROMPTS
from benchside.prompts.template import load as bundled_text
from tests.released.test_homes import tables
from tests.support.benchmarks import write_perceptioncomp, write_spacewalk
from tests.support.contrast import add_set, load_remarks
from tests.support.desk import Reviewer
from tests.support.processes import Running, benchside, eventually
from tests.support.quizzes import Taker, cut_videos, make_link
from tests.support.studio import Studio
from tests.support.suggestion_requests import dismiss, offered, suggest
from tests.support.world import LINES, assign, colleague, load, rows, save, write_transcript, written_reply
from tests.workers.media.samples import make, picture, sound

FOLDER = Path(__file__).with_name(version("benchside"))
MODEL = ("--model", "openai:stand-in")


def test_write_a_home_with_a_row_in_every_table(home, world, owner, browser_of, openai_server, tmp_path):
    openai_server.reply = reply
    project = f"/projects/{world.project.id}"
    configure(owner, project)
    record(owner, world, tmp_path)
    practise(owner, world, browser_of)
    label(world, browser_of)
    write_questions(owner, project, openai_server)
    review(owner, project)
    evaluate(owner, project, tmp_path)
    take_quiz(owner, browser_of)
    add_set(load_remarks(tmp_path / "titration"))
    benchside("import", write_perceptioncomp(tmp_path / "q.json"), write_spacewalk(tmp_path / "spacewalk"))
    [chat] = rows(Recording, Recording.name == "chat")
    owner.post(f"/recordings/{chat.id}/exclusions", data={"start": 0, "end": 2}).raise_for_status()
    owner.post(f"/recordings/{chat.id}/steps/scenes")
    assert any(job.unfinished for job in rows(Job))
    browser_of().post("/sign-in", data={"name": "Nobody", "password": "not a password"})
    with transaction() as db:
        db.add(HostedCopy(recording_id=world.recording.id, kind=CopyKind.FILE, digest="0", name="files/0"))
        api_tokens.create(db, world.owner, "A script")
        slot = {"tokens": 1, "dollars": 0, "flying_until": 0, "counts_until": 0}
        db.add(CallSlot(model="openai:stand-in", project_id=world.project.id, **slot))

    engine().dispose()
    with closing(sqlite3.connect(home / "benchside.sqlite", isolation_level=None)) as db:
        db.execute("update job set options = replace(options, ?, '/lab')", [str(tmp_path)])
        db.execute("vacuum")
    assert all(tables(home / "benchside.sqlite").values())
    keep(home, tmp_path)


def reply(request):
    if request.schema and "verdict" in request.schema["properties"]:
        return '{"reason": "It agrees.", "verdict": "correct", "score": 4}'
    return written_reply(request)


def configure(owner, project):
    for method, path, form in [
        ("PUT", "vocabulary", {"vocabulary": "aspirin, 言葉"}),
        ("PUT", "models/questions", {"model": MODEL[1]}),
        ("PUT", "protocol/clip_seconds", {"value": 20}),
        ("PUT", "budget", {"budget": 50}),
        ("PUT", "limits", {"model": MODEL[1], "in_flight": 4, "input_price": 1, "output_price": 2}),
        ("POST", "invitations", {"role": "reviewer"}),
    ]:
        owner.request(method, f"{project}/{path}", data=form).raise_for_status()


def record(owner, world, folder):
    benchside("import", make(folder / "aspirin.mp4", "-r 1", inputs=picture(40)))
    benchside(
        "import", "--name", "aspirin", "--track", make(folder / "lapel.m4a", inputs=sound(4)), "--offset", 1
    )
    seen = {"clip_summary": "A flask is chilled.", "current_action": "Chilling"}
    action = {"type": "scientist_action", "start": 0, "end": 40, "action": "Chills"}
    state = {"type": "state", "start": 30, "end": 40, "subject": "The flask", "state": "Cloudy"}
    timed = {"annotation_id": "earlier", "stage": "stage2", "category": "PLAN", "question": "When?"}
    timed |= {"correct_answer": "0s-4s", "incorrect_answer1": "10s-14s", "incorrect_answer2": "20s-24s"}
    passage = {"id": "ice", "transcript_text": "For the crystals.", "transcript_line_ids": [1]}
    passage |= {"reference_start": 11, "reference_end": 18, "core_highlights": [{"start": 8, "end": 16}]}
    load(
        write_transcript(folder / "aspirin_transcript.json", [*LINES, "Done."]),
        save(folder / "scenes.json", [{"activity": "Chilling", "start": 1, "end": 40}]),
        save(folder / "states.json", [{"timestamp": "activity_1_0s_40s", "inferred_local_state": seen}]),
        save(folder / "timeline.json", [action, state]),
        save(folder / "timed.json", [timed | {"current_point": "30s-34s"}]),
        name="aspirin",
    )
    load(
        write_transcript(folder / "chat_transcript.json", ["Why the ice?", "For the crystals."]),
        save(folder / "passages.json", {"reference_video": "aspirin.mp4", "annotations": [passage]}),
        name="chat",
    )
    owner.put(
        f"/recordings/{world.recording.id}/goals/aim.txt", data={"text": "Make aspirin."}
    ).raise_for_status()


def practise(owner, world, browser_of):
    rounds = f"/projects/{world.project.id}/practice"
    owner.post(rounds, data={"recording": world.recording.id})
    newcomer = browser_of(colleague("Cy", world.project, "annotator"))
    newcomer.post(f"{rounds}/{rows(PracticeRound)[0].id}/attempts")


def label(world, browser_of):
    people = [colleague(name, world.project, "annotator") for name in ("Ann", "Bo")]
    assign(world.recording, *people)
    suggest(world.recording, Proposal(36, 38, "", ["ACTION"], 0.5))
    for stop, person in zip((5, 8), people, strict=True):
        studio = Studio(browser_of(person), world.recording)
        studio.send(spans=[studio.new_span((0, 0), (0, stop))]).raise_for_status()
        dismiss(studio, offered(studio)[0])
        studio.client.put(f"{studio.url}/done").raise_for_status()


def write_questions(owner, project, server):
    server.send_next({"error": {"message": "Too long."}}, 400)
    benchside("run", "aspirin", "--steps", "questions", "--stage", "stage3", *MODEL, expect=1)
    benchside("run", "aspirin", "--steps", "questions", "--stage", "stage1", *MODEL)
    benchside("run", "aspirin", "--steps", "screen", *MODEL)
    [span] = rows(Span, Span.annotation_id == "cloudy")
    texts = [f"# Ours\n{bundled_text(part.file)}" for part in PROMPTS["stage1"].parts]
    owner.put(f"{project}/prompts/stage1", data={"texts": texts}).raise_for_status()
    trial = {
        "texts": texts,
        "recording": span.recording_id,
        "subject": f"{span.id}:stage1",
        "confirmed": MODEL[1],
    }
    owner.post(f"{project}/prompts/stage1/trials", data=trial)
    with Running("worker"):
        eventually(lambda: not any(job.unfinished for job in rows(Job)))


def review(owner, project):
    desk = Reviewer(owner, rows(Item, Item.annotation_id == "gloves")[0], answer_first=True)
    desk.answer("Right").raise_for_status()
    desk.edit(question="Why the gloves?").raise_for_status()
    desk.send("comment", text="A fair question.").raise_for_status()
    desk.decide("accepted").raise_for_status()


def evaluate(owner, project, folder):
    benchside("release", "default", "--name", "v1")
    blind = ("evaluate", "--dataset", "aspirin", "--no-video", "--no-text", *MODEL)
    benchside(*blind, "--release", "v1")
    benchside(*blind, "--task", "open", "--judge", MODEL[1])
    [results] = folder.glob("eval_results*.json")
    results.write_text(results.read_text().replace("stand-in", "other"))
    benchside("import", results)
    [response] = rows(ModelResponse, ModelResponse.id == rows(Judgement)[0].response_id)
    [revision] = rows(Revision, Revision.id == response.revision_id)
    address = f"/items/{revision.item_id}/responses/{response.id}/verdict"
    owner.put(address, data={"verdict": "incorrect"}).raise_for_status()
    owner.get(f"{project}/leaderboard").raise_for_status()


def take_quiz(owner, browser_of):
    link = make_link(owner, rows(Release)[0], questions=1)
    cut_videos()
    Taker(browser_of(), link).answer(1, "A")


def keep(home, folder):
    FOLDER.mkdir()
    benchside("backup", FOLDER / "backup.zip")
    benchside("export", "default", "--release", "v1", "--out", folder / "v1")
    shutil.make_archive(FOLDER / "release", "zip", folder / "v1")
    shutil.make_archive(FOLDER / "home", "zip", home)
