"""Walks every route, so that a new one cannot be left open by accident."""

import pytest
from fastapi.routing import iter_route_contexts

from benchside.accounts import service as accounts
from benchside.db import transaction
from benchside.jobs.models import Job, JobKind
from benchside.main import create_app
from benchside.questions.models import Item
from benchside.releases.models import Release
from benchside.tables import new_id
from benchside.web.access import COOKIE, anyone, signed_in
from tests.support.world import PASSWORD, rows, token_for

PUBLIC = {"/healthz", "/sign-in", "/welcome/{token}", "/static"}
OF_NO_PROJECT = {"/", "/projects", "/sign-out"}
ROUTES = list(iter_route_contexts(create_app().routes))
GUARDED = sorted(
    (route.path, method) for route in ROUTES if route.path not in PUBLIC for method in route.methods
)


def dependencies(dependant):
    for each in dependant.dependencies:
        yield each.call
        yield from dependencies(each)


def without_a_rule(routes):
    return [
        route.path
        for route in routes
        if route.path != "/static"
        and (anyone if route.path in PUBLIC else signed_in) not in dependencies(route.dependant)
    ]


@pytest.fixture
def ids(world):
    with transaction() as db:
        db.add(job := Job(project_id=world.project.id, kind=JobKind.TRANSCRIBE, title="A job"))
        db.add(release := Release(project_id=world.project.id, name="v1", content_hash="", card=""))
    return {
        "project_id": world.project.id,
        "recording_id": world.recording.id,
        "item_id": rows(Item)[0].id,
        "release_id": release.id,
        "job_id": job.id,
        "name": "scenes",
        "edit_id": new_id(),
        "upload_id": new_id(),
        "label_id": new_id(),
        "span_id": new_id(),
        "stage": "stage1",
    }


def test_every_route_has_an_access_rule():
    assert without_a_rule(ROUTES) == []


def test_a_route_without_a_rule_would_be_noticed():
    app = create_app()
    app.get("/forgotten")(lambda: "secret")
    assert without_a_rule(iter_route_contexts(app.routes)) == ["/forgotten"]


def test_a_stranger_gets_nothing_from_any_route(stranger, ids):
    answers = {
        (path, method): stranger.request(method, path.format(**ids)).status_code for path, method in GUARDED
    }
    assert answers == dict.fromkeys(GUARDED, 401)


def test_someone_outside_the_project_gets_nothing_of_it(stranger, ids):
    with transaction() as db:
        outsider = accounts.create_account(db, "Outsider", PASSWORD)
    stranger.cookies.set(COOKIE, token_for(outsider))
    for path, method in GUARDED:
        if path not in OF_NO_PROJECT:
            response = stranger.request(method, path.format(**ids))
            assert response.status_code == 404, path
            assert method == "HEAD" or "in your projects" in response.text, path
    assert ids["project_id"] not in stranger.get("/").text


@pytest.mark.parametrize(
    "headers",
    [{"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}, {"Origin": "http://localhost:9"}, {}],
)
def test_no_route_takes_a_change_from_another_site(owner, ids, headers):
    del owner.headers["Sec-Fetch-Site"]
    for path, method in [*GUARDED, ("/sign-in", "POST")]:
        if method not in ("GET", "HEAD"):
            assert owner.request(method, path.format(**ids), headers=headers).status_code == 403, path


def test_a_browser_that_sends_only_its_origin_can_make_changes(owner):
    del owner.headers["Sec-Fetch-Site"]
    assert (
        owner.post("/projects", data={"name": "New"}, headers={"Origin": "http://localhost"}).status_code
        == 303
    )


def test_it_answers_only_to_its_own_host_names(stranger):
    assert stranger.get("/healthz", headers={"Host": "[::1]:8000"}).text == "ok"
    refused = stranger.get("/healthz", headers={"Host": "elsewhere.test"})
    assert refused.status_code == 400
    assert "BENCHSIDE_ALLOWED_HOSTS" in refused.text


def test_pages_allow_no_inline_or_foreign_script(stranger):
    policy = stranger.get("/sign-in").headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'self';")
    assert "unsafe" not in policy


def test_a_stranger_who_opens_a_page_is_sent_to_sign_in(stranger, world):
    response = stranger.get(f"/projects/{world.project.id}", headers={"Accept": "text/html"})
    assert response.headers["location"] == f"/sign-in?next=%2Fprojects%2F{world.project.id}"
