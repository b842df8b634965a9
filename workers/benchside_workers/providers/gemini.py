"""Gemini, through Vertex with a service account or through the Developer API with a key."""

import json
import math
from pathlib import Path
from typing import Any

import httpx2
from google import genai
from google.auth import exceptions as auth_errors
from google.genai import errors, types
from google.oauth2 import service_account

from benchside.errors import BenchsideError
from benchside.formats.jsonfile import read_json
from benchside.prompts.request import MOST_FRAMES, Request, Video
from benchside.settings import Settings
from benchside_workers.media import cuts
from benchside_workers.providers import hosted
from benchside_workers.providers.base import CallError, Failure, Reply

_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]
_BLOCKING_REASONS = {"SAFETY", "RECITATION", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "LANGUAGE"}
_CUT_OFF_REASONS = {"MAX_TOKENS", "CONTINUATION"}

# Bytes of video in one request. The Developer API's 20 MB are counted after base64.
INLINE_BYTES = 14_000_000
VERTEX_INLINE_BYTES = 9_500_000
VERTEX_LITE_INLINE_BYTES = 4_500_000


class Gemini:
    """A service account, where there is one, is preferred to an API key."""

    sees_video = True
    concurrency = 8

    def __init__(self, model_id: str, settings: Settings) -> None:
        self._model_id = model_id
        name = f"Gemini ({model_id})"
        if settings.vertex_key_file:
            setup = (
                "Check the model's name, GOOGLE_CLOUD_LOCATION, and that the service account may use Vertex."
            )
            self._service = hosted.Service(name, setup)
            self._client = _vertex_client(settings.vertex_key_file, settings)
            self._inline_bytes = VERTEX_LITE_INLINE_BYTES if "flash-lite" in model_id else VERTEX_INLINE_BYTES
        elif settings.gemini_api_key:
            key = hosted.checked_key(settings.gemini_api_key, "GEMINI_API_KEY")
            setup = "Check the model's name and GEMINI_API_KEY (or GOOGLE_API_KEY, which comes first)."
            self._service = hosted.Service(name, setup, key)
            options = _http_options(settings.gemini_base_url, "GOOGLE_GEMINI_BASE_URL", "v1beta")
            self._client = genai.Client(vertexai=False, api_key=key.get_secret_value(), http_options=options)
            self._inline_bytes = INLINE_BYTES
        else:
            raise BenchsideError(
                "Gemini needs a key. In the environment or in .env, set GEMINI_API_KEY, or set "
                "GOOGLE_APPLICATION_CREDENTIALS to a service account's key file."
            )

    def generate(self, request: Request) -> Reply:
        contents, config = self._contents(request), _config(request)
        try:
            response = self._client.models.generate_content(
                model=self._model_id, contents=contents, config=config
            )
        except errors.APIError as error:
            raise self._status_error(error) from None
        except httpx2.TimeoutException:
            raise self._service.error(Failure.UNAVAILABLE, "did not answer in time") from None
        except (httpx2.HTTPError, auth_errors.TransportError) as error:
            raise self._service.error(Failure.UNAVAILABLE, "could not be reached", error) from None
        except auth_errors.GoogleAuthError as error:
            raise self._sign_in_error(error) from None
        except (ValueError, TypeError, AttributeError):
            # The SDK trips in any of these ways over a body that is not the JSON it expects.
            raise self._service.error(Failure.MALFORMED, "sent something that is not a reply") from None
        return self._reply(response)

    def _contents(self, request: Request) -> list[types.ContentUnion]:
        turns: list[types.ContentUnion] = []
        for example in request.examples:
            turns += [types.UserContent(example.text), types.ModelContent(example.reply)]
        video = self._video_parts(request.video) if request.video else []
        return [*turns, types.Content(role="user", parts=[*video, types.Part(text=request.text)])]

    def _video_parts(self, video: Video) -> list[types.Part]:
        if video.as_frames:
            return [
                part
                for frame in cuts.frames(video, MOST_FRAMES)
                for part in (
                    types.Part(text=f"Frame at {frame.time:.0f}s:"),
                    types.Part.from_bytes(data=frame.jpeg, mime_type="image/jpeg"),
                )
            ]
        path = cuts.clip(video)
        if (size := path.stat().st_size) > self._inline_bytes:
            what = (
                f"takes {self._inline_bytes / 1e6:.1f} MB of video at most, and this is {size / 1e6:.1f} MB"
            )
            raise self._service.error(Failure.REFUSED, what, remedy="Use a shorter stretch of the recording.")
        clip = types.Part(
            inline_data=types.Blob(data=path.read_bytes(), mime_type="video/mp4"),
            media_processing=types.MediaProcessing.STATIC,
        )
        if video.start <= 0:
            return [clip]
        return [clip, types.Part(text=f"This clip begins {math.ceil(video.start)}s into the recording.")]

    def _reply(self, response: types.GenerateContentResponse) -> Reply:
        usage = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
        reply = Reply(
            text=response.text or "",
            model_version=response.model_version or self._model_id,
            input_tokens=usage.prompt_token_count or 0,
            output_tokens=(usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0),
        )
        if response.prompt_feedback and (block := response.prompt_feedback.block_reason):
            raise self._service.error(Failure.BLOCKED, "blocked the request", block.value, reply=reply)
        finish = response.candidates[0].finish_reason if response.candidates else None
        if finish is None or finish == types.FinishReason.STOP:
            return self._service.finished(reply)
        if finish.value in _BLOCKING_REASONS:
            raise self._service.error(Failure.BLOCKED, "withheld its reply", finish.value, reply=reply)
        failure = Failure.CUT_OFF if finish.value in _CUT_OFF_REASONS else Failure.MALFORMED
        remedy = None if failure is Failure.CUT_OFF else "Try again, or choose another model."
        raise self._service.error(failure, "stopped part-way", finish.value, remedy=remedy, reply=reply)

    def _status_error(self, error: errors.APIError) -> CallError:
        failure = hosted.failure_of_status(error.code)
        details = _details(error)
        if error.status == "FAILED_PRECONDITION" or (error.code == 400 and "API key" in str(error.message)):
            failure = Failure.MISCONFIGURED
        # A spent daily quota comes with a misleadingly short delay.
        if failure is Failure.RATE_LIMITED and "PerDay" in json.dumps(details):
            return self._service.error(Failure.QUOTA_SPENT, "has used up its daily quota", error.message)
        delays = (str(detail["retryDelay"]) for detail in details if "retryDelay" in detail)
        delay = hosted.seconds_to_wait(next(delays, error.response.headers.get("retry-after")))
        return self._service.error(
            failure, f"answered with error {error.code}", error.message, retry_after=delay
        )

    def _sign_in_error(self, error: auth_errors.GoogleAuthError) -> CallError:
        failure = Failure.UNAVAILABLE if error.retryable else Failure.MISCONFIGURED
        remedy = (
            None if error.retryable else "Check this computer's clock, or make the account a new key file."
        )
        return self._service.error(
            failure, "did not sign the service account in", error.args[0], remedy=remedy
        )


def _vertex_client(key_file: Path, settings: Settings) -> genai.Client:
    name = f"{key_file} (GOOGLE_APPLICATION_CREDENTIALS)"
    remedy = "Download a service account's JSON key from Google Cloud, and name that file."
    try:
        account = read_json(key_file.read_bytes(), name)
        credentials = service_account.Credentials.from_service_account_info(account, scopes=_SCOPES)  # type: ignore[no-untyped-call]
    except OSError as error:
        raise BenchsideError(f"{name} cannot be read ({error.strerror}). {remedy}") from None
    except (BenchsideError, ValueError, TypeError, AttributeError):
        # The cause is left out because it may quote the key.
        raise BenchsideError(f"{name} is damaged, or is not a service account's key. {remedy}") from None
    if not credentials.project_id:
        raise BenchsideError(f"{name} has no project_id. {remedy}")
    return genai.Client(
        vertexai=True,
        project=credentials.project_id,
        location=settings.vertex_location,
        credentials=credentials,
        http_options=_http_options(settings.vertex_base_url, "GOOGLE_VERTEX_BASE_URL", "v1beta1"),
    )


def _http_options(base_url: str | None, variable: str, api_version: str) -> types.HttpOptions:
    return types.HttpOptions(
        base_url=hosted.checked_url(base_url, variable),
        api_version=api_version,
        timeout=int(hosted.TIMEOUT_SECONDS * 1000),
        retry_options=types.HttpRetryOptions(attempts=1),
    )


def _config(request: Request) -> types.GenerateContentConfig:
    return types.GenerateContentConfig(
        system_instruction=request.system or None,
        temperature=request.temperature,
        media_resolution=types.MediaResolution.MEDIA_RESOLUTION_LOW if request.video else None,
        response_mime_type="application/json" if request.schema else None,
        response_json_schema=request.schema.model_json_schema() if request.schema else None,
        automatic_continuation=False,
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
    )


def _details(error: errors.APIError) -> list[dict[str, Any]]:
    match error.details:
        case {"error": {"details": list(details)}}:
            return [detail for detail in details if isinstance(detail, dict)]
    return []
