import pytest

from benchside.annotation.suggestions.store import Proposal
from benchside.db.tables import Span, new_id
from tests.support.api import logged
from tests.support.studio import Studio
from tests.support.suggestion_requests import accept, offered, suggest
from tests.support.world import assign, colleague, rows

GLOVES = {"labels": ["PLAN"], "start": 20, "end": 23, "quote": "Gloves on 🧤"}


@pytest.fixture
def url(world):
    return f"/recordings/{world.recording.id}/spans"


def test_a_span_is_made_changed_and_deleted_once_however_often_it_is_asked(api, url):
    new = GLOVES | {"id": new_id()}
    made, again = (api.post(url, json=new).json() for _ in range(2))
    assert made == again == new | {"version": made["version"], "note": "", "suggested_by": None}
    [stored] = rows(Span, Span.id == new["id"])
    assert (stored.is_loose, stored.start_offset, stored.end_offset) == (False, 0, 11)

    edit = {"version": made["version"], "end": 24, "note": "Look"}
    changed, again = (api.patch(f"{url}/{new['id']}", json=edit).json() for _ in range(2))
    assert changed == again == made | edit | {"version": changed["version"]}
    assert not rows(Span, Span.id == new["id"])[0].is_loose

    for _ in range(2):
        assert api.delete(f"{url}/{new['id']}", params={"version": changed["version"]}).status_code == 204
    assert new["id"] not in api.get(url).text
    assert api.post(url, json=new).status_code == 409
    assert logged() == [f"Owner {verb} a span at 0:20: PLAN" for verb in ("added", "changed", "deleted")]


def test_a_span_names_the_source_of_the_suggestion_that_it_began_as(api, owner, world, url):
    suggest(world.recording, Proposal(20, 21.6, "Gloves on", ["PLAN"], 1))
    studio = Studio(owner, world.recording)
    taken = accept(studio, offered(studio)[0])
    sources = {each["id"]: each["suggested_by"] for each in api.get(url).json()["items"]}
    assert (sources.pop(taken["id"]), set(sources.values())) == ("builtin", {None})


def test_an_edit_to_an_old_version_overwrites_nothing(api, api_of, world, url):
    span, ann = api.get(url).json()["items"][0], api_of(colleague("Ann", world.project, "reviewer"))
    its_url, version = f"{url}/{span['id']}", {"version": span["version"]}
    theirs = ann.patch(its_url, json=version | {"quote": "make aspirin"}).json()
    assert theirs["quote"] == "make aspirin"
    for refused in (api.patch(its_url, json=version | {"note": "Mine"}), api.delete(its_url, params=version)):
        assert (refused.status_code, refused.json()["code"]) == (409, "conflict")
    assert api.post(url, json=GLOVES | {"id": span["id"]}).status_code == 409
    assert api.get(url).json()["items"][0] == theirs


def test_an_open_studio_hears_of_a_span_from_a_script(api, owner, world, url):
    changes = f"/recordings/{world.recording.id}/transcription"
    since = owner.get(changes).json()["change_count"]
    made = api.post(url, json=GLOVES | {"quote": ""}).json()
    assert [each["id"] for each in owner.get(changes, params={"since": since}).json()["spans"]] == [
        made["id"]
    ]


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ({"quote": "Nothing like it"}, "does not say"),
        ({"labels": ["NONE"]}, "NONE"),
        ({"end": 19}, "ends before"),
        ({"start": -1}, "start: "),
    ],
)
def test_a_span_that_cannot_be_is_refused(api, url, wrong, words):
    response = api.post(url, json=GLOVES | wrong)
    assert response.status_code == 422
    assert words in response.json()["message"]
    assert len(rows(Span)) == 4


def test_annotators_who_work_apart_reach_only_their_own_layers(api, api_of, browser_of, world, url):
    ann, bo = (colleague(name, world.project, "annotator") for name in ("Ann", "Bo"))
    assign(world.recording, ann, bo)
    mine, theirs = api_of(ann), api_of(bo).post(url, json=GLOVES).json()
    assert theirs["id"] in browser_of(bo).get(f"/recordings/{world.recording.id}/contents").text
    assert mine.get(url).json()["items"] == []
    agreed = api.get(url).json()["items"]
    assert theirs not in agreed
    for span in (theirs, agreed[0]):
        version = {"version": span["version"]}
        assert mine.patch(f"{url}/{span['id']}", json=version).status_code == 404
        assert mine.delete(f"{url}/{span['id']}", params=version).status_code == 404
        assert mine.post(url, json=GLOVES | {"id": span["id"]}).status_code == 409

    browser_of(ann).put(f"/recordings/{world.recording.id}/done").raise_for_status()
    assert "Reopen" in mine.post(url, json=GLOVES).json()["message"]
