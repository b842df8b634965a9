"""A release's rows."""

import json
import re
import shutil
from pathlib import Path

import pytest
from sqlmodel import update

from benchside.core.errors import InputError
from benchside.core.times import Period
from benchside.db import engine, fetch, transaction
from benchside.db.migrations import open_home
from benchside.db.tables import Item, Label, ModelResponse, Project, Recording, Release, Revision
from benchside.formats.hub import read_rows
from benchside.operations.deletion import delete_for_good
from benchside.publishing.rows import public_id
from benchside.recordings.renaming import rename
from benchside.recordings.service import Selection
from benchside.releases import service as releases
from tests.support.processes import benchside
from tests.support.published import item
from tests.support.releasing import INTRO, ITEMS_EACH, NAMES, SECONDS, dataset, make_release, write_recording
from tests.support.world import colleague, load, rows


def imported(folder, names=NAMES, items=None):
    """The recordings count as having video, since rows are made without reading it."""
    for name in names:
        load(write_recording(folder / name, video=False, items=items))
    change(Recording, has_video=True, media_ready=True)
    return [recording(name) for name in names]


def recording(name):
    return rows(Recording, Recording.name == name)[0]


def change(table, *conditions, **values):
    with transaction() as db:
        db.exec(update(table).where(*conditions).values(**values))


def frozen():
    with transaction() as db:
        return releases.freeze(db, None, Selection(rows(Project)[0], rows(Recording)))


def delete(name):
    actor = colleague(f"Owner of {name}", rows(Project, Project.name == "default")[0], "owner")
    with transaction() as db:
        delete_for_good(db, actor, fetch(db, Recording, recording(name).id))


@pytest.fixture
def release(home, tmp_path):
    imported(tmp_path)
    return frozen()


@pytest.mark.slow
def test_rows_hold_what_a_run_of_the_release_sends(openai_server, tmp_path):
    release = make_release(tmp_path, ["aspirin"])
    template = "Länge {video_duration}\n\n{question}\n{choices_block}\nOne letter."
    change(Project, prompts={"answer.txt": template, "answer_moment.txt": "About {time}."})
    change(Recording, intro_seconds=50)  # The release keeps the intro that it was made with.
    flags = "--dataset default --release v1 --provider api --model m --only-video"
    benchside("evaluate", *flags.split())
    published = dataset(release)
    [video], by_id = published.videos, {row.id: row for row in published.rows["test"]}
    assert (published.template, video.intro, video.duration) == (template, INTRO, SECONDS)

    responses = rows(ModelResponse)
    assert len(responses) == len(by_id) == ITEMS_EACH
    for response in responses:
        row = by_id[public_id(response.revision_id)]
        assert (row.options, row.answer) == (list(response.choices.values()), response.correct_letter)

    sent, expected = [], []
    for request in openai_server.requests:
        times = [float(time) for time in re.findall(r"Frame at ([\d.]+)s:", request.text)]
        sent.append((request.parts[-1]["text"], times))
    for row in by_id.values():
        start = video.clips[row.video].start if row.stage == "stage1" else 0
        expected.append((row.prompt, [start + time for time in row.frame_times]))
    assert sorted(sent) == sorted(expected)


def test_only_stage1_has_clips_and_their_frames_count_from_their_start(release):
    published = dataset(release)
    for video in published.videos:
        assert sorted(video.clips.values()) == [(20, 40), (46, 66), (70, 100), (110, 130)]
    clips = {path: clip for video in published.videos for path, clip in video.clips.items()}
    for row in published.rows["test"]:
        if row.stage == "stage1":
            assert 0 <= row.frame_times[0] < row.frame_times[-1] < clips.pop(row.video).width
        else:
            assert row.video == f"videos/{row.recording}.mp4"
            assert INTRO <= row.frame_times[0] < row.frame_times[-1] < SECONDS
    assert not clips


def test_nothing_private_is_published(release):
    published = dataset(release)
    files = published.files()
    assert read_rows(files["data/test.parquet"], "test") == published.rows["test"]
    text = f"{published.rows} {files['answers.json'].decode()}"
    stored = [each.id for table in (Item, Revision, Recording) for each in rows(table)]
    assert [
        each for each in (*NAMES, "rationale", "chill", "set0", "first-set", *stored) if each in text
    ] == []


def test_splits_go_by_recording_and_keep_sets_whole(release):
    published = dataset(release, dev=[recording("aspirin").id])
    sets = {}
    for split, its_rows in published.rows.items():
        assert [row.id for row in its_rows] == sorted(row.id for row in its_rows)
        assert (len(its_rows), len({row.recording for row in its_rows})) == (ITEMS_EACH, 1)
        members = [row for row in its_rows if row.contrast_set]
        assert sorted(row.answer for row in members) == ["A", "B", "C"]
        [sets[split]] = {row.contrast_set for row in members}
    assert sets["test"] != sets["dev"]
    assert "Why ice 7?" in {row.question for row in published.rows["dev"]}


def test_hidden_answers_are_in_no_file(release):
    assert list(dataset(release, hide_answers=True).files()) == ["data/test.parquet"]
    files = dataset(release, dev=[recording("aspirin").id], hide_answers=True).files()
    test, dev = (read_rows(files[f"data/{split}.parquet"], split) for split in ("test", "dev"))
    assert {row.answer for row in test} == {None}
    answers = json.loads(files["answers.json"])
    assert answers.keys() == {row.id for row in dev}
    [row] = [row for row in dev if row.stage == "interview"]
    letter = "ABC"[row.options.index("To be sure")]
    expected = {"split": "dev", "stage": "interview", "answer": letter, "options": row.options}
    assert answers[row.id] == expected | {"contrast_set": None}


def test_a_split_that_would_be_empty_is_refused(release):
    with pytest.raises(InputError, match="leaves the test split empty"):
        dataset(release, dev=[recording(name).id for name in NAMES])
    with pytest.raises(InputError, match="A recording of the dev split is not in the release v1"):
        dataset(release, dev=["another"])


def test_renaming_a_recording_or_a_label_changes_no_file(release):
    before = dataset(release).files()
    actor = colleague("Owner", rows(Project)[0], "owner")
    with transaction() as db:
        rename(db, actor, fetch(db, Recording, recording("aspirin").id), "salicylate")
    change(Label, Label.name == "PLAN", name="AHEAD", former_names=["PLAN"])
    assert dataset(release).files() == before
    assert ["PLAN", "ASSESSMENT"] in [row.labels for row in dataset(release).rows["test"]]


def test_a_recording_that_was_deleted_for_good_is_left_out(release):
    gone = recording("aspirin").id
    kept = dataset(release, dev=[gone]).rows["test"]
    delete("aspirin")
    published = dataset(release)
    assert published.rows == {"test": kept}
    assert [video.view.recording_id for video in published.videos] == [recording("titration").id]
    with pytest.raises(InputError, match="not in the release"):
        dataset(release, dev=[gone])
    delete("titration")
    with pytest.raises(InputError, match="The release v1 has no items left"):
        dataset(release)


def test_imported_items_keep_their_groups_and_all_their_options(home, tmp_path):
    colours = ["Red", "Blue", "Pink", "Grey", "Lime", "Teal"]
    items = [item("set0", "counting", *colours, category=[]), item("set1", "stage1", "Yes", "No")]
    imported(tmp_path, ["colours"], items)
    published = dataset(frozen())
    read = {row.stage: row for row in read_rows(published.files()["data/test.parquet"], "test")}
    many, two = read["counting"], read["stage1"]
    assert sorted(many.options) == sorted(colours)
    assert f"{many.answer}) Red\n" in many.prompt
    assert (many.video, many.labels) == (published.videos[0].path, [])
    assert f"{two.answer}) Yes\n" in two.prompt


def test_a_recording_with_only_clips_has_no_whole_video(home, tmp_path):
    imported(tmp_path, ["one"], [item("chill", "stage1", "Yes", "No")])
    [video] = dataset(frozen()).videos
    assert (video.path, list(video.clips.values())) == (None, [Period(70, 100)])


@pytest.mark.parametrize("lacking", ["has_video", "media_ready"])
def test_a_recording_without_a_picture_is_named(release, lacking):
    change(Recording, Recording.name == "titration", name="renamed", **{lacking: False})
    with pytest.raises(InputError, match=r"There is no video to publish for renamed\. Add it"):
        dataset(release)


def test_a_clip_after_the_videos_end_is_named(home, tmp_path):
    imported(tmp_path, ["one"], [item("chill", "stage1", "Yes", "No")])
    change(Revision, window_start=200, window_end=230)
    with pytest.raises(InputError, match="The clip of one, chill:stage1 lies outside the video"):
        dataset(frozen())


def test_another_benchmarks_questions_are_refused(release):
    change(Item, Item.group == "interview", task="perceptioncomp")
    with pytest.raises(InputError, match="holds questions of PerceptionComp"):
        dataset(release)


def test_a_release_of_the_first_version_gives_rows(home, database_url):
    """Its stage1 items were imported without times, so they have no clips."""
    if database_url:
        pytest.skip("a home's own database is SQLite")
    engine().dispose()
    shutil.rmtree(home)
    shutil.unpack_archive(Path(__file__).parents[1] / "released" / "0.1.0" / "home.zip", home)
    open_home()
    published = dataset(rows(Release)[0])
    [video], read = published.videos, read_rows(published.files()["data/test.parquet"], "test")
    assert sorted(row.stage for row in read) == ["stage1", "stage1", "stage2", "stage2"]
    assert {row.video for row in read} == {video.path}
    [row] = [row for row in read if row.question == "Why the gloves?"]
    assert f"{row.answer}) Right\n" in row.prompt
