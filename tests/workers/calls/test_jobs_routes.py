"""Limits, prices and the budget, and keys staying off the Jobs page."""

import logging

import pytest

from benchside.core.settings import get_settings
from benchside.db import transaction
from benchside.db.tables import Budget, Job, Membership, ModelCall, ModelLimits, Recording, Role
from benchside.projects import accounts
from benchside.questions import generation
from benchside.web.access import COOKIE
from benchside_workers.runner.loop import work_on
from tests.standins.gemini import API_KEY, TOKEN, GeminiStandIn
from tests.standins.model_server import Response
from tests.support.world import PASSWORD, load, rows, token_for, write_folder


def put_terms(owner, world, **fields):
    return owner.put(f"/projects/{world.project.id}/limits", data={"model": "openai:m"} | fields)


def test_numbers_are_read_as_people_type_them(owner, world):
    put_terms(owner, world, calls_a_minute=" 1 000 ", tokens_a_minute="4,000,000", input_price="$.30")
    [terms] = rows(ModelLimits)
    assert (terms.in_flight, terms.calls_a_minute, terms.tokens_a_minute) == (32, 1000, 4_000_000)
    assert (terms.input_price, terms.output_price) == (0.3, None)


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"in_flight": "0"}, "Calls in flight"),
        ({"in_flight": "257"}, "from 1 to 256"),
        ({"tokens_a_minute": "1.5"}, "Tokens a minute"),
        ({"input_price": "0,300"}, "The input price"),
        ({"output_price": "nan"}, "The output price"),
        ({"model": "builtin"}, "no limits or prices"),
    ],
)
def test_a_bad_value_is_named_and_nothing_is_saved(owner, world, fields, complaint):
    response = put_terms(owner, world, calls_a_minute="60", **fields)
    assert (response.status_code, rows(ModelLimits)) == (422, [])
    assert complaint in response.text


def test_only_the_owner_sets_and_clears_the_budget(owner, world):
    url = f"/projects/{world.project.id}/budget"
    owner.put(url, data={"budget": "5"})
    with transaction() as db:
        member = accounts.create_account(db, "Member", PASSWORD)
        db.add(Membership(project_id=world.project.id, account_id=member.id, role=Role.REVIEWER))
    owner.cookies.set(COOKIE, token_for(member))
    assert "Only the server's owner" in owner.put(url, data={"budget": ""}).text
    assert "Only the server's owner" in put_terms(owner, world).text
    assert rows(Budget)[0].dollars == 5

    owner.cookies.set(COOKIE, token_for(world.owner))
    owner.put(url, data={"budget": ""})
    assert rows(Budget) == []


@pytest.mark.parametrize("route", ["openai", "gemini", "vertex"])
def test_a_key_that_the_server_echoes_is_never_kept_logged_or_shown(
    owner, world, home, openai_server, route, tmp_path, monkeypatch, caplog
):
    key = TOKEN if route == "vertex" else API_KEY
    with GeminiStandIn() as gemini:
        server = openai_server if route == "openai" else gemini
        for name, value in (gemini.environment | {"OPENAI_API_KEY": key}).items():
            monkeypatch.setenv(name, value)
        if route == "vertex":
            gemini.write_key_file(tmp_path / "key.json")
            (tmp_path / ".env").write_text(
                f"GOOGLE_APPLICATION_CREDENTIALS=key.json\nGOOGLE_VERTEX_BASE_URL={gemini.url}"
            )
        get_settings.cache_clear()
        refusal = Response({"error": {"code": 400, "message": f"{key} is not welcome"}}, 400)
        server.reply = lambda request: refusal if "Remark: That looks" in request.text else f"You are {key}"
        load(write_folder(tmp_path / "other"))
        [recording] = rows(Recording, Recording.name == "other")
        model = "openai:m" if route == "openai" else "gemini:m"
        with transaction() as db:
            job = generation.start(db, recording, generation.GenerateOptions(model=model))
        with caplog.at_level(logging.DEBUG):
            work_on(job.id)

    page = owner.get(f"/projects/{world.project.id}/jobs").text
    assert "[key] is not welcome" in page
    assert rows(Job)[0].state == "failed"
    assert rows(ModelCall, ModelCall.reply == "You are [key]")
    assert key not in page + caplog.text
    assert not any(key.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())
