"""A published folder and the JSON Lines export, run by someone who has nothing else."""

import json
import re
import shlex
import shutil
import subprocess
from base64 import b64decode
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchside.core.errors import InputError
from benchside.core.paths import MediaFolder
from benchside.core.settings import get_settings
from benchside.db import transaction
from benchside.db.tables import Item, Job, Membership, ModelResponse, Project, Recording, Role
from benchside.evaluation.leaderboard import service as leaderboard
from benchside.evaluation.leaderboard.scope import BoardFilter
from benchside.formats import hub, jsonl_export, mp4
from benchside.projects import accounts
from benchside.prompts.request import Video
from benchside.prompts.view import View
from benchside.questions import findings
from benchside.questions.file_audit import audit_files
from benchside_workers.media import whole_videos
from benchside_workers.media.ffmpeg import describe
from tests.standins.gemini import GeminiStandIn
from tests.standins.openai import OpenAIStandIn
from tests.support.homes import home_in
from tests.support.processes import benchside
from tests.support.releasing import INTRO, SECONDS, make_release
from tests.support.world import rows

BLIND = "--no-video --no-text"
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"


@cache
def seconds_of(*jpegs):
    """A picture's brightness tells the second at which it was taken. A black one gives a negative number."""
    if not jpegs:
        return []
    command = shlex.split("ffmpeg -v error -f mjpeg -i - -vf scale=1:1 -pix_fmt gray -f rawvideo -")
    levels = subprocess.run(command, input=b"".join(jpegs), capture_output=True, check=True).stdout
    return [level * 219 / 255 + 16 - 60 for level in levels]


def reply(request):
    """It goes by the prompt and by the pictures."""
    return "ABC"[
        (len(request.parts[-1]["text"]) + int(max(seconds_of(*request.images), default=0) // 55)) % 3
    ]


def seen(server):
    """Each request's prompt, and the recording's seconds that its pictures show."""
    found = [(each.parts[-1]["text"], seconds_of(*each.images)) for each in server.requests]
    server.requests.clear()
    return sorted(found)


def assert_same(sent, expected):
    assert [prompt for prompt, _ in sent] == [prompt for prompt, _ in expected]
    for (_, times), (_, expected_times) in zip(sent, expected, strict=True):
        assert times == pytest.approx(expected_times, abs=2)


def run(dataset, flags="", expect=0):
    return benchside("evaluate", "--dataset", dataset, "--model", "openai:m", *flags.split(), expect=expect)


def table_of(done):
    return done.stdout[done.stdout.index("Stage") : done.stdout.index("Letters chosen")]


@pytest.fixture(scope="module")
def origin(tmp_path_factory, empty_home):
    """What the authors' home exports, and what it sends and scores."""
    folder = tmp_path_factory.mktemp("origin")
    with home_in(folder, empty_home) as patch, OpenAIStandIn(reply) as server:
        patch.setenv("OPENAI_BASE_URL", server.url)
        get_settings.cache_clear()
        make_release(folder, ["aspirin"])
        export = "export", "default", "--release", "v1", "--format"
        benchside(*export, "hub", "--out", "hub")
        benchside(*export, "jsonl", "--full", "--out", "lines")
        table, sent = table_of(run("default", "--release v1 --only-video")), seen(server)
        rotated_table, rotated = table_of(run("default", f"{BLIND} --stage stage1 --circular")), seen(server)
    return SimpleNamespace(
        folder=folder, table=table, sent=sent, rotated=rotated, rotated_table=rotated_table
    )


@pytest.fixture
def server(origin, openai_server):
    openai_server.reply = reply
    return openai_server


@pytest.fixture
def published(origin, server, tmp_path):
    return shutil.copytree(origin.folder / "hub", tmp_path / "bench")


def rows_of(folder):
    return hub.read_rows((folder / "data/test.parquet").read_bytes(), "test")


def write(folder, split, its_rows):
    (folder / hub.split_path(split)).write_bytes(hub.write_rows(its_rows))


def board():
    with transaction() as db:
        return leaderboard.board(db, rows(Project)[0].id, BoardFilter())


def test_a_snapshot_is_asked_and_scored_as_in_its_authors_home(origin, server, published, home, tmp_path):
    for number, file in enumerate([*published.rglob("*.mp4"), *published.rglob("*.parquet")]):
        file.symlink_to(file.rename(tmp_path / f"blob{number}"))
    before = sorted(published.rglob("*"))
    assert table_of(run(published)) == origin.table
    times = [list(map(float, re.findall(r"Frame at ([\d.]+)s", each.text))) for each in server.requests]
    asked = [(each.parts[-1]["text"], its) for each, its in zip(server.requests, times, strict=True)]
    assert sorted(asked) == sorted((row.prompt, row.frame_times) for row in rows_of(published))
    assert_same(seen(server), origin.sent)

    predictions = json.loads(Path("predictions/m.json").read_text())
    assert list(predictions) == [row.id for row in rows_of(published)]
    right = sum(predictions[row.id] == row.answer for row in rows_of(published))
    assert re.search(rf"overall +7 +{right} ", origin.table)
    assert board().rows[0].overall.value == pytest.approx(100 * right / 7)
    assert len(board().items.set_members) == 1
    assert [job.kind for job in rows(Job)] == ["evaluate"]
    assert not list(home.rglob("*.mp4"))
    assert sorted(published.rglob("*")) == before


def test_a_model_that_takes_video_gets_the_published_file(published, monkeypatch):
    with GeminiStandIn() as gemini:
        for name, value in gemini.environment.items():
            monkeypatch.setenv(name, value)
        benchside("evaluate", "--dataset", published, "--model", "gemini:pro", "--stage", "stage1")
    parts = [each.body["contents"][0]["parts"] for each in gemini.requests]
    sent = [(text["text"], b64decode(video["inlineData"]["data"], b"-_")) for video, text in parts]
    clips = [row for row in rows_of(published) if row.stage == "stage1"]
    assert sorted(sent) == sorted((row.prompt, (published / row.video).read_bytes()) for row in clips)


def test_a_file_that_is_too_large_is_compressed_in_the_home(published):
    [file], media = published.glob("videos/*"), MediaFolder.of("recording")
    video = Video(View.plain(media), 0, SECONDS, whole=True, published=file)
    fitted = whole_videos.fitted(video, whole_videos.whole_video(video), file.stat().st_size - 1)
    assert (fitted.parent, list(file.parent.iterdir())) == (media.cuts, [file])
    assert describe(fitted)["streams"][0]["avg_frame_rate"] == "1/2"


def test_blind_runs_need_no_videos_and_keep_sets_whole(origin, server, published):
    shutil.rmtree(published / "clips")
    assert "Missing 4 of 5 videos: clips/clip_" in run(published, expect=1).stderr
    assert not server.requests
    assert table_of(run(published, f"{BLIND} --stage stage1 --circular")) == origin.rotated_table
    assert seen(server) == origin.rotated
    run(published, f"{BLIND} --stage stage1 --limit 2 --repeats 2")
    assert [prompt.count("Why ice") for prompt, _ in seen(server)] == [1, 1]
    assert Path("predictions/m_blind_run2_stage1_limit2.json").is_file()


def test_hidden_answers_give_a_file_and_no_score(published):
    every = rows_of(published)
    write(published, "dev", every[:2])
    write(published, "test", [replace(row, answer=None) for row in every[2:]])
    assert "%" not in run(published, BLIND).stdout
    assert list(json.loads(Path("predictions/m_blind.json").read_text())) == [row.id for row in every[2:]]
    assert not list(Path().rglob("eval_results*"))
    assert {each.outcome for each in rows(ModelResponse)} == {None}
    assert (board().rows, board().baselines, board().set_aside) == ([], [], 0)
    with transaction() as db:
        assert findings.load_questions(db, [each.id for each in rows(Recording)]) == []
    assert "needs the answers" in run(published, "--find-hard", expect=1).stderr
    assert "hides its answers" in benchside("audit", published, expect=1).stderr
    assert re.search(r"overall +2 ", run(published, f"{BLIND} --split dev").stdout)
    assert Path("predictions/m_dev_blind.json").is_file()


def test_a_hidden_key_is_never_shown_exported_or_released(published, browser_of):
    write(published, "test", [replace(row, answer=None) for row in rows_of(published)])
    run(published, BLIND)
    [project], item = rows(Project), rows(Item)[0]
    with transaction() as db:
        account = accounts.create_account(db, "owner", "a long password")
        db.add(Membership(project_id=project.id, account_id=account.id, role=Role.OWNER))
    browser = browser_of(account)
    assert "hides its answers" in browser.get(f"/projects/{project.id}/review").text
    assert browser.get(f"/projects/{project.id}/queue?state=all").json()["entries"] == []
    for page in ("", "/card", "/responses?revision=r&run=r"):
        assert browser.get(f"/items/{item.id}{page}").status_code == 404
    for command in (["release", project.name], ["export", project.name, "--out", "out"]):
        assert "hidden answers" in benchside(*command, expect=1).stderr


def test_the_same_folder_resumes_and_a_changed_one_starts_afresh(server, published, tmp_path):
    flags = "--stage stage1 --frames 2"
    server.fail_next(400)
    run(published, flags, expect=1)
    assert [len(times) for _, times in seen(server)] == [2] * 4
    (tmp_path / "moved").mkdir()
    moved = published.rename(tmp_path / "moved" / published.name)
    run(moved, flags)
    assert (len(seen(server)), len(rows(Project))) == (1, 1)
    first, second, *_ = moved.glob("clips/*")
    shutil.copyfile(first, second)
    run(moved, flags)
    assert (len(seen(server)), len(rows(Project))) == (4, 2)
    write(moved, "test", [replace(row, prompt=f"{row.prompt} Now.") for row in rows_of(moved)])
    run(moved, f"{BLIND} --stage stage2")
    assert (seen(server)[0][0][-5:], len(rows(Project))) == (" Now.", 3)


def test_what_cannot_be_done_is_refused_before_any_call(server, published):
    for flags, message in {
        "--no-video": "this data set has none",
        "--frames 64": "at most 32 frames",
        "--template prompt.txt": "has its own prompt",
        "--split dev": "has no split “dev”",
    }.items():
        assert message in run(published, flags, expect=1).stderr
    assert "benchside evaluate --dataset" in benchside("import", published, expect=1).stderr
    [video] = published.glob("videos/*")
    video.write_text(POINTER)
    assert f"{video} is a Git LFS pointer" in run(published, expect=1).stderr
    assert not server.requests
    assert not rows(Project)


def test_results_never_replace_those_of_the_recording_itself(origin, server, published, tmp_path):
    [own] = origin.folder.glob("eval_results_only_video*.json")
    shutil.copy(own, tmp_path)
    assert "Name another folder with --output-dir" in run(published, expect=1).stderr
    assert (server.requests, rows(Project)) == ([], [])
    assert (tmp_path / own.name).read_bytes() == own.read_bytes()


def test_the_table_names_each_stage_and_its_kinds(origin):
    assert re.findall(r"^ *\S.*?(?=  +\d)", origin.table, re.MULTILINE) == [
        "Why (stage1)",
        "  Why, contrast",
        "  Why, written",
        "Prepared when (stage2)",
        "Inferred when (stage3)",
        "Interview",
        "overall",
    ]


def test_an_mp4_gives_its_length_unless_it_is_cut_short(origin, tmp_path):
    [video] = origin.folder.glob("hub/videos/*")
    assert mp4.duration_of(video) == SECONDS
    for length in (0, 6, 40, video.stat().st_size - 1):
        (tmp_path / "short.mp4").write_bytes(video.read_bytes()[:length])
        with pytest.raises(InputError, match="not a whole MP4"):
            mp4.duration_of(tmp_path / "short.mp4")


def test_json_lines_are_asked_as_at_home_whatever_times_a_timed_row_has(origin, server, tmp_path):
    exported = list(map(json.loads, (origin.folder / "lines" / jsonl_export.PATH).read_text().splitlines()))
    assert {row["intro_seconds"] for row in exported} == {INTRO}
    leaked = {"reference_start": 80, "reference_end": 90, "clip_start": 70, "clip_end": 100}
    older = [row | leaked if row["stage"] in ("stage2", "stage3") else row for row in exported]
    file = tmp_path / "questions.jsonl"
    file.write_text("".join(f"{json.dumps(row)}\n" for row in older))
    assert "Missing 1 of 1 video: aspirin." in run(file, expect=1).stderr
    assert "this data set has none" in run(file, "--raw-transcript", expect=1).stderr
    assert table_of(run(file, f"--video-dir {origin.folder / 'lines'}")) == origin.table
    assert_same(seen(server), origin.sent)
    assert set(json.loads(Path("predictions/m.json").read_text())) == {row["id"] for row in exported}
    run(origin.folder / "lines", "--stage stage3")
    assert_same(seen(server), [each for each in origin.sent if "inferred" in each[0]])


def test_both_exports_are_audited_like_their_items(origin):
    audits = (audit_files([origin.folder / name])[0] for name in ("aspirin", "hub", "lines"))
    own, *exported = ({name: group.n for name, group in groups.items()} for groups in audits)
    assert exported == [own, own]
    assert sum(own.values()) == 7
