import gc
import os
import shutil
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from benchside.core.settings import get_settings
from benchside.core.startup import gc_paused
from benchside.db import engine, transaction
from benchside.db.migrations import open_home
from benchside.projects import api_tokens
from benchside.web.access import COOKIE
from tests.standins.openai import OpenAIStandIn
from tests.support import compiled_sql
from tests.support.postgres import Postgres, programs
from tests.support.site import application
from tests.support.world import World, token_for, written_reply

SHARED = Path(__file__).parents[2] / "shared" / "data"
# Left out by --quick: what drives a browser, loads a model, encodes video or runs many jobs or commands.
SLOW = (
    "browser/",
    "cli/test_loop.py",
    "evaluation/test_applied_settings.py",
    "evaluation/test_contrast_sets.py",
    "evaluation/test_running.py",
    "evaluation/test_sampling.py",
    "evaluation/test_what_is_sent.py",
    "imports/test_interviews.py",
    "operations/",
    "projects/test_distractors.py",
    "projects/test_people.py",
    "questions/test_bulk_regeneration.py",
    "questions/test_changes.py",
    "questions/test_meaning_audit.py",
    "questions/test_prompt_trials.py",
    "questions/test_screening.py",
    "recordings/test_importing.py",
    "recordings/test_uploading.py",
    "released/test_homes.py",
    "released/test_interrupted_jobs.py",
    "releases/test_contrast_sets.py",
    "tasks/",
    "workers/calls/",
    "workers/checkpoints/",
    "workers/media/",
    "workers/providers/",
    "workers/runner/",
    "workers/scenes/",
    "workers/speech/",
)
collect_ignore = ["other_browsers"]  # scripts/test_browsers runs these


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="give each home a database on PostgreSQL")
    parser.addoption("--quick", action="store_true", help="leave out the slow tests")


def pytest_configure(config):
    gc.set_threshold(20_000)
    compiled_sql.share_between_homes()
    if config.getoption("postgres") and not programs():
        raise pytest.UsageError("--postgres needs PostgreSQL. Install postgresql, then run this again.")


def pytest_collection_modifyitems(config, items):
    """Tests that ask for `postgres` by name belong to the pass with `--postgres`."""

    def is_left_out(item):
        is_slow = item.nodeid.removeprefix("tests/").startswith(SLOW) or item.get_closest_marker("slow")
        return (config.getoption("quick") and is_slow) or (
            "postgres" in item.fixturenames and not config.getoption("postgres")
        )

    config.hook.pytest_deselected(items=[item for item in items if is_left_out(item)])
    items[:] = [item for item in items if not is_left_out(item)]


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    with gc_paused():
        return (yield)


def pytest_sessionfinish():
    """Or pytest and Python each spend seconds on collecting garbage before they exit."""
    gc.freeze()


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def database_url(request):
    """Empty for SQLite."""
    if not request.config.getoption("postgres"):
        yield ""
        return
    server = request.getfixturevalue("postgres")
    yield (url := server.new_database())
    server.drop(url)


@pytest.fixture(scope="session")
def shared():
    """Third-party recordings and benchmark files, which may not be redistributed with the project."""
    if not SHARED.is_dir():
        pytest.skip("needs the third-party data in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def empty_home(tmp_path_factory):
    """On SQLite. Copying it is much quicker than migrating."""
    folder = tmp_path_factory.mktemp("empty")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("BENCHSIDE_HOME", str(folder / "home"))
        patch.setenv("BENCHSIDE_DATABASE_URL", "")
        get_settings.cache_clear()
        open_home()
        engine().dispose()
    return folder / "home"


@pytest.fixture
def home(tmp_path, monkeypatch, database_url, empty_home):
    """A new home, small models, and none of the developer's own settings or keys."""
    for name in list(os.environ):
        if name.startswith(("BENCHSIDE_", "GOOGLE_", "GEMINI_", "OPENAI_")) and name != "BENCHSIDE_CACHE":
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BENCHSIDE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("BENCHSIDE_DATABASE_URL", database_url)
    monkeypatch.setenv("BENCHSIDE_WHISPER_MODEL", "openai/whisper-tiny")
    monkeypatch.setenv("BENCHSIDE_BUILTIN_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
    monkeypatch.setenv("BENCHSIDE_SENTENCE_MODEL", "none")
    get_settings.cache_clear()
    if not database_url:
        shutil.copytree(empty_home, tmp_path / "home")
    open_home()
    yield tmp_path / "home"
    engine().dispose()
    get_settings.cache_clear()


@pytest.fixture
def world(home, tmp_path):
    return World.build(tmp_path)


@pytest.fixture
def stranger(home):
    """A browser on Benchside's own pages that has not signed in."""
    headers = {"Sec-Fetch-Site": "same-origin"}
    return TestClient(application(), "http://localhost", headers=headers, follow_redirects=False)


@pytest.fixture
def browser_of(stranger):
    """Makes another browser, signed in if it is given an account."""

    def make(account=None, address="127.0.0.1"):
        client = TestClient(
            stranger.app,
            "http://localhost",
            headers=stranger.headers,
            follow_redirects=False,
            client=(address, 1),
        )
        if account:
            client.cookies.set(COOKIE, token_for(account))
        return client

    return make


@pytest.fixture
def owner(stranger, world):
    stranger.cookies.set(COOKIE, token_for(world.owner))
    return stranger


@pytest.fixture
def api_of(home):
    """Makes a script's client of the API, with a token if it is given an account."""

    def make(account=None):
        client = TestClient(application(), "http://localhost/api/v1", follow_redirects=False)
        if account:
            with transaction() as db:
                client.headers["Authorization"] = f"Bearer {api_tokens.create(db, account, 'A test')}"
        return client

    return make


@pytest.fixture
def api(api_of, world):
    return api_of(world.owner)


@pytest.fixture
def openai_server(home, monkeypatch):
    """A cooperative model on loopback, which every command that the test runs will find."""
    with OpenAIStandIn() as server:
        server.reply = written_reply
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        get_settings.cache_clear()
        yield server
