from datetime import timedelta

import pytest
from sqlmodel import update

from benchside.db import transaction
from benchside.db.tables import Account, SignIn, now
from benchside.projects import invitations
from benchside.projects import service as projects
from tests.support.world import PASSWORD, rows

FORM = {"name": "Owner", "password": PASSWORD}


def new_link():
    with transaction() as db:
        return f"/welcome/{invitations.for_owner(db)}"


def test_the_link_makes_one_owner_who_inherits_what_exists(stranger):
    with transaction() as db:
        projects.create(db, "Made in the terminal")
    link = new_link()
    cookie = stranger.post(link, data=FORM).headers["set-cookie"].lower()
    assert "httponly" in cookie
    assert "samesite=lax" in cookie
    assert "Made in the terminal" in stranger.get("/").text
    assert stranger.post(link, data=FORM | {"name": "Second"}).status_code == 404
    (account,) = rows(Account)
    assert account.password_hash.startswith("$argon2id$")


def test_a_fresh_link_replaces_the_last(stranger):
    old, new = new_link(), new_link()
    assert (stranger.get(old).status_code, stranger.get(new).status_code) == (404, 200)


def test_a_short_password_does_not_spend_the_link(stranger):
    link = new_link()
    assert "at least 10 characters" in stranger.post(link, data=FORM | {"password": "short"}).text
    assert stranger.post(link, data=FORM).status_code == 303


@pytest.mark.parametrize("wrong", [{"password": "not the password"}, {"name": "Nobody"}])
def test_it_refuses_a_wrong_name_or_password_alike(stranger, world, wrong):
    assert "do not match" in stranger.post("/sign-in", data=FORM | wrong).text
    assert stranger.get("/").status_code == 401


@pytest.mark.parametrize(
    ("asked", "reached"),
    [
        ("/projects/1", "/projects/1"),
        ("//elsewhere.test", "/"),
        ("/\\elsewhere.test", "/"),
        ("http://a.test", "/"),
    ],
)
def test_signing_in_leads_only_to_this_site(stranger, world, asked, reached):
    response = stranger.post("/sign-in", params={"next": asked}, data=FORM | {"name": " owner "})
    assert response.headers["location"] == reached


def test_signing_out_ends_the_sign_in_on_the_server(owner):
    assert owner.post("/sign-out").status_code == 303
    assert rows(SignIn) == []


def test_a_sign_in_expires(owner):
    assert owner.get("/").status_code == 200
    with transaction() as db:
        db.exec(update(SignIn).values(expires_at=now() - timedelta(seconds=1)))
    assert owner.get("/").status_code == 401
