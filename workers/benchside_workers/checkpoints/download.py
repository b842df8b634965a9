"""Downloads from Hugging Face. Its client's own downloader reports too seldom to be cancelled promptly."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import httpx2
from huggingface_hub import HfApi, constants, errors, get_hf_file_metadata, hf_hub_url
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from benchside.core.errors import BenchsideError
from benchside_workers.engine.progress import Progress

constants.HF_HUB_DISABLE_TELEMETRY = True

_RETRIES = 3
_SECONDS_BETWEEN_REPORTS = 0.25


@dataclass(frozen=True)
class _File:
    url: str
    size: int


class Download:
    """Some files of one revision of a model: `choose` picks them from the names of all its files."""

    def __init__(self, hub_id: str, choose: Callable[[list[str]], list[str]], progress: Progress) -> None:
        self._hub_id = hub_id
        self._progress = progress
        # An older hub reports a failed connection as an OSError. Nothing is written here, so it is no other.
        with _explained(hub_id, OSError):
            self.files = _locate(hub_id, choose)
        self.size = sum(file.size for file in self.files.values())
        self._finished = 0
        self._next_report = 0.0

    def fetch(self, name: str, folder: Path) -> None:
        """Carries on from where a dropped connection left off, for as long as that makes headway."""
        file, path = self.files[name], folder / name
        path.touch()
        failures = 0
        with _explained(self._hub_id):
            while (received := path.stat().st_size) < file.size:
                self._report(received)
                try:
                    self._receive(file, path)
                except httpx2.TransportError:
                    failures = 0 if path.stat().st_size > received else failures + 1
                    if failures > _RETRIES:
                        raise
                    time.sleep(failures / 4)
        self._finished += file.size

    def _receive(self, file: _File, path: Path) -> None:
        headers = build_hf_headers() | {"Accept-Encoding": "identity"}
        if received := path.stat().st_size:
            headers["Range"] = f"bytes={received}-"
        timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
        # Not the hub's own session: under WhisperX's older hub, that belongs to another HTTP library.
        with httpx2.stream(
            "GET", file.url, headers=headers, timeout=timeout, follow_redirects=True
        ) as response:
            response.raise_for_status()
            with path.open("ab" if response.status_code == HTTPStatus.PARTIAL_CONTENT else "wb") as stream:
                for chunk in response.iter_bytes():
                    stream.write(chunk)
                    self._report(stream.tell())
        if path.stat().st_size != file.size:
            raise httpx2.DecodingError(f"{path.name} is not of the size announced")

    def _report(self, received: int) -> None:
        if time.monotonic() >= self._next_report:
            message = f"Downloading {self._hub_id} ({in_words(self.size)}), first use only"
            self._progress(message, (self._finished + received) / self.size)
            self._next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS


def in_words(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"


def _locate(hub_id: str, choose: Callable[[list[str]], list[str]]) -> dict[str, _File]:
    model = HfApi().model_info(hub_id, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT)
    names = choose([file.rfilename for file in model.siblings or [] if "/" not in file.rfilename])
    urls = {name: hf_hub_url(hub_id, name, revision=model.sha) for name in names}
    return {name: _File(url, _size(url)) for name, url in urls.items()}


def _size(url: str) -> int:
    size = get_hf_file_metadata(url, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT).size
    if size is None:
        raise httpx2.DecodingError("the server did not state a file's size")
    return size


@contextmanager
def _explained(hub_id: str, also_from_network: type[Exception] = httpx2.HTTPError) -> Iterator[None]:
    try:
        yield
    except errors.GatedRepoError as error:
        raise BenchsideError(
            f"{hub_id} is gated. Accept its terms on huggingface.co and set HF_TOKEN, "
            "or choose another model."
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise BenchsideError(
            f"“{hub_id}” is neither a folder nor a model on huggingface.co. "
            "Check the spelling, or set HF_TOKEN if the model is private."
        ) from error
    except errors.OfflineModeIsEnabled as error:
        raise BenchsideError(
            f"{hub_id} has not been downloaded yet. Unset HF_HUB_OFFLINE, or name a folder that holds it."
        ) from error
    except (httpx2.HTTPError, json.JSONDecodeError, also_from_network) as error:
        if (response := getattr(error, "response", None)) is not None:
            raise BenchsideError(
                f"Could not download {hub_id}: the server answered {response.status_code}. "
                "Check the model's name, or try again later."
            ) from error
        raise BenchsideError(
            f"Could not download {hub_id}: the connection failed or was cut. Check the network and try again."
        ) from error
