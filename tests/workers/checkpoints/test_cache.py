import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Thread
from types import SimpleNamespace

import pytest
from huggingface_hub import constants, file_download, hf_hub_url

from benchside.core.errors import BenchsideError, InputError
from benchside.core.settings import Settings
from benchside_workers.checkpoints import download
from benchside_workers.checkpoints.cache import converted_model
from tests.workers.checkpoints.standin_hub import MODEL, StandInHub

WEIGHTS = bytes(range(250)) * 12_000
NEEDED = {"config.json": b"{}", "tokenizer.json": b"[]", "model.safetensors": WEIGHTS}


class Cancelled(BaseException):
    pass


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    settings = Settings(cache=tmp_path / "cache")
    monkeypatch.setattr("benchside_workers.checkpoints.cache.get_settings", lambda: settings)
    return settings.cache


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    server = StandInHub(NEEDED | {"pytorch_model.bin": b"x", "onnx/config.json": b"x", "README.md": b"x"})
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    # The older hub that WhisperX pins keeps a copy.
    monkeypatch.setattr(file_download, "HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    assert hf_hub_url(MODEL, "config.json").startswith(server.url)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(download, "_SECONDS_BETWEEN_REPORTS", 0)
    yield server
    server.shutdown()
    server.server_close()


def reverse(source, out, _progress):
    (out / "model.bin").write_bytes((source / "model.safetensors").read_bytes()[::-1])


def quiet(_message, _fraction):
    pass


def stored(cache):
    return sorted(path.name for path in cache.rglob("*") if path.is_file() and path.suffix != ".lock")


def works():
    return (converted_model(MODEL, reverse, quiet) / "model.bin").read_bytes() == WEIGHTS[::-1]


def test_the_token_in_the_env_file_goes_with_every_request(hub, tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("HF_TOKEN=hf_abc\n")
    monkeypatch.delenv("HF_TOKEN", raising=False)
    monkeypatch.setattr(download, "get_settings", lambda: Settings(_env_file=tmp_path / ".env"))
    assert works()
    assert {headers["Authorization"] for _, _, headers in hub.requests} == {"Bearer hf_abc"}
    hub.refusal = 403, "GatedRepo"
    with pytest.raises(BenchsideError, match="check that HF_TOKEN is valid"):
        download.Download(MODEL, list, quiet)


def test_it_downloads_what_is_needed_and_keeps_only_the_result(hub, cache):
    assert works()
    assert hub.downloaded == set(NEEDED)
    assert stored(cache) == ["model.bin", "tokenizer.json"]


def test_it_states_the_size_and_reports_progress():
    reports = []
    converted_model(MODEL, reverse, lambda *report: reports.append(report))
    done = [part for message, part in reports if message == "Downloading lab/model (3 MB), first use only"]
    assert done == sorted(done)
    assert (done[0], done[-1]) == (0, 1)


def test_it_asks_for_nothing_but_the_model_and_only_once(hub):
    assert works()
    assert all(MODEL in path for _, path, _ in hub.requests)
    hub.requests.clear()
    assert works()
    assert hub.requests == []


def test_it_uses_a_ready_model_from_the_hub_as_it_is(hub):
    hub.files |= {"model.bin": b"ready", "vocabulary.txt": b"a"}
    assert (converted_model(MODEL, reverse, quiet) / "model.bin").read_bytes() == b"ready"
    assert hub.downloaded == {"config.json", "tokenizer.json", "model.bin", "vocabulary.txt"}


def test_it_uses_a_ready_folder_where_it_lies(tmp_path):
    (tmp_path / "model.bin").touch()
    assert converted_model(str(tmp_path), reverse, quiet) == tmp_path


def test_it_converts_a_folder_again_only_once_it_changes(tmp_path, hub):
    for name, content in NEEDED.items():
        (tmp_path / name).write_bytes(content)
    first = converted_model(str(tmp_path), reverse, quiet)
    assert converted_model(f"{tmp_path}/", reverse, quiet) == first
    (tmp_path / "model.safetensors").write_bytes(b"new")
    os.utime(tmp_path / "model.safetensors", (1, 1))
    assert (converted_model(str(tmp_path), reverse, quiet) / "model.bin").read_bytes() == b"wen"
    assert hub.requests == []


def test_it_resumes_after_dropped_connections(hub):
    hub.drop_after = 400_000
    assert works()


def test_it_stops_in_mid_file_when_cancelled(cache):
    def cancel(_message, fraction):
        if fraction and 0.1 < fraction < 0.9:
            raise Cancelled

    with pytest.raises(Cancelled):
        converted_model(MODEL, reverse, cancel)
    assert stored(cache) == []
    assert works()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"refusal": (403, "GatedRepo")}, "is gated"),
        ({"refusal": (500, "")}, "answered 500"),
        ({"drop_after": 0}, "connection failed or was cut"),
        ({"drop_after": 1000, "honours_ranges": False}, "connection failed or was cut"),
        ({"files": {"config.json": b"{}", "pytorch_model.bin": b"x"}}, "model.safetensors"),
    ],
)
def test_it_explains_a_failed_download_and_can_retry(hub, cache, monkeypatch, fault, message):
    with monkeypatch.context() as patch:
        for name, value in fault.items():
            patch.setattr(hub, name, value)
        with pytest.raises(BenchsideError, match=message):
            works()
    assert stored(cache) == []
    assert works()


@pytest.mark.parametrize("name", ["lab/misspelt", "/no/such/folder", "two words", "~nobody-at-all/model"])
def test_it_explains_an_unknown_name(name):
    with pytest.raises(BenchsideError, match="neither a folder nor a model"):
        converted_model(name, reverse, quiet)


def test_it_does_not_take_an_empty_name_for_the_working_folder():
    with pytest.raises(InputError, match="name is empty"):
        converted_model("", reverse, quiet)


def test_it_explains_having_no_network(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(BenchsideError, match="Check the network"):
        works()


def test_it_refuses_before_downloading_what_would_not_fit(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4_000_000))
    with pytest.raises(BenchsideError, match=r"needs 6 MB, but .* has 4 MB free"):
        works()
    assert hub.downloaded == set()


def test_it_leaves_nothing_when_the_disk_fills(cache):
    def fill_disk(source, out, progress):
        reverse(source, out, progress)
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(BenchsideError, match=r"No space left.*BENCHSIDE_CACHE"):
        converted_model(MODEL, fill_disk, quiet)
    assert stored(cache) == []


def test_it_lets_a_model_be_refused_before_its_weights_are_downloaded(hub):
    def refuse(source):
        raise InputError((source / "config.json").read_text())

    with pytest.raises(InputError, match=r"\{\}"):
        converted_model(MODEL, reverse, quiet, check=refuse)
    assert hub.downloaded == {"config.json", "tokenizer.json"}


def test_it_clears_what_a_killed_process_left(cache):
    folder = converted_model(MODEL, reverse, quiet)
    folder.rename(folder.with_suffix(".partial"))
    assert works()
    assert stored(cache) == ["model.bin", "tokenizer.json"]


def test_it_converts_once_for_two_jobs_at_a_time():
    waiting, conversions = Event(), []

    def convert(source, out, progress):
        conversions.append(waiting.wait(30))
        reverse(source, out, progress)

    def progress(message, _fraction):
        if message.startswith("Waiting"):
            waiting.set()

    with ThreadPoolExecutor() as pool:
        folders = set(pool.map(lambda _: converted_model(MODEL, convert, progress), range(2)))
    assert len(folders) == 1
    assert conversions == [True]
