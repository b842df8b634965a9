import csv
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from io import StringIO
from subprocess import check_output
from types import SimpleNamespace

import pytest
from sqlmodel import update

from benchside.core.settings import get_settings
from benchside.db import engine, transaction
from benchside.db.tables import (
    Item,
    Job,
    JobKind,
    Participant,
    Quiz,
    QuizAnswer,
    QuizItem,
    Recording,
    Revision,
    now,
)
from benchside.formats.conditions import BLIND
from benchside.operations import backups
from benchside.publishing.quizzes import links, participants
from benchside.publishing.rows import public_id
from benchside_workers.runner.loop import work_on
from tests.operations.test_privacy import erase, withdraw
from tests.publishing.test_exporting import clock_of, kept, pictures, recording
from tests.support.evaluating import evaluate
from tests.support.exporting import filmed_release
from tests.support.homes import home_in
from tests.support.quizzes import Taker, cut_videos, make_link, published_rows
from tests.support.releasing import INTRO, SECONDS, dataset
from tests.support.results import board_of
from tests.support.world import World, rows

pytestmark = pytest.mark.slow
ONE_IS_CORRECT = " Exactly one option is correct."


def prepare(folder):
    """The release has three clusters: a contrast set, one span's three stages, and an interview's item."""
    world, release = World.build(folder), filmed_release(folder, "kitchen")
    with transaction() as db:
        token = links.make(db, world.owner, release, questions=3, sample_size=60, days=7)
    cut_videos()
    return SimpleNamespace(folder=folder, world=world, release=release, link=f"/quiz/{token}")


@pytest.fixture(scope="module")
def original(tmp_path_factory, empty_home):
    folder = tmp_path_factory.mktemp("quiz")
    with home_in(folder, empty_home):
        return prepare(folder)


@pytest.fixture
def prepared(home, original, database_url, tmp_path):
    """Copying a home on SQLite is much quicker than filming and cutting again."""
    if database_url:
        return prepare(tmp_path)
    engine().dispose()
    shutil.copytree(original.folder / "home", home, dirs_exist_ok=True)
    return original


@pytest.fixture
def world(prepared):
    return prepared.world


@pytest.fixture
def release(prepared):
    return prepared.release


@pytest.fixture
def link(prepared):
    return prepared.link


def quiz_row(world, **wanted):
    return next((each for each in board_of(world.project, **wanted).baselines if each.answers), None)


def test_a_participant_gets_what_a_model_gets_and_nothing_else(browser_of, world, release, link, tmp_path):
    published, [cuts], asked = published_rows(release), dataset(release).videos, []
    ids = [
        world.project.id,
        release.id,
        *(each.id for table in (Item, Recording, QuizItem) for each in rows(table)),
    ]
    secrets = [*ids, *published, "kitchen", "spring", "rationale-secret", "video_", "/projects"]
    for _ in range(3):
        taker = Taker(browser_of(), link)
        for position, revision in taker.dealt().items():
            row, page, video = published[public_id(revision.id)], taker.page, taker.video(position)
            asked.append(row.id)
            assert re.findall(r'<span class="grow" dir="auto">(.*)</span>', page) == row.options
            context = re.search(r'class="context muted" dir="auto">(.*)</p>', page)[1]
            assert context == " ".join(row.prompt.partition("Question:")[0].split()) + ONE_IS_CORRECT
            assert f">{row.question}</h1>" in page
            assert ("data-start" in page) == (row.stage != "stage1")

            (file := tmp_path / "shown.mp4").write_bytes(video.content)
            probed = check_output(
                ["ffprobe", "-v", "error", "-show_streams", "-show_format", "-of", "json", file]
            )
            assert [each["codec_type"] for each in json.loads(probed)["streams"]] == ["video"]
            told = page + str(video.headers) + str(json.loads(probed)["format"]["tags"])
            assert [each for each in (*secrets, revision.id, "creation_time") if each in told] == []
            assert "1970" in video.headers["Last-Modified"]
            start, end = map(int, cuts.clips.get(row.video, (0, SECONDS)))
            frames, black = pictures(file), 2 * max(INTRO - start, 0)
            assert (len(frames), frames[:black].any()) == (2 * (end - start), False)
            assert clock_of(frames)[black] == 4 * max(start, INTRO) % 256
            assert {taker.video(other).status_code for other in {0, 1, 2, 3, 4} - {position}} == {404}
            assert taker.answer(position, "A").headers["location"] == link
        assert "with 3 answers saved" in taker.page
        assert taker.client.get(f"/releases/{release.id}/export").status_code == 401
    assert set(asked) == set(published)
    assert browser_of().get(f"{link}/1/video").status_code == 404


def test_looking_makes_no_participant_and_sending_twice_stores_once(
    browser_of, owner, release, link, monkeypatch
):
    client = browser_of()
    assert "Allow cookies" in client.post(link).text
    assert client.get(link).headers["Referrer-Policy"] == "strict-origin"
    assert (rows(Participant), link.removeprefix("/quiz/") in str(rows(Quiz))) == ([], False)
    with ThreadPoolExecutor() as pool:
        assert set(pool.map(lambda _: client.post(link).status_code, range(4))) == {303}
    taker = Taker(client, link)
    assert [taker.answer(1, letter).status_code for letter in ("", "Z")] == [422, 422]
    for position, letter in ((2, "C"), (1, "B"), (1, "A")):
        taker.answer(position, letter)
    assert {each.position: each.letter for each in rows(QuizAnswer)} == {1: "B", 2: None, 3: None}
    assert "Question 2 of 3" in taker.page
    assert "1 begun, 0 finished" in owner.get(f"/releases/{release.id}/quizzes").text

    client.get(second := make_link(owner, release))
    assert "no questions left that are new to you" in client.post(second).text
    monkeypatch.setattr(participants, "MAX_PARTICIPANTS", 1)
    (late := browser_of()).get(link)
    assert "This quiz is full" in late.post(link).text
    assert len(rows(Participant)) == 1


def test_a_clip_that_shows_a_timed_item_s_key_is_not_dealt_with_it(browser_of, link):
    with transaction() as db:
        db.exec(update(Revision).where(Revision.answer == "80s-90s").values(answer="115s-125s"))
    for _ in range(9):
        dealt = Taker(browser_of(), link).dealt().values()
        assert not (
            {(110, 130), "115s-125s"} <= {part for each in dealt for part in (each.window, each.answer)}
        )


def test_a_closed_link_says_so_and_serves_nothing(browser_of, owner, world, home, release, link):
    taker, [quiz] = Taker(browser_of(), link), rows(Quiz)
    taker.answer(1, "A")

    def refusals():
        replies = [taker.client.get(link), taker.client.post(link), taker.answer(2, "A"), taker.video(2)]
        return {(each.status_code, re.search(r"This link has ([\w ]+)", each.text)[1]) for each in replies}

    of_release = f"/projects/{world.project.id}/releases/{release.id}"
    owner.delete(of_release).raise_for_status()
    assert (refusals(), kept(home), quiz_row(world)) == ({(404, "been revoked")}, {}, None)
    owner.post(f"{of_release}/restore").raise_for_status()
    assert "It is being prepared" in taker.page
    owner.post(f"/jobs/{rows(Job, Job.state == 'queued')[0].id}/cancel").raise_for_status()
    assert "It could not be prepared" in taker.page
    owner.post(f"/jobs/{rows(Job, Job.state == 'cancelled')[0].id}/retry").raise_for_status()
    cut_videos()
    assert taker.video(2).status_code == 200

    owner.put(f"/deleted-projects/{world.project.id}").raise_for_status()
    assert refusals() == {(404, "been revoked")}
    owner.delete(f"/deleted-projects/{world.project.id}").raise_for_status()

    with transaction() as db:
        db.exec(update(Quiz).values(expires_at=now()))
    assert refusals() == {(404, "expired")}
    owner.delete(f"/releases/{release.id}/quizzes/{quiz.id}").raise_for_status()
    assert (refusals(), quiz_row(world).answers) == ({(404, "been revoked")}, 1)
    assert "There is no quiz at this address" in taker.client.get(link[:-1]).text


def test_a_later_exclusion_is_black_and_a_deleted_recording_is_gone(
    browser_of, owner, world, home, release, link, tmp_path
):
    taker, url = Taker(browser_of(), link), f"/recordings/{recording('kitchen').id}/exclusions"
    for position in (1, 2):
        taker.answer(position, "A")
    owner.post(url, data={"start": "1:42", "end": "1:46"}).raise_for_status()
    assert taker.video(3).status_code == 404
    cut_videos()
    (file := tmp_path / "shown.mp4").write_bytes(taker.video(3).raise_for_status().content)
    assert (pictures(file)[204:212].max(), pictures(file)[200].max() > 0) == (0, True)

    owner.post(url, data={"start": "0:30", "end": "0:31"}).raise_for_status()
    later = Taker(browser_of(), link)
    assert [each.contrast_set for each in later.dealt().values()] == [None, None]

    for job in rows(Job, Job.kind == JobKind.DISCARD):
        work_on(job.id)
    withdraw(owner, world, "kitchen").raise_for_status()
    assert ("You have finished" in later.page, later.video(1).status_code) == (True, 404)
    cut_videos()
    erase()
    assert (rows(QuizItem), rows(QuizAnswer), kept(home)) == ([], [], {})
    assert {job.state for job in rows(Job, Job.kind == JobKind.QUIZ)} == {"done"}
    assert "from 0 items" in owner.get(f"/releases/{release.id}/quizzes").text


def test_the_scores_are_a_row_of_their_own_wherever_the_board_is(
    browser_of, owner, api, world, release, link, openai_server
):
    published = published_rows(release)
    takers = [Taker(browser_of(), link).finish(published, rightly=each) for each in (True, True, False)]
    assert Taker(owner, link).finish(published, rightly=False).person.left_out
    row = quiz_row(world, release=release.id)
    assert row.detail == "3 people, 9 answers, 1 more left out"
    assert {*row.cells} == {"stage1 contrast", "stage1 written", "stage2", "stage3", "interview", None}
    assert (row.cells["interview"].n, row.cells["interview"].value) == (1, pytest.approx(200 / 3))
    assert row.cells[None].value == pytest.approx(100 * (2 + 2 + 2 / 3) / 7)
    board = f"/projects/{world.project.id}/leaderboard"
    assert "People in a quiz (3 people" in owner.get(board).text

    url = f"/releases/{release.id}/quizzes/{rows(Quiz)[0].id}/participants/{takers[2].person.id}"
    owner.put(url, data={"left_out": True}).raise_for_status()
    assert quiz_row(world).cells[None].value == 100
    owner.put(url).raise_for_status()

    evaluate(BLIND, recording_ids=[recording("kitchen").id])
    exports = {name: owner.get(f"{board}/export?format={name}").text for name in ("csv", "md", "tex", "html")}
    for text in (
        owner.get(board).text,
        owner.get(f"/releases/{release.id}/leaderboard").text,
        *exports.values(),
    ):
        assert ("People in a quiz" in text, "3 people, 9 answers" in text) == (True, True)
    lines = [
        each
        for each in csv.DictReader(StringIO(exports["csv"].removeprefix("\ufeff")))
        if each["model"] == row.name
    ]
    assert {each["rank"] for each in lines} == {""}
    by_name = {each["name"]: each for each in api.get(board).json()["baselines"]}
    assert (by_name["People"]["overall"], by_name["People in a quiz"]["answers"]) == (None, 9)


def test_a_participant_goes_on_in_a_home_that_was_restored(browser_of, link, monkeypatch, tmp_path):
    taker = Taker(browser_of(), link)
    taker.answer(1, "A")
    backups.back_up(tmp_path / "backup.zip")
    engine().dispose()
    monkeypatch.setenv("BENCHSIDE_HOME", str(tmp_path / "restored"))
    monkeypatch.setenv("BENCHSIDE_DATABASE_URL", "")
    get_settings.cache_clear()
    backups.restore(tmp_path / "backup.zip")
    assert "It is being prepared" in taker.page
    cut_videos()
    assert "Question 2 of 3" in taker.page


def test_terms_that_cannot_be_met_are_refused(owner, release):
    for wrong, words in [
        ({"questions": 4}, "at most 3 questions"),
        ({"questions": 0}, "questions must be from 1 to 100"),
        ({"sample": 2}, "sample must be from 3 to 500"),
        ({"days": 10**12}, "days must be from 1 to 90"),
    ]:
        terms = {"questions": 3, "sample": 9, "days": 1} | wrong
        assert words in owner.post(f"/releases/{release.id}/quizzes", data=terms).text
    assert len(rows(Quiz)) == 1
