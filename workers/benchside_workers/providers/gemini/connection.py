"""Signs in to Vertex or the Developer API, and translates their errors."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2
from google import genai
from google.auth import exceptions as auth_errors
from google.genai import errors, types
from google.oauth2 import service_account

from benchside.core.errors import BenchsideError
from benchside.core.settings import Settings
from benchside.formats.jsonfile import read_json
from benchside_workers.providers import hosted
from benchside_workers.providers.base import CallError, Failure
from benchside_workers.providers.gemini import quotas

_REMEDY = "Check this computer's clock, or make the account a new key file."
_BAD_SETTING = re.compile(r"thinking[ _]?(level|budget|config|mode|is not)|max_?output_?tokens", re.I)
_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]


class GeminiConnection:
    """A service account, where there is one, is preferred to an API key."""

    def __init__(self, model_id: str, settings: Settings) -> None:
        name = f"Gemini ({model_id})"
        self.http = hosted.http_client()
        self.credentials: Any = _read_key(settings.vertex_key_file) if settings.vertex_key_file else None
        if credentials := self.credentials:
            advice = (
                "Check the model's name, GOOGLE_CLOUD_LOCATION, and that the service account may use Vertex."
            )
            self.errors = hosted.ServerErrors(name, advice, lambda: [credentials.token])
            self.identity = (settings.vertex_base_url, credentials.project_id, settings.vertex_location)
            self.client = genai.Client(
                vertexai=True,
                project=credentials.project_id,
                location=settings.vertex_location,
                credentials=credentials,
                http_options=self._options(settings.vertex_base_url, "GOOGLE_VERTEX_BASE_URL", "v1beta1"),
            )
        elif settings.gemini_api_key:
            key = hosted.checked_key(settings.gemini_api_key, "GEMINI_API_KEY")
            advice = "Check the model's name and GEMINI_API_KEY (or GOOGLE_API_KEY, which comes first)."
            self.errors = hosted.ServerErrors(name, advice, lambda: [key])
            self.identity = (settings.gemini_base_url, key, "")
            options = self._options(settings.gemini_base_url, "GOOGLE_GEMINI_BASE_URL", "v1beta")
            self.client = genai.Client(vertexai=False, api_key=key, http_options=options)
        else:
            raise BenchsideError(
                "Gemini needs a key. In the environment or in .env, set GEMINI_API_KEY, or set "
                "GOOGLE_APPLICATION_CREDENTIALS to a service account's key file."
            )

    @contextmanager
    def translate_errors(self, input_tokens: int = 0) -> Iterator[None]:
        """Turn whatever the SDK raises into a `CallError`. `input_tokens` estimates the request's size."""
        try:
            yield
        except errors.APIError as error:
            raise quotas.lasting_error(self.errors, error, input_tokens) or self._status_error(
                error
            ) from None
        except (httpx2.HTTPError, auth_errors.TransportError) as error:
            raise self.errors.connection_error(error) from None
        except auth_errors.GoogleAuthError as error:
            raise self._sign_in_error(error) from None
        except (ValueError, TypeError, AttributeError, KeyError):
            # The SDK may raise any of these for a body that is not the JSON it expects.
            raise self.errors.error(Failure.MALFORMED, "sent something that is not a reply") from None

    def _options(self, base_url: str | None, variable: str, api_version: str) -> types.HttpOptions:
        return types.HttpOptions(
            base_url=hosted.checked_url(base_url, variable),
            api_version=api_version,
            timeout=int(hosted.TIMEOUT_SECONDS * 1000),
            retry_options=types.HttpRetryOptions(attempts=1),
            httpx_client=self.http,
        )

    def _status_error(self, error: errors.APIError) -> CallError:
        failure, remedy = hosted.failure_of_status(error.code), None
        details, message = _details(error), quotas.without_advice(error.message)
        if error.code == 400 and _BAD_SETTING.search(message):
            failure, remedy = Failure.MISCONFIGURED, "Change the model’s thinking level or output cap."
        elif error.code in (400, 403) and re.search(r"billing|user location", message, re.I):
            failure, remedy = (
                Failure.MISCONFIGURED,
                "Check the project’s billing, and that Gemini is offered in your country.",
            )
        elif error.status == "FAILED_PRECONDITION" or (error.code == 400 and "API key" in message):
            failure = Failure.MISCONFIGURED
        delays = (str(detail["retryDelay"]) for detail in details if "retryDelay" in detail)
        delay = hosted.seconds_to_wait(next(delays, error.response.headers.get("retry-after")))
        what = f"answered with error {error.code}"
        return self.errors.error(failure, what, message, remedy=remedy, retry_after=delay)

    def _sign_in_error(self, error: auth_errors.GoogleAuthError) -> CallError:
        failure, remedy = (Failure.UNAVAILABLE, None) if error.retryable else (Failure.MISCONFIGURED, _REMEDY)
        return self.errors.error(failure, "did not sign the service account in", error.args[0], remedy=remedy)


def _read_key(key_file: Path) -> Any:
    name = f"{key_file} (GOOGLE_APPLICATION_CREDENTIALS)"
    remedy = "Download a service account's JSON key from Google Cloud, and name that file."
    try:
        key_info = read_json(key_file.read_bytes(), name)
        credentials = service_account.Credentials.from_service_account_info(key_info, scopes=_SCOPES)  # type: ignore[no-untyped-call]
    except OSError as error:
        raise BenchsideError(f"{name} cannot be read ({error.strerror}). {remedy}") from None
    except (BenchsideError, ValueError, TypeError, AttributeError):
        # The cause is left out because it may quote the key.
        raise BenchsideError(f"{name} is damaged, or is not a service account's key. {remedy}") from None
    if not credentials.project_id:
        raise BenchsideError(f"{name} has no project_id. {remedy}")
    return credentials


def _details(error: errors.APIError) -> list[dict[str, Any]]:
    match error.details:
        case {"error": {"details": list(details)}}:
            return [detail for detail in details if isinstance(detail, dict)]
    return []
