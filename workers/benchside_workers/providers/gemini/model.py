from functools import partial

from google.genai import types

from benchside.core import gemini_models
from benchside.core.settings import Settings
from benchside.prompts.request import Applied, Request, Video
from benchside_workers.providers.base import Admit, Failure, Reply, admit_immediately
from benchside_workers.providers.gemini.connection import GeminiConnection
from benchside_workers.providers.gemini.videos import CopyGoneError, VideoAttacher, VideoAttachment
from benchside_workers.providers.schemas import portable_schema

_BLOCKING_REASONS = {"SAFETY", "RECITATION", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "LANGUAGE"}
_CUT_OFF_REASONS = {"MAX_TOKENS", "CONTINUATION"}
_THINKING_BUDGETS = {"none": 0, "minimal": 512, "low": 1024, "medium": 8192, "high": 24576}
_EXPIRY_RETRIES = 2  # The cache may have expired, and then the upload that it is rebuilt from.


class GeminiProvider:
    def __init__(self, model_id: str, settings: Settings) -> None:
        self._model_id = model_id
        self._connection = GeminiConnection(model_id, settings)
        self._errors = self._connection.errors
        self._attacher = VideoAttacher(self._connection, model_id, settings)

    def generate(self, request: Request, admit: Admit = admit_immediately) -> Reply:
        for _ in range(_EXPIRY_RETRIES + 1):
            try:
                attachment = self._attacher.attach(request.video) if request.video else VideoAttachment([])
                return admit(partial(self._send, request, attachment))
            except CopyGoneError as error:
                reason = str(error)
        raise self._errors.error(Failure.MISCONFIGURED, "cannot read the video that it was given", reason)

    def _send(self, request: Request, attachment: VideoAttachment) -> Reply:
        temperature = None if gemini_models.ignores_temperature(self._model_id) else request.temperature
        applied = Applied(temperature, request.thinking, request.max_output_tokens)
        contents, config = (
            _contents(request, attachment),
            _config(self._model_id, request, applied, attachment),
        )
        with self._connection.translate_errors(), attachment.detect_expiry():
            response = self._connection.client.models.generate_content(
                model=self._model_id, contents=contents, config=config
            )
        return self._reply(response, applied)

    def _reply(self, response: types.GenerateContentResponse, applied: Applied) -> Reply:
        usage = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
        reply = Reply(
            text=self._errors.redacted(response.text or ""),
            model_version=self._errors.redacted(response.model_version or self._model_id),
            input_tokens=usage.prompt_token_count or 0,
            output_tokens=(usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0),
            applied=applied,
        )
        if response.prompt_feedback and (block := response.prompt_feedback.block_reason):
            raise self._errors.error(Failure.BLOCKED, "blocked the request", block.value, reply=reply)
        finish = response.candidates[0].finish_reason if response.candidates else None
        if finish is None or finish == types.FinishReason.STOP:
            return self._errors.require_text(reply)
        if finish.value in _BLOCKING_REASONS:
            raise self._errors.error(Failure.BLOCKED, "withheld its reply", finish.value, reply=reply)
        failure = Failure.CUT_OFF if finish.value in _CUT_OFF_REASONS else Failure.MALFORMED
        remedy = None if failure is Failure.CUT_OFF else "Try again, or choose another model."
        raise self._errors.error(failure, "stopped part-way", finish.value, remedy=remedy, reply=reply)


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
