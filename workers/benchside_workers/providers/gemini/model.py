import re
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from google.genai import errors, types

from benchside.core import gemini_models
from benchside.core.model_names import ModelName
from benchside.core.settings import Settings
from benchside.jobs import estimates
from benchside.prompts.request import Applied, Request, Video
from benchside_workers.providers.base import Admit, Failure, Reply, admit_immediately
from benchside_workers.providers.gemini import file_store
from benchside_workers.providers.gemini.connection import GeminiConnection
from benchside_workers.providers.gemini.videos import CopyGoneError, VideoAttacher, VideoAttachment
from benchside_workers.providers.schemas import portable_schema

_BLOCKING_REASONS = {
    *("SAFETY", "RECITATION", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "LANGUAGE", "MODEL_ARMOR"),
    *("ESCALATION", "IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION"),
}
_CUT_OFF_REASONS = {"MAX_TOKENS", "CONTINUATION"}
_THINKING_BUDGETS = {"none": 0, "minimal": 512, "low": 1024, "medium": 8192, "high": 24576}
_NO_TEMPERATURE = re.compile(
    r"(?=.*temperature)(?=.*(not supported|unsupported|no longer|deprecated))", re.I | re.S
)
_OUT_OF_RANGE = re.compile(r"range|between", re.I)
# The cache may have expired, then the upload that it is rebuilt from, and the temperature may be refused.
_MAX_SENDS = 4


class _TemperatureError(Exception):
    """The model refused to be given a temperature, at no charge."""


class GeminiProvider:
    def __init__(self, model_id: str, settings: Settings) -> None:
        self._model_id = model_id
        self._connection = GeminiConnection(model_id, settings)
        self._errors = self._connection.errors
        self._attacher = VideoAttacher(self._connection, model_id, settings)
        self._takes_temperature = not gemini_models.ignores_temperature(model_id)

    def generate(self, request: Request, admit: Admit = admit_immediately) -> Reply:
        for _ in range(_MAX_SENDS):
            try:
                with ExitStack() as in_use:
                    video = request.video
                    attachment = self._attacher.attach(video, in_use) if video else VideoAttachment([])
                    return admit(partial(self._send, request, attachment))
            except (CopyGoneError, _TemperatureError) as error:
                reason = str(error)
        raise self._errors.error(Failure.MISCONFIGURED, "cannot read the video that it was given", reason)

    def delete_uploads(self, recording_ids: Collection[str]) -> None:
        if not self._connection.credentials:
            file_store.delete_unused(self._connection, recording_ids)

    def _send(self, request: Request, attachment: VideoAttachment) -> Reply:
        applied = Applied(
            request.temperature if self._takes_temperature else None,
            request.thinking,
            request.max_output_tokens,
            fps=estimates.lowered_fps(request.video) if request.video else None,
        )
        contents, config = (
            _contents(request, attachment),
            _config(self._model_id, request, applied, attachment),
        )
        tokens = estimates.input_tokens(ModelName("gemini", self._model_id), request)
        with self._connection.translate_errors(tokens), attachment.detect_expiry():
            try:
                response = self._connection.client.models.generate_content(
                    model=self._model_id, contents=contents, config=config
                )
            except errors.ClientError as error:
                if applied.temperature is None or not _refuses_temperature(error):
                    raise
                self._takes_temperature = False
                raise _TemperatureError from None
        return self._reply(response, applied)

    def _reply(self, response: types.GenerateContentResponse, applied: Applied) -> Reply:
        usage = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
        version = response.model_version or self._model_id
        if gemini_models.ignores_temperature(version):  # An alias or a retired id may lead to such a model.
            applied = replace(applied, temperature=None)
        reply = Reply(
            text=self._errors.redacted(response.text or ""),
            model_version=self._errors.redacted(version),
            input_tokens=usage.prompt_token_count or 0,
            output_tokens=(usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0),
            applied=applied,
        )
        if (feedback := response.prompt_feedback) and feedback.block_reason:
            reason = _explained(feedback.block_reason.value, feedback.block_reason_message)
            raise self._errors.error(Failure.BLOCKED, "blocked the request", reason, reply=reply)
        candidate = response.candidates[0] if response.candidates else types.Candidate()
        if candidate.finish_reason is None or candidate.finish_reason == types.FinishReason.STOP:
            return self._errors.require_text(reply)
        finish = candidate.finish_reason.value
        failure, what, remedy = _unfinished(finish, version, applied)
        reason = _explained(finish, candidate.finish_message)
        raise self._errors.error(failure, what, reason, remedy=remedy, reply=reply)


def _refuses_temperature(error: errors.ClientError) -> bool:
    message = str(error.message)
    return error.code == 400 and bool(_NO_TEMPERATURE.match(message)) and not _OUT_OF_RANGE.search(message)


def _explained(reason: str, message: str | None) -> str:
    return f"{reason}: {message}" if message else reason


def _unfinished(finish: str, version: str, applied: Applied) -> tuple[Failure, str, str | None]:
    """The failure, its wording and its remedy. Text that ends for an unknown reason may be incomplete."""
    if finish in _BLOCKING_REASONS:
        return Failure.BLOCKED, "withheld its reply", None
    if finish == "PUP_LIMITED_DISABLED":
        what = "has limited or disabled this account under Google’s Prohibited Use Policy"
        return Failure.MISCONFIGURED, what, "Appeal to Google, or choose another provider."
    if finish not in _CUT_OFF_REASONS:
        return Failure.MALFORMED, "stopped part-way", "Try again, or choose another model."
    if cap := applied.max_output_tokens:
        what = f"reached the output cap of {cap:,} tokens, which includes its thinking"
        return Failure.CUT_OFF, what, "Raise the cap, or lower the thinking level."
    may_loop = gemini_models.may_loop(version, applied.temperature)
    remedy = (
        "Google says that it may loop at a temperature under 1. Try again, or use 1." if may_loop else None
    )
    return Failure.CUT_OFF, "ran out of room for its reply", remedy


def _contents(request: Request, attachment: VideoAttachment) -> list[types.ContentUnion]:
    turns: list[types.ContentUnion] = []
    for example in request.examples:
        turns += [types.UserContent(example.text), types.ModelContent(example.reply)]
    # A request with a cache may have no system instruction, and one in the cache would fix its prompt.
    system = [types.Part(text=request.system)] if attachment.cache and request.system else []
    parts = [*attachment.parts, *system, types.Part(text=request.text)]
    return [*turns, types.Content(role="user", parts=parts)]


def _resolution(video: Video | None) -> types.MediaResolution | None:
    """A long video would not fit at a high resolution, so there only the stills ask for it."""
    if video is None or video.original:
        return None
    if video.is_sharp and not video.whole:
        return types.MediaResolution.MEDIA_RESOLUTION_HIGH
    return types.MediaResolution.MEDIA_RESOLUTION_LOW


def _thinking(model_id: str, level: str) -> types.ThinkingConfig | None:
    if not level:
        return None
    if level in _THINKING_BUDGETS and (level == "none" or gemini_models.takes_thinking_budget(model_id)):
        return types.ThinkingConfig(thinking_budget=_THINKING_BUDGETS[level])
    return types.ThinkingConfig(thinking_level=types.ThinkingLevel(level))


def _config(
    model_id: str, request: Request, applied: Applied, attachment: VideoAttachment
) -> types.GenerateContentConfig:
    return types.GenerateContentConfig(
        cached_content=attachment.cache,
        system_instruction=None if attachment.cache else request.system or None,
        temperature=applied.temperature,
        max_output_tokens=applied.max_output_tokens,
        thinking_config=_thinking(model_id, applied.thinking),
        media_resolution=_resolution(request.video),
        response_mime_type="application/json" if request.schema else None,
        response_json_schema=portable_schema(request.schema) if request.schema else None,
        automatic_continuation=False,
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
    )
