import pytest

from benchside.core.paths import incoming_file
from benchside.db.tables import Job, new_id
from tests.support.api import logged
from tests.support.world import LINES, assign, colleague, load, rows, write_labels, write_transcript

VTT = b"WEBVTT\n\n00:00.000 --> 00:08.000\n<v Ann>So today we make aspirin.\n"


@pytest.fixture
def url(world):
    return f"/recordings/{world.recording.id}"


@pytest.fixture
def send(api, world):
    upload_id = new_id()

    def send_part(content, upload_id=upload_id, **given):
        params = {"filename": "bench.wav", "size": 10} | given
        return api.put(f"/projects/{world.project.id}/uploads/{upload_id}", params=params, content=content)

    return send_part


def test_a_recording_is_renamed_and_its_fields_set_whole_or_not_at_all(api, url):
    api.patch(url, json={"fields": {"Lab": "North", "day": "1"}}).raise_for_status()
    changed = api.patch(url, json={"name": "first", "fields": {"day": ""}}).json()
    assert (changed["name"], changed["fields"], changed["has_transcript"]) == (
        "first",
        {"lab": "North"},
        True,
    )
    assert api.patch(url, json={"name": "second", "fields": {"a=b": "c"}}).status_code == 422
    assert api.get(url).json() == changed
    assert sorted(logged()) == ["Owner renamed a recording", *["Owner set a recording’s field"] * 3]


def test_an_annotator_lists_only_their_recordings_and_no_fields(api, api_of, world, url, tmp_path):
    load(write_transcript(tmp_path / "other_transcript.json"), name="other")
    api.patch(url, json={"fields": {"participant": "P1"}})
    assign(world.recording, ann := colleague("Ann", world.project, "annotator"))
    listing = f"/projects/{world.project.id}/recordings"
    assert [each["name"] for each in api.get(listing).json()["items"]] == ["aspirin", "other"]
    theirs = api_of(ann).get(listing).json()["items"]
    assert [(each["name"], each["fields"]) for each in theirs] == [("aspirin", None)]


def test_an_upload_goes_on_from_where_it_was_and_may_be_repeated(send):
    assert send(b"0123").json() == {"received": 4, "job": None}
    assert send(b"").json()["received"] == send(b"01").json()["received"] == 4
    assert "from offset 4" in send(b"89", offset=8).json()["message"]
    assert send(b"456789X", offset=4).status_code == 422
    done = send(b"456789", offset=4).json()
    assert (done["received"], done["job"]["kind"], done["job"]["state"]) == (10, "prepare", "queued")
    assert incoming_file(done["job"]["id"], 0).read_bytes() == b"0123456789"
    assert send(b"456789", offset=4).json() == send(b"").json() == done
    assert logged() == ["Owner uploaded a recording"]


def test_files_of_one_name_and_size_stay_apart(send):
    send(b"aaaaa")
    whole = send(b"b" * 10, upload_id=new_id(), name="second").json()
    assert incoming_file(whole["job"]["id"], 0).read_bytes() == b"b" * 10
    assert send(b"").json() == {"received": 5, "job": None}


def test_an_uploads_id_shows_no_job_of_another_project_or_file(api, send):
    job = send(b"0123456789").json()["job"]
    assert send(b"other", size=5).status_code == 409
    other = api.post("/projects", json={"name": "Other"}).json()
    assert api.put(f"/projects/{other['id']}/uploads/{job['id']}?filename=a.wav&size=10").status_code == 409
    assert len(rows(Job)) == 1


def test_a_transcript_is_put_from_a_file_and_its_spans_carry_over(api, url):
    assert [line["text"] for line in api.get(f"{url}/transcript").json()["items"]] == LINES
    first, again = (api.put(f"{url}/transcript?filename=talk.vtt", content=VTT).json() for _ in range(2))
    assert (first["changed"], again["changed"]) == (True, False)
    assert "3 spans could not be placed" in " ".join(first["notes"])
    [line] = api.get(f"{url}/transcript").json()["items"]
    assert line == {"start": 0, "end": 8, "speaker": "Ann", "text": "So today we make aspirin."}
    assert api.get(f"{url}/spans").json()["total"] == 4
    assert logged() == ["Owner imported files"]


def test_whatever_is_no_transcript_is_refused(api, url, tmp_path):
    labels = write_labels(tmp_path / "labels.json").read_bytes()
    undecodable = {"content": b"\xed\xa0\xff", "headers": {"Content-Type": "application/json"}}
    for sent in (
        undecodable,
        {"content": labels},
        {"content": b""},
        {"content": b"[{"},
        {"files": {"file": VTT}},
    ):
        assert api.put(f"{url}/transcript?filename=talk.json", **sent).status_code == 422
    assert api.get(f"{url}/transcript").json()["total"] == len(LINES)


def test_nothing_of_an_excluded_stretch_is_read(api, owner, url):
    owner.post(f"{url}/exclusions", data={"start": 20, "end": 28}).raise_for_status()
    for part in ("transcript", "spans"):
        response = api.get(f"{url}/{part}")
        assert response.json()["total"] == 3
        assert "acid" not in response.text
