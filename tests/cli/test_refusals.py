"""A refused command leaves no project behind, and removes nothing that it did not make."""

import pytest
from sqlalchemy import false

from benchside.cli.new_projects import remove_new_projects_on_error
from benchside.core.errors import InputError
from benchside.db import transaction
from benchside.db.tables import Item, Job, Project, Recording
from benchside.projects import service as projects
from tests.support.processes import benchside
from tests.support.world import rows, write_folder
from tests.workers.media.samples import make, picture

pytestmark = pytest.mark.usefixtures("home")


def project_names():
    return [each.name for each in rows(Project)]


@pytest.mark.slow
def test_a_folder_whose_video_was_prepared_goes_with_its_media(home, tmp_path):
    folder = write_folder(tmp_path / "aspirin", items=True)
    (folder / "videos").mkdir()
    make(folder / "videos" / "aspirin.mp4", "-pix_fmt yuv420p", picture(40))
    said = benchside("evaluate", "--dataset", folder, "--model", "builtin", expect=1).stderr
    assert said.startswith("Prepare aspirin.mp4\n")
    assert "Starting" not in said
    assert "sees no video" in said
    assert [rows(table) for table in (Project, Recording, Item, Job)] == [[]] * 4
    assert not [*home.glob("media/*"), *home.glob("incoming/*")]


def test_a_folder_with_nothing_to_judge_leaves_no_project(tmp_path):
    folder = write_folder(tmp_path / "aspirin", items=True)
    assert "No open answer" in benchside("judge", "--dataset", folder, expect=1).stderr
    assert project_names() == []


@pytest.mark.slow
def test_an_import_keeps_its_new_project_only_if_something_was_added(tmp_path):
    (damaged := tmp_path / "damaged.mp4").write_bytes(b"\0\0\0\x18ftypmp42" + bytes(100))
    done = benchside("import", write_folder(tmp_path / "aspirin"), damaged, "--project", "begun", expect=1)
    assert "aspirin: added" in done.stdout
    benchside("import", damaged, "--project", "empty", expect=1)
    assert project_names() == ["begun"]


def test_a_project_that_someone_else_made_meanwhile_is_kept(tmp_path):
    def refused_command():
        with transaction() as db:
            projects.create(db, "mine")
        benchside("import", write_folder(tmp_path / "aspirin"), "--project", "theirs")
        raise InputError

    with pytest.raises(InputError), remove_new_projects_on_error(unless=false()):
        refused_command()
    assert project_names() == ["theirs"]
