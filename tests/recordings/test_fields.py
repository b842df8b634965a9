import json
from io import BytesIO
from zipfile import ZipFile

import pytest

from benchside.core.versions import version_of
from benchside.db.tables import Recording, Release
from tests.support.processes import benchside
from tests.support.releasing import write_recording
from tests.support.world import load, rows, write_folder

FILE = "recording_fields.json"


def add(client, recording, name, value):
    return client.post(f"/recordings/{recording.id}/fields", data={"name": name, "value": value})


def change(client, recording, name, value, seen):
    sent = {"value": value, "version": version_of(seen)}
    return client.put(f"/recordings/{recording.id}/fields", params={"field": name}, data=sent)


def stored(recording):
    return rows(Recording, Recording.id == recording.id)[0].fields


def test_a_field_is_added_changed_and_removed_but_never_over_a_colleagues_change(owner, world):
    for _ in range(2):
        add(owner, world.recording, " Lab ", " North  wing").raise_for_status()
    assert stored(world.recording) == {"lab": "North wing"}
    for refused in (
        add(owner, world.recording, "lab", "South"),
        change(owner, world.recording, "lab", "South", seen="North"),
    ):
        assert refused.status_code == 409
        assert "is now “North wing”" in refused.text
    change(owner, world.recording, "lab", "", seen="North wing").raise_for_status()
    assert stored(world.recording) == {}


@pytest.mark.parametrize(
    ("name", "value", "cause"), [(" ", "x", "1 to 50"), ("a=b", "x", "cannot hold"), ("a", "x" * 501, "500")]
)
def test_a_bad_field_is_refused_with_its_cause(owner, world, name, value, cause):
    assert cause in add(owner, world.recording, name, value).text
    assert stored(world.recording) == {}


def test_the_recordings_and_the_review_queue_are_filtered_by_a_field(owner, world, tmp_path):
    load(write_folder(tmp_path / "other", items=True))
    add(owner, world.recording, "lab", '<b>"Nörth" & a=b')
    url, [other] = f"/projects/{world.project.id}", rows(Recording, Recording.name == "other")
    for condition, wanted, unwanted in (
        ('lab=<b>"Nörth" & a=b', world.recording, other),
        ("lab=", other, world.recording),
    ):
        page = owner.get(url, params={"field": condition}).text
        assert f"recording-{wanted.id}" in page
        assert f"recording-{unwanted.id}" not in page
        assert "<b>" not in page
        queue = owner.get(f"{url}/queue", params={"field": condition, "state": "all"}).text
        assert f'"{wanted.name}"' in queue
        assert f'"{unwanted.name}"' not in queue


@pytest.mark.parametrize("layout", ["vqa", "jsonl", "perceptioncomp"])
def test_a_release_holds_only_the_chosen_fields_as_they_were(owner, world, layout):
    def exported(name):
        [release] = rows(Release, Release.name == name)
        download = owner.get(f"/releases/{release.id}/export", params={"format": layout, "public": True})
        with ZipFile(BytesIO(download.content)) as archive:
            return {each: archive.read(each).decode() for each in archive.namelist()}

    add(owner, world.recording, "lab", "North")
    add(owner, world.recording, "participant", "P-secret")
    for sent in ({"name": "none"}, {"name": "lab", "field": "lab"}):
        owner.post(f"/projects/{world.project.id}/releases", data=sent).raise_for_status()
    change(owner, world.recording, "lab", "South", seen="North")
    assert "North" not in str(exported("none"))
    assert FILE not in exported("none")
    assert list(json.loads(exported("lab")[FILE]).values()) == [{"lab": "North"}]
    assert "P-secret" not in str(exported("lab"))
    assert "aspirin" not in exported("lab")[FILE]


@pytest.mark.slow
def test_the_commands_set_fields_and_publish_the_chosen_ones(home, tmp_path):
    folder = write_recording(tmp_path / "titration")
    assert "as in lab=North" in benchside("import", folder, "--field", "lab", expect=1).stderr
    assert rows(Recording) == []
    benchside("import", folder, "--field", "Lab=North", "--field", "participant=P-secret")
    assert "Choose from lab" in benchside("release", "default", "--field", "site", expect=1).stderr
    benchside("release", "default", "--field", "lab")
    for layout in ("vqa", "hub"):
        benchside("export", "default", "--release", "v1", "--format", layout, "--out", layout)
        assert list(json.loads((tmp_path / layout / FILE).read_text()).values()) == [{"lab": "North"}]
        files = [each for each in (tmp_path / layout).rglob("*") if each.is_file()]
        assert not any(b"P-secret" in each.read_bytes() for each in files)
