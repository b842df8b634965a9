from io import BytesIO
from zipfile import ZipFile

import pytest

from benchside.db import transaction
from benchside.db.tables import Job, JobKind, MediaFile, Project, Recording, Release, ResultsFile, Run
from benchside.imports.demo import add_demo
from benchside.releases import exports
from tests.operations.test_erasing import freeze
from tests.operations.test_privacy import erase, withdraw
from tests.support.results import Bench, right, wrong
from tests.support.world import colleague, load, rows, write_transcript


def scores(bench):
    return {row.key.model: row.overall.value for row in bench.board().rows}


def test_a_deleted_row_leaves_the_leaderboard_and_comes_back_whole(owner, world, tmp_path):
    bench = Bench(world.project, tmp_path)
    bench.run("good", right)
    bench.run("mistyped", wrong)
    before, row = scores(bench), {"row": bench.board().rows[1].key.id}
    for _ in range(2):
        assert owner.post(f"{bench.url}/deletions", params=row).status_code == 204
    assert list(scores(bench)) == ["good"]
    assert "mistyped" not in owner.get(f"{bench.url}/export?format=csv").text
    assert "mistyped</strong> <small>Blind" in owner.get(bench.url).text.partition("Deleted rows (1)")[2]
    owner.delete(f"{bench.url}/deletions", params=row)
    assert scores(bench) == before
    assert "Deleted rows" not in owner.get(bench.url).text


def test_deleting_for_good_reaches_deleted_runs_and_releases(owner, world, tmp_path):
    bench = Bench(world.project, tmp_path)
    bench.run("good", right)
    freeze(world)
    url = f"/projects/{world.project.id}/releases/{rows(Release)[0].id}"
    owner.post(f"{bench.url}/deletions", params={"row": bench.board().rows[0].key.id})
    owner.delete(url)
    withdraw(owner, world, "one")
    assert erase().message == "Erased."
    owner.post(f"{url}/restore")
    with ZipFile(BytesIO(owner.get(f"/releases/{rows(Release)[0].id}/export").content)) as archive:
        assert {name.partition("/")[0] for name in archive.namelist()} == {"DATA_CARD.md", "aspirin"}
    assert (rows(Run), rows(ResultsFile)) == ([], [])


def test_a_deleted_release_frees_its_name_and_is_restored_as_it_was(owner, world):
    freeze(world)
    [first], url = rows(Release), f"/projects/{world.project.id}/releases"
    for _ in range(2):
        assert owner.delete(f"{url}/{first.id}").status_code == 204
    assert owner.get(f"/releases/{first.id}/export").status_code == 404
    assert 'placeholder="v2"' in owner.get(url).text
    freeze(world, "v1")
    assert "Another release is called “v1”" in owner.post(f"{url}/{first.id}/restore").text
    owner.delete(f"{url}/{rows(Release, Release.name == 'v1')[0].id}")
    assert "Deleted releases (2)" in owner.get(url).text
    owner.post(f"{url}/{first.id}/restore")
    assert rows(Release, Release.project_id == world.project.id) == [first]


def test_only_an_owner_deletes_and_restores_a_project(owner, browser_of, world):
    url, reviewer = f"/deleted-projects/{world.project.id}", colleague("Rae", world.project, "reviewer")
    rae, page = browser_of(reviewer), f"/projects/{world.project.id}"
    assert rae.put(url).status_code == 403
    assert owner.put(url).status_code == 204
    assert [each.get(page).status_code for each in (owner, rae)] == [404, 404]
    assert owner.get(f"/recordings/{world.recording.id}/contents").status_code == 404
    assert ["Deleted projects (1)" in each.get("/").text for each in (owner, rae)] == [True, False]
    assert rae.delete(url).status_code == 404
    other = owner.post("/projects", data={"name": "default"}).headers["location"]
    assert "Another project is called “default”" in owner.delete(url).text
    owner.put(f"{other}/name", data={"name": "Other"})
    for _ in range(2):
        assert owner.delete(url).status_code == 204
    assert "aspirin" in rae.get(page).text
    assert "restored the project" in owner.get(f"{page}/activity").text


def test_a_project_is_not_deleted_while_erasing_has_failed(owner, world):
    with transaction() as db:
        db.add(Job(project_id=world.project.id, kind=JobKind.ERASE, title="Erase", state="failed"))
    assert "“Erase” has not finished" in owner.put(f"/deleted-projects/{world.project.id}").text


def test_a_release_keeps_the_name_that_a_recording_was_frozen_with(owner, world, tmp_path):
    (video := tmp_path / "a.mp4").write_bytes(b"film")
    file = {"name": "a.mp4", "size": 4, "fingerprint": "", "duration": 40, "browser_type": "video/mp4"}
    with transaction() as db:
        db.add(MediaFile(recording_id=world.recording.id, path=str(video), **file))
    freeze(world)
    load(write_transcript(tmp_path / "other.json"), name="other")
    url = f"/recordings/{world.recording.id}/name"
    assert [owner.put(url, data={"name": name}).status_code for name in ("other", " ", "day/1")] == [
        409,
        422,
        204,
    ]
    assert sorted(each.name for each in rows(Recording)) == ["day_1", "other"]
    with transaction() as db:
        [part] = exports.of_release(db, rows(Release)[0], full=True)
    assert (part.name, part.media) == ("aspirin", {"videos/aspirin.mp4": video})


@pytest.mark.slow
def test_a_renamed_demo_is_not_added_again(home):
    with transaction() as db:
        add_demo(db)
    with transaction() as db:
        for row in (*rows(Project), *rows(Recording)):
            db.merge(row).name = f"My {row.name}"
    with transaction() as db:
        add_demo(db)
    names = sorted(each.name for each in (*rows(Project), *rows(Recording)))
    assert names == ["My Demo", "My titration", "My titration_interview"]
