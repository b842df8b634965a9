"""Downloads from Hugging Face.

Its own `snapshot_download` writes 10 MB at a time, so progress stalls on a slow link, and a connection that
drops more often than that never finishes.
"""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path

import httpx2
from huggingface_hub import HfApi, constants, errors, get_hf_file_metadata, hf_hub_url
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from benchside.core.errors import BenchsideError
from benchside.core.settings import get_settings
from benchside_workers.engine.progress import Progress

constants.HF_HUB_DISABLE_TELEMETRY = True

_MAX_RETRIES = 3
_SECONDS_BETWEEN_REPORTS = 0.25


class Download:
    """Some files of one revision of a model: `choose` picks them from the names of all its files."""

    def __init__(self, hub_id: str, choose: Callable[[list[str]], list[str]], progress: Progress) -> None:
        self._hub_id, self._progress = hub_id, progress
        # Older versions of huggingface_hub raise OSError for a failed connection. No file is written here.
        with _translate_errors(hub_id, OSError):
            model = HfApi(token=get_settings().hub_token).model_info(
                hub_id, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
            )
            names = choose([file.rfilename for file in model.siblings or []])
            self._urls = {name: hf_hub_url(hub_id, name, revision=model.sha) for name in names}
            self.file_sizes = {name: _remote_size(url) for name, url in self._urls.items()}
        self.size = sum(self.file_sizes.values())
        self._finished_bytes = 0
        self._next_report = 0.0

    def fetch(self, name: str, folder: Path) -> None:
        """Download one file, resuming after a dropped connection for as long as more of it arrives."""
        size, path = self.file_sizes[name], folder / name
        path.touch()
        failures = 0
        with _translate_errors(self._hub_id):
            while (received := path.stat().st_size) < size:
                self._report(received)
                try:
                    self._receive(self._urls[name], size, path)
                except httpx2.TransportError:
                    failures = 0 if path.stat().st_size > received else failures + 1
                    if failures > _MAX_RETRIES:
                        raise
                    time.sleep(failures / 4)
        self._finished_bytes += size

    def _receive(self, url: str, size: int, path: Path) -> None:
        headers = build_hf_headers(token=get_settings().hub_token) | {"Accept-Encoding": "identity"}
        if received := path.stat().st_size:
            headers["Range"] = f"bytes={received}-"
        timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
        # huggingface_hub's session is not used: in the version that WhisperX pins, it is from `requests`.
        with httpx2.stream("GET", url, headers=headers, timeout=timeout, follow_redirects=True) as response:
            response.raise_for_status()
            with path.open("ab" if response.status_code == HTTPStatus.PARTIAL_CONTENT else "wb") as stream:
                for chunk in response.iter_bytes():
                    stream.write(chunk)
                    self._report(stream.tell())
        if path.stat().st_size != size:
            raise httpx2.DecodingError(f"{path.name} is not of the size announced")

    def _report(self, received: int) -> None:
        if time.monotonic() >= self._next_report:
            message = f"Downloading {self._hub_id} ({format_size(self.size)}), first use only"
            self._progress(message, (self._finished_bytes + received) / self.size)
            self._next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS


def format_size(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"


def _remote_size(url: str) -> int:
    size = get_hf_file_metadata(
        url, token=get_settings().hub_token, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
    ).size
    if size is None:
        raise httpx2.DecodingError("the server did not state a file's size")
    return size


@contextmanager
def _translate_errors(hub_id: str, network_error: type[Exception] = httpx2.HTTPError) -> Iterator[None]:
    use_token = "check that HF_TOKEN is valid and may read it" if get_settings().hub_token else "set HF_TOKEN"
    try:
        yield
    except errors.GatedRepoError as error:
        raise BenchsideError(
            f"{hub_id} is gated. Accept its terms on huggingface.co and {use_token}, or choose another model."
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise BenchsideError(
            f"“{hub_id}” is neither a folder nor a model on huggingface.co. "
            f"Check the spelling, or {use_token} if the model is private."
        ) from error
    except errors.OfflineModeIsEnabled as error:
        raise BenchsideError(
            f"{hub_id} has not been downloaded yet. Unset HF_HUB_OFFLINE, or name a folder that holds it."
        ) from error
    except (httpx2.HTTPError, json.JSONDecodeError, network_error) as error:
        if (response := getattr(error, "response", None)) is not None:
            raise BenchsideError(
                f"Could not download {hub_id}: the server answered {response.status_code}. "
                "Check the model's name, or try again later."
            ) from error
        raise BenchsideError(
            f"Could not download {hub_id}: the connection failed or was cut. Check the network and try again."
        ) from error
