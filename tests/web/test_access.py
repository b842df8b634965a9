"""Walks every route, so that a new one cannot be left open by accident."""

import html
import re

import pytest
from fastapi.routing import iter_route_contexts

from benchside.api.access import token_owner
from benchside.api.app import create_api
from benchside.db import transaction
from benchside.db.tables import Item, Job, JobKind, Release, Run, Span, new_id
from benchside.projects import service as projects
from benchside.web.access import COOKIE, anyone, signed_in
from benchside.web.app import API_PREFIX, create_app
from tests.support.studio import Studio
from tests.support.world import assign, colleague, rows, token_for

PUBLIC = {"/healthz", "/sign-in", "/welcome/{token}", "/static"}
PUBLIC |= {"/quiz/{token}", "/quiz/{token}/{position}", "/quiz/{token}/{position}/video"}
OF_NO_PROJECT = {
    "/deleted-projects/{project_id}",
    "/",
    "/projects",
    "/sign-out",
    "/account",
    "/account/password",
    "/account/tokens",
    "/account/tokens/{token_id}",
    "/welcome/{token}/join",
}
ROUTES = list(iter_route_contexts(create_app().routes))
GUARDED = sorted(
    (route.path, method) for route in ROUTES if route.path not in PUBLIC for method in route.methods
)

OF_A_PROJECT = [(path, method) for path, method in GUARDED if path not in OF_NO_PROJECT]


def listed(text):
    """Each line is a method and its paths. P, R and I stand for a project, a recording and an item."""
    starts = {"P": "/projects/{project_id}", "R": "/recordings/{recording_id}", "I": "/items/{item_id}"}
    lines = [line.split() for line in text.strip().splitlines()]
    return {(method, starts.get(path[0], path[0]) + path[1:]) for method, *paths in lines for path in paths}


FOR_ANNOTATORS = listed("""
    GET P P/work P/search R R/contents R/suggestions R/media R/peaks R/thumbnails R/transcription R/scenes
    GET R/tracks/{track_id}/media R/tracks/{track_id}/peaks
    HEAD R/media R/tracks/{track_id}/media
    PUT R/edits/{edit_id} R/done
    DELETE R/done
    GET R/exclusions
    POST R/exclusions P/practice/{round_id}/attempts
    GET P/practice-attempts/{attempt_id} P/practice-attempts/{attempt_id}/result
    GET P/practice-attempts/{attempt_id}/contents P/practice-attempts/{attempt_id}/transcription
    PUT P/practice-attempts/{attempt_id}/edits/{edit_id} P/practice-attempts/{attempt_id}/finished
""")
FOR_REVIEWERS = listed("""
    GET P/assignments P/agreement R/agreement R/adjudication R/adjudication/contents
    GET R/timeline R/timeline/entries R/timeline/evidence R/questions R/questions/{span_id}/{stage}
    GET P/queue/first P/queue/outline P/queue/entries
    GET P/review P/queue I I/card I/replacements I/responses P/audit P/audit/report P/destinations
    GET P/releases /releases/{release_id}/export /releases/{release_id}/leaks
    GET P/statistics P/statistics/{name} P/agreement/{name} R/agreement/{name}
    GET P/leaderboard P/leaderboard/export P/leaderboard/answers /releases/{release_id}/leaderboard
    PUT R/timeline/edits/{edit_id} R/questions/{span_id}/{stage}
    PUT P/decisions/{edit_id} I/edits/{edit_id} I/attempt I/responses/{response_id}/verdict
    GET P/practice
    DELETE P/practice/{round_id}
    POST P/practice I/rewrite
""")
FOR_THE_SERVERS_OWNER = listed("""
    PUT P/budget P/limits
    POST P/limits P/people/{account_id}/reset
""")


API_ROUTES = list(iter_route_contexts(create_api().routes))
API_PUBLIC = {f"{API_PREFIX}/openapi.json", f"{API_PREFIX}/docs"}
API_GUARDED = {
    (method, route.path.removeprefix(API_PREFIX))
    for route in API_ROUTES
    if route.path not in API_PUBLIC
    for method in route.methods
}
API_OF_A_PROJECT = {(method, path) for method, path in API_GUARDED if path != "/projects"}
API_FOR_ANNOTATORS = listed("""
    GET P P/recordings R R/transcript R/spans
    POST R/spans
    PATCH R/spans/{span_id}
    DELETE R/spans/{span_id}
""")
API_FOR_REVIEWERS = listed("""
    GET P/items I P/releases P/runs P/leaderboard /runs/{run_id} /runs/{run_id}/answers
    GET /releases/{release_id} /releases/{release_id}/questions /releases/{release_id}/export
    PUT I/decisions/{decision_id} P/decisions/{decision_id}
""")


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
        "part": "examples",
        "round_id": new_id(),
        "attempt_id": new_id(),
        "response_id": new_id(),
        "span_id": new_id(),
        "track_id": new_id(),
        "exclusion_id": new_id(),
        "stage": "stage1",
        "account_id": new_id(),
        "invitation_id": new_id(),
        "quiz_id": new_id(),
        "participant_id": new_id(),
        "token": "unknown",
        "token_id": new_id(),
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


def test_an_owner_of_another_project_gets_nothing_of_this_one(browser_of, ids):
    with transaction() as db:
        other = projects.create(db, "Other")
    outsider = browser_of(colleague("Outsider", other, "owner"))
    for path, method in OF_A_PROJECT:
        response = outsider.request(method, path.format(**ids))
        assert response.status_code == 404 or (method, path) in FOR_THE_SERVERS_OWNER, path
        assert method == "HEAD" or "in your projects" in response.text or "server's owner" in response.text, (
            path
        )
    assert ids["project_id"] not in outsider.get("/").text


def open_to(client, ids):
    return {
        (method, path)
        for path, method in OF_A_PROJECT
        if client.request(method, path.format(**ids)).status_code != 403
    }


@pytest.mark.slow
def test_each_role_reaches_its_own_routes_and_no_other(browser_of, world, ids):
    annotator, reviewer, owner = (
        colleague(f"A {role}", world.project, role) for role in ("annotator", "reviewer", "owner")
    )
    assign(world.recording, annotator)
    everything = {(method, path) for path, method in OF_A_PROJECT}
    assert open_to(browser_of(annotator), ids) == FOR_ANNOTATORS
    assert open_to(browser_of(reviewer), ids) == FOR_ANNOTATORS | FOR_REVIEWERS
    ids["account_id"] = world.owner.id
    assert open_to(browser_of(owner), ids) == everything - FOR_THE_SERVERS_OWNER
    assert browser_of(owner).post("/projects", data={"name": "Mine"}).status_code == 403


def test_an_annotator_reaches_no_recording_that_is_not_theirs(browser_of, world, ids):
    annotator = browser_of(colleague("Ann", world.project, "annotator"))
    for method, path in FOR_ANNOTATORS:
        if "recording_id" in path:
            response = annotator.request(method, path.format(**ids))
            assert response.status_code == 404, path
            assert method == "HEAD" or "not assigned to you" in response.text, path


@pytest.mark.slow
def test_in_double_annotation_no_route_shows_another_layer(browser_of, world, ids):
    ann, bo = (colleague(name, world.project, "annotator") for name in ("Ann", "Bo"))
    assign(world.recording, ann, bo)
    theirs = Studio(browser_of(bo), world.recording)
    span = theirs.new_span((0, 0), (0, 5)) | {"note": "only Bo knows"}
    theirs.send(spans=[span]).raise_for_status()
    secrets = [span["note"], *(each.id for each in rows(Span))]
    mine = Studio(browser_of(ann), world.recording)
    replies = [
        mine.client.request(method, path.format(**ids | {"span_id": span["id"]}))
        for path, method in OF_A_PROJECT
    ]
    replies.append(
        mine.send(corrections=[mine.rewriting(0, 1, "So today we make aspirin.")]).raise_for_status()
    )
    assert [secret for secret in secrets for reply in replies if secret in reply.text] == []
    assert all(
        secret in theirs.client.get(f"{theirs.url}/contents").text for secret in (span["id"], span["note"])
    )

    change = {"id": span["id"], "version": rows(Span, Span.id == span["id"])[0].version, "deleted": True}
    assert [mine.send(spans=[change], layer=layer).status_code for layer in (ann.id, bo.id, None)] == [
        409,
        422,
        409,
    ]
    assert rows(Span, Span.deleted_at.is_not(None)) == []


@pytest.mark.slow
@pytest.mark.parametrize("role", ["annotator", "reviewer"])
def test_no_page_offers_what_the_role_cannot_do(browser_of, world, ids, role):
    person = colleague("Ann", world.project, role)
    assign(world.recording, person)
    client, tried = browser_of(person), set()
    for path, method in GUARDED:
        page = client.get(path.format(**ids)) if method == "GET" else None
        for kind, url in re.findall(
            r'(href|hx-get|hx-post|hx-put|hx-delete)="(/[^"#]*)', page.text if page else ""
        ):
            tried.add((kind.removeprefix("hx-").replace("href", "get"), html.unescape(url)))
    assert len(tried) > 10
    assert [each for each in sorted(tried) if client.request(*each).status_code == 403] == []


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


@pytest.fixture
def walk_api(ids):
    """Gives the answer of each of the API's routes to a client."""
    with transaction() as db:
        db.add(run := Run(project_id=ids["project_id"], provider="", model="m", setting="no_video_no_text"))
    values = ids | {"run_id": run.id, "decision_id": new_id(), "step": "questions"}

    def walk(client, routes=API_OF_A_PROJECT):
        return {(method, path): client.request(method, path.format(**values)) for method, path in routes}

    return walk


def statuses(answers):
    return {answer.status_code for answer in answers.values()}


def test_every_api_route_asks_for_a_token_and_no_page_does():
    for route in (each for each in API_ROUTES if each.path not in API_PUBLIC):
        assert {token_owner, signed_in} & set(dependencies(route.dependant)) == {token_owner}, route.path
    for route in (each for each in ROUTES if each.path != "/static"):
        assert token_owner not in dependencies(route.dependant), route.path


def test_the_api_gives_nothing_to_a_stranger_or_to_a_signed_in_browser(api_of, world, walk_api):
    client = api_of()
    assert statuses(walk_api(client, API_GUARDED)) == {401}
    client.cookies.set(COOKIE, token_for(world.owner))
    client.headers["Sec-Fetch-Site"] = "same-origin"
    assert statuses(walk_api(client, API_GUARDED)) == {401}


def test_no_page_takes_a_token(api, stranger, ids):
    stranger.headers["Authorization"] = api.headers["Authorization"]
    assert {stranger.request(method, path.format(**ids)).status_code for path, method in GUARDED} == {401}


def test_the_token_of_an_owner_of_another_project_gets_nothing_of_this_one(api_of, ids, walk_api):
    with transaction() as db:
        other = projects.create(db, "Other")
    outsider = api_of(colleague("Outsider", other, "owner"))
    for route, answer in walk_api(outsider).items():
        assert (answer.status_code, "in your projects" in answer.text) == (404, True), route
    assert ids["project_id"] not in outsider.get("/projects").text


@pytest.mark.parametrize(
    ("role", "reached"),
    [
        ("annotator", API_FOR_ANNOTATORS),
        ("reviewer", API_FOR_ANNOTATORS | API_FOR_REVIEWERS),
        ("owner", API_OF_A_PROJECT),
    ],
)
def test_each_roles_token_reaches_its_own_routes_and_no_other(api_of, world, walk_api, role, reached):
    assign(world.recording, person := colleague("Ann", world.project, role))
    answers = walk_api(api_of(person))
    assert {route for route, answer in answers.items() if answer.status_code != 403} == reached
    assert 401 not in statuses(answers)


def test_an_annotators_token_reaches_no_recording_that_is_not_theirs(api_of, world, walk_api):
    of_a_recording = [(method, path) for method, path in API_FOR_ANNOTATORS if "recording_id" in path]
    for route, answer in walk_api(
        api_of(colleague("Ann", world.project, "annotator")), of_a_recording
    ).items():
        assert (answer.status_code, "not assigned to you" in answer.text) == (404, True), route
