import os
import signal
import time
from pathlib import Path

import psutil
import pytest

from benchside.core.errors import BenchsideError, InputError
from benchside.core.settings import Settings
from benchside_workers.speech.process import ModelProcess


@pytest.fixture
def models(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[3]))  # where the tasks below are found
    with ModelProcess() as models:
        yield models


def own_id(progress):
    return os.getpid()


def fall_silent(progress):
    progress("Busy", 0.5)
    time.sleep(600)


def refuse(progress):
    raise InputError("Not this.")


def divide(progress):
    return 1 / 0


def die(progress):
    os.kill(os.getpid(), signal.SIGKILL)


def test_a_task_that_has_fallen_silent_can_still_be_stopped(models):
    reports = []

    def cancel_at_the_third(*report):
        reports.append(report)
        if len(reports) == 3:
            raise KeyboardInterrupt

    process = psutil.Process(models.run(own_id, print))
    with pytest.raises(KeyboardInterrupt), models:
        models.run(fall_silent, cancel_at_the_third)
    assert reports == [("Busy", 0.5)] * 3
    assert not process.is_running()


def test_it_passes_on_errors_and_explains_a_death(models):
    with pytest.raises(InputError, match="Not this"):
        models.run(refuse, print)
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        models.run(divide, print)
    with pytest.raises(BenchsideError, match="speech model stopped"):
        models.run(die, print)


def token_in_environment(_progress):
    return os.environ.get("HF_TOKEN")


def test_libraries_in_it_find_the_token_of_the_env_file(models, tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("HF_TOKEN=hf_abc\n")
    monkeypatch.delenv("HF_TOKEN", raising=False)
    settings = Settings(_env_file=tmp_path / ".env")
    monkeypatch.setattr("benchside_workers.speech.process.get_settings", lambda: settings)
    assert models.run(token_in_environment, print) == "hf_abc"
