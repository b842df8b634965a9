"""A page may name a built-in model on the Hub, but never a folder on the server."""

import pytest

from benchside.core.model_names import requested_model
from benchside.core.settings import get_settings
from benchside.db.tables import Job, Project
from tests.support.world import rows


def test_no_form_takes_a_folder(owner, world, tmp_path, monkeypatch):
    (tmp_path / "models" / "mine").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    project, blind = f"/projects/{world.project.id}", {"setting": "no_video_no_text"}
    for folder in (tmp_path, "/absent", "~/mine", "../mine", ".", "models/mine"):
        name = f"builtin:{folder}"
        for reply in (
            owner.put(f"{project}/models/questions", data={"model": name}),
            owner.post(f"{project}/runs", data=blind | {"model": name}),
            owner.post(f"{project}/runs", data=blind | {"model": "builtin", "judge": name}),
            owner.post(f"/recordings/{world.recording.id}/regenerations", data={"model": name}),
        ):
            assert reply.status_code == 422
            assert "can name a folder" in reply.text
    assert (rows(Job), rows(Project)[0].models) == ([], {})


def test_settings_takes_a_hub_id(owner, world):
    name = "builtin:HuggingFaceTB/SmolLM2-1.7B"
    owner.put(f"/projects/{world.project.id}/models/questions", data={"model": name})
    assert rows(Project)[0].models == {"questions": name}


@pytest.mark.parametrize("name", ["builtin", "builtin:/srv/mine"])
def test_the_servers_own_folder_is_offered(name, monkeypatch):
    monkeypatch.setenv("BENCHSIDE_BUILTIN_MODEL", "/srv/mine")
    get_settings.cache_clear()
    assert requested_model(name).id == "/srv/mine"
