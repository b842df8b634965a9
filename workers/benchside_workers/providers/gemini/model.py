from functools import partial

from google.genai import types

from benchside.core.settings import Settings
from benchside.prompts.request import Request
from benchside_workers.providers.base import Admit, Failure, Reply, admit_immediately
from benchside_workers.providers.gemini.connection import GeminiConnection
from benchside_workers.providers.gemini.videos import CopyGoneError, VideoAttacher, VideoAttachment
from benchside_workers.providers.schemas import portable_schema

_BLOCKING_REASONS = {"SAFETY", "RECITATION", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "LANGUAGE"}
_CUT_OFF_REASONS = {"MAX_TOKENS", "CONTINUATION"}
_COPIES_TO_LOSE = 2  # the cache, and then the upload from which it is made again


class GeminiProvider:
    sees_video = True

    def __init__(self, model_id: str, settings: Settings) -> None:
        self._model_id = model_id
        self._account = GeminiConnection(model_id, settings)
        self._service = self._account.service
        self._videos = VideoAttacher(self._account, model_id, settings)

    def generate(self, request: Request, admit: Admit = admit_immediately) -> Reply:
        for _ in range(_COPIES_TO_LOSE + 1):
            try:
                footage = self._videos.footage(request.video) if request.video else VideoAttachment([])
                return admit(partial(self._send, request, footage))
            except CopyGoneError as error:
                reason = str(error)
        raise self._service.error(Failure.MISCONFIGURED, "cannot read the video that it was given", reason)

    def _send(self, request: Request, footage: VideoAttachment) -> Reply:
        contents, config = _contents(request, footage), _config(request, footage)
        with self._account.explaining(), footage.noticing_expiry():
            response = self._account.client.models.generate_content(
                model=self._model_id, contents=contents, config=config
            )
        return self._reply(response)

    def _reply(self, response: types.GenerateContentResponse) -> Reply:
        usage = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
        reply = Reply(
            text=self._service.redacted(response.text or ""),
            model_version=self._service.redacted(response.model_version or self._model_id),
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


def _contents(request: Request, footage: VideoAttachment) -> list[types.ContentUnion]:
    turns: list[types.ContentUnion] = []
    for example in request.examples:
        turns += [types.UserContent(example.text), types.ModelContent(example.reply)]
    # A system instruction may not stand beside a cache, and inside it would tie the cache to one prompt.
    system = [types.Part(text=request.system)] if footage.cache and request.system else []
    parts = [*footage.parts, *system, types.Part(text=request.text)]
    return [*turns, types.Content(role="user", parts=parts)]


def _config(request: Request, footage: VideoAttachment) -> types.GenerateContentConfig:
    is_small = request.video and not request.video.original
    return types.GenerateContentConfig(
        cached_content=footage.cache,
        system_instruction=None if footage.cache else request.system or None,
        temperature=request.temperature,
        media_resolution=types.MediaResolution.MEDIA_RESOLUTION_LOW if is_small else None,
        response_mime_type="application/json" if request.schema else None,
        response_json_schema=portable_schema(request.schema) if request.schema else None,
        automatic_continuation=False,
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
    )
