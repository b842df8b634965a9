import re
from datetime import timedelta

import pytest
from sqlmodel import update

from benchside.db import transaction
from benchside.db.tables import ApiToken, Role, now
from benchside.projects import accounts, members
from benchside.projects import service as projects
from benchside.web.access import COOKIE
from tests.support.processes import benchside
from tests.support.world import colleague, rows, token_for


def status_with(api_of, token):
    return api_of().get("/projects", headers={"Authorization": f"Bearer {token}"}).status_code


def test_a_token_is_shown_once_stored_as_a_digest_and_revoked(owner, api_of):
    [token] = re.findall(
        r'value="(benchside_.*?)"', owner.post("/account/tokens", data={"name": "<b>CI"}).text
    )
    [stored], page = rows(ApiToken), owner.get("/account").text
    assert token not in page + stored.model_dump_json()
    assert "&lt;b&gt;CI" in page
    assert "Never" in page
    assert status_with(api_of, token) == 200
    assert "Never" not in owner.get("/account").text
    assert status_with(api_of, stored.token_hash) == 401
    for _ in range(2):
        owner.delete(f"/account/tokens/{stored.id}").raise_for_status()
    assert status_with(api_of, token) == 401


def test_a_token_needs_a_name(owner):
    assert owner.post("/account/tokens", data={"name": " "}).status_code == 422
    assert rows(ApiToken) == []


def test_nobody_sees_or_revokes_the_token_of_another(api, browser_of, world):
    ann = browser_of(colleague("Ann", world.project, "owner"))
    assert "A test" not in ann.get("/account").text
    ann.delete(f"/account/tokens/{rows(ApiToken)[0].id}")
    assert api.get("/projects").status_code == 200


def test_a_refused_request_is_a_use_and_a_recent_use_is_not_written_again(api):
    assert api.get("/projects/none").status_code == 404
    first = rows(ApiToken)[0].last_used_at
    api.get("/projects")
    assert rows(ApiToken)[0].last_used_at == first is not None
    with transaction() as db:
        db.exec(update(ApiToken).values(last_used_at=now() - timedelta(hours=1)))
    api.get("/projects")
    assert rows(ApiToken)[0].last_used_at > first


@pytest.mark.slow
def test_the_command_prints_the_token_and_nothing_else(world, api_of):
    made = benchside("user", "token", "owner")
    assert re.fullmatch(r"benchside_[\w-]{43}\n", made.stdout)
    assert made.stderr == ""
    assert status_with(api_of, made.stdout.strip()) == 200


def test_a_token_has_its_owners_present_role(api_of, world):
    ann = colleague("Ann", world.project, "owner")
    api, jobs = api_of(ann), f"/projects/{world.project.id}/jobs"
    assert api.get(jobs).status_code == 200
    with transaction() as db:
        members.set_role(db, world.owner, world.project.id, ann, Role.REVIEWER)
    assert api.get(jobs).status_code == 403


def test_leaving_a_project_closes_it_and_leaving_the_last_revokes_for_good(api_of, world):
    api = api_of(ann := colleague("Ann", world.project, "owner"))
    with transaction() as db:
        other = projects.create(db, "Other", ann)
        members.remove(db, world.owner, world.project.id, ann)
    assert api.get(f"/projects/{world.project.id}").status_code == 404
    assert api.get(f"/projects/{other.id}").status_code == 200
    with transaction() as db:
        members.remove(db, world.owner, other.id, ann)
        members.add(db, other.id, ann, Role.OWNER)
    assert api.get("/projects").status_code == 401


def test_a_new_password_revokes_that_persons_tokens(api, api_of, world):
    theirs = api_of(ann := colleague("Ann", world.project, "reviewer"))
    with transaction() as db:
        accounts.set_password(db, db.merge(ann), "a new password")
    assert [client.get("/projects").status_code for client in (theirs, api)] == [401, 200]


def test_a_sign_in_is_no_token_and_a_token_no_sign_in(api, api_of, stranger, world):
    assert status_with(api_of, token_for(world.owner)) == 401
    stranger.cookies.set(COOKIE, api.headers["Authorization"].removeprefix("Bearer "))
    assert stranger.get("/").status_code == 401
