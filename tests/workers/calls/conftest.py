import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchside.core.settings import get_settings
from benchside.db import transaction
from benchside.db.tables import Job
from tests.standins.jobs import caller_for, new_job
from tests.support.processes import eventually


@pytest.fixture
def server(openai_server):
    openai_server.reply = lambda request: request.text
    get_settings.cache_clear()
    return openai_server


@pytest.fixture
def job(server):
    return new_job()


@pytest.fixture
def caller(job):
    return caller_for(job)


@pytest.fixture
def held(server):
    """The server answers nothing until this is set."""
    released = threading.Event()
    server.reply = lambda request: released.wait(60) and request.text
    yield released
    released.set()


@pytest.fixture
def background(home):
    """Starts a function on another thread. Whatever jobs are left running at the end are cancelled."""
    with ThreadPoolExecutor() as pool:
        yield pool.submit
        with transaction() as db:
            db.connection().execute(Job.__table__.update().values(state="cancelled"))
    eventually(lambda: not any("(_work)" in thread.name for thread in threading.enumerate()))
