import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlmodel import update

from benchside.db import transaction
from benchside.db.tables import Account, FailedSignIn, Invitation, Span, now
from benchside.projects import service as projects
from benchside.projects import throttle
from tests.support.processes import benchside
from tests.support.studio import Studio
from tests.support.world import PASSWORD, assign, colleague, rows

NEW_PASSWORD = "another long password"


@pytest.fixture
def url(world):
    return f"/projects/{world.project.id}"


def link_in(response):
    return re.search(r"/welcome/[\w-]+", response.text)[0]


def sign_in(client, name="Owner", password=PASSWORD):
    return client.post("/sign-in", data={"name": name, "password": password}).status_code


def test_an_invitation_admits_one_person_in_its_role(owner, browser_of, url):
    link, ann = link_in(owner.post(f"{url}/invitations", data={"role": "reviewer"})), browser_of()
    assert "is taken" in ann.post(link, data={"name": "owner", "password": PASSWORD}).text
    assert ann.post(link, data={"name": "Ann", "password": PASSWORD}).status_code == 303
    assert (ann.get(f"{url}/review").status_code, ann.get(f"{url}/settings").status_code) == (200, 403)
    assert browser_of().post(link, data={"name": "Bo", "password": PASSWORD}).status_code == 404
    assert [account.name for account in rows(Account, Account.is_owner)] == ["Owner"]


def test_someone_with_an_account_joins_with_it(owner, browser_of, url):
    with transaction() as db:
        other = projects.create(db, "Other")
    ann = browser_of(colleague("Ann", other, "owner"))
    link = link_in(owner.post(f"{url}/invitations", data={"role": "annotator"}))
    assert "in this project already" in owner.post(f"{link}/join").text
    assert "Join as" in ann.get(link).text
    ann.post(f"{link}/join")
    assert ann.get(url).headers["location"] == f"{url}/work"


def test_an_invitation_can_be_cancelled_and_expires(owner, url):
    cancelled = link_in(owner.post(f"{url}/invitations", data={"role": "owner"}))
    owner.delete(f"{url}/invitations/{rows(Invitation)[0].id}")
    old = link_in(owner.post(f"{url}/invitations", data={"role": "owner"}))
    assert (owner.get(cancelled).status_code, owner.get(old).status_code) == (404, 200)
    with transaction() as db:
        db.exec(update(Invitation).values(expires_at=now() - timedelta(seconds=1)))
    assert owner.get(old).status_code == 404


def test_removing_a_person_ends_their_sign_ins_and_links_and_keeps_their_work(owner, browser_of, world, url):
    ann = colleague("Ann", world.project, "owner")
    assign(world.recording, ann)
    studio = Studio(browser_of(ann), world.recording)
    studio.send(spans=[studio.new_span((0, 0), (0, 5))]).raise_for_status()
    way_back = link_in(studio.client.post(f"{url}/invitations", data={"role": "owner"}))
    owner.delete(f"{url}/people/{ann.id}").raise_for_status()
    assert (studio.client.get("/").status_code, studio.client.get(way_back).status_code) == (401, 404)
    assert browser_of(ann).get(url).status_code == 404
    assert [span.quote for span in rows(Span, Span.author_id == ann.id)] == ["Today"]


def test_a_role_changes_at_once_but_never_the_servers_owners(owner, browser_of, world, url):
    ann = colleague("Ann", world.project, "annotator")
    hers = browser_of(ann)
    owner.put(f"{url}/people/{ann.id}", data={"role": "owner"})
    assert hers.get(f"{url}/settings").status_code == 200
    assert "owns this server" in hers.put(f"{url}/people/{world.owner.id}", data={"role": "annotator"}).text
    assert "owns this server" in hers.delete(f"{url}/people/{world.owner.id}").text


def test_changing_a_password_takes_the_present_one_and_signs_other_browsers_out(owner, browser_of, world):
    here, form = browser_of(), {"present": PASSWORD, "password": NEW_PASSWORD}
    sign_in(here)
    assert "not your present" in here.put("/account/password", data=form | {"present": "a guess"}).text
    here.put("/account/password", data=form).raise_for_status()
    assert (here.get("/").status_code, owner.get("/").status_code) == (200, 401)
    assert (sign_in(browser_of()), sign_in(browser_of(), password=NEW_PASSWORD)) == (422, 303)


def test_a_reset_link_sets_a_password_once(owner, browser_of, world, url):
    ann = colleague("Ann", world.project, "annotator")
    lost_laptop, link = browser_of(ann), link_in(owner.post(f"{url}/people/{ann.id}/reset"))
    assert lost_laptop.post(f"{link}/join").status_code == 404
    assert [browser_of().post(link, data={"password": NEW_PASSWORD}).status_code for _ in "12"] == [303, 404]
    assert (lost_laptop.get("/").status_code, sign_in(browser_of(), "ann", NEW_PASSWORD)) == (401, 303)


def test_guessing_is_throttled_even_in_parallel_for_a_while(browser_of, world):
    guesser = browser_of(address="192.0.2.1")
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: sign_in(guesser, password="a guess"), range(14)))
    assert sorted(answers) == [422] * 10 + [429] * 4
    assert sign_in(guesser) == 429
    assert sign_in(guesser, "Someone else") == 422
    with transaction() as db:
        db.exec(update(FailedSignIn).values(created_at=now() - throttle.WINDOW))
    assert sign_in(guesser) == 303


@pytest.mark.parametrize(("names", "addresses"), [(1, throttle.PER_NAME), (throttle.PER_ADDRESS, 1)])
def test_guesses_are_also_limited_for_a_name_and_for_an_address(browser_of, world, names, addresses):
    with transaction() as db:
        for n in range(max(names, addresses) - 1):
            throttle.count_attempt(db, "owner" + "x" * (n % names), f"192.0.2.{n % addresses}")
    guesser = browser_of(address="192.0.2.0")
    assert [sign_in(guesser, password="a guess") for _ in "12"] == [422, 429]


@pytest.mark.slow
def test_people_are_managed_from_the_command_line(browser_of, world):
    benchside("user", "add", "Ann", "--role", "reviewer", input=f"{PASSWORD}\n" * 2)
    assert "Ann: reviewer of default" in benchside("user", "list").stdout
    benchside("user", "password", "owner", input=f"{NEW_PASSWORD}\n" * 2)
    ann = browser_of()
    assert (sign_in(ann, "Ann"), sign_in(browser_of(), password=NEW_PASSWORD)) == (303, 303)
    benchside("user", "remove", "Ann")
    assert ann.get("/").status_code == 401
    assert "Nobody is called" in benchside("user", "remove", "Bo", expect=1).stderr
