"""OpenAI, and servers that speak its chat protocol: vLLM, Ollama, llama.cpp and others."""

import base64
import re
from functools import partial
from typing import Literal
from urllib.parse import urlsplit

import httpx2
import openai
from openai.types import chat
from pydantic import BaseModel, ValidationError

from benchside.core.errors import BenchsideError
from benchside.core.settings import Settings
from benchside.prompts.request import Request, Video
from benchside_workers.media import cuts, originals
from benchside_workers.providers import hosted
from benchside_workers.providers.base import Admit, CallError, Failure, Reply, admit_immediately
from benchside_workers.providers.schemas import portable_schema

_THINKING = re.compile(r"\A.*</think>\s*", re.DOTALL)
_NO_VISION = re.compile(r"(?=.*(image|vision|multi-?modal))(?=.*(support|not a multi|mmproj))", re.I | re.S)


class _ChatMessage(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _CompletionChoice(BaseModel):
    message: _ChatMessage
    finish_reason: str | None = None


class _CompletionUsage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    """The part of a reply that is used. The SDK checks none of it, and servers differ."""

    choices: list[_CompletionChoice]
    model: str | None = None
    usage: _CompletionUsage | None = None


class _TemperatureError(Exception):
    """Reasoning models refuse a temperature, at no charge. They are then asked without one."""


class OpenAIProvider:
    def __init__(self, model_id: str, settings: Settings) -> None:
        base_url = hosted.checked_url(settings.openai_base_url, "OPENAI_BASE_URL")
        secret = settings.openai_api_key
        key = hosted.checked_key(secret, "OPENAI_API_KEY") if secret else None
        if not key and not base_url:
            raise BenchsideError(
                "OpenAI needs a key. In the environment or in .env, set OPENAI_API_KEY, or set "
                "OPENAI_BASE_URL to a server of your own."
            )
        self.sees_video = settings.openai_vision
        self._model_id = model_id
        self._takes_temperature = True
        server = f"The server at {urlsplit(base_url).netloc.rpartition('@')[2]}" if base_url else "OpenAI"
        advice = "Check the model's name, OPENAI_API_KEY and OPENAI_BASE_URL (which usually ends in /v1)."
        secrets = [key, urlsplit(base_url or "").password]
        self._errors = hosted.ServerErrors(f"{server} ({model_id})", advice, lambda: secrets)
        self._client = openai.OpenAI(
            # The SDK insists on a key, which a local server ignores.
            api_key=key or "unused",
            base_url=base_url or "https://api.openai.com/v1",
            timeout=hosted.TIMEOUT_SECONDS,
            max_retries=0,
            http_client=hosted.http_client(),
        )

    def generate(self, request: Request, admit: Admit = admit_immediately) -> Reply:
        send = partial(self._send, request, self._messages(request))
        try:
            return admit(send)
        except _TemperatureError:
            return admit(send)

    def _send(self, request: Request, messages: list[chat.ChatCompletionMessageParam]) -> Reply:
        with_temperature = self._takes_temperature
        body: dict[str, object] = {"model": self._model_id, "messages": messages}
        if with_temperature:
            body["temperature"] = request.temperature
        if request.schema:
            json_schema = {
                "name": "reply",
                "schema": portable_schema(request.schema, strict=True),
                "strict": True,
            }
            body["response_format"] = {"type": "json_schema", "json_schema": json_schema}
        try:
            # `chat.completions.create` would send the same, but is slow to check every part's type.
            response = self._client.post("/chat/completions", body=body, cast_to=httpx2.Response)
            completion = _Completion.model_validate_json(response.content)
        except openai.APIStatusError as error:
            if with_temperature and _refuses_temperature(error):
                self._takes_temperature = False
                raise _TemperatureError from None
            raise self._status_error(error) from None
        except openai.APIError as error:
            raise self._errors.connection_error(error.__cause__) from None
        except ValidationError:
            raise self._errors.error(Failure.MALFORMED, "sent something that is not a reply") from None
        return self._reply(completion, request)

    def _messages(self, request: Request) -> list[chat.ChatCompletionMessageParam]:
        messages: list[chat.ChatCompletionMessageParam] = []
        if request.system:
            messages.append({"role": "system", "content": request.system})
        for example in request.examples:
            messages.append({"role": "user", "content": example.text})
            messages.append({"role": "assistant", "content": example.reply})
        if request.video and self.sees_video:
            question: chat.ChatCompletionContentPartTextParam = {"type": "text", "text": request.text}
            return [*messages, {"role": "user", "content": [*_frame_parts(request.video), question]}]
        return [*messages, {"role": "user", "content": request.text}]

    def _reply(self, completion: _Completion, request: Request) -> Reply:
        choice = completion.choices[0] if completion.choices else _CompletionChoice(message=_ChatMessage())
        usage = completion.usage or _CompletionUsage()
        text = self._errors.redacted(choice.message.content or "")
        reply = Reply(
            # A server with no reasoning parser leaves the model's thoughts in front of the JSON.
            text=_THINKING.sub("", text) if request.schema else text,
            model_version=self._errors.redacted(completion.model or self._model_id),
            input_tokens=usage.prompt_tokens or 0,
            output_tokens=usage.completion_tokens or 0,
        )
        if (refusal := choice.message.refusal) or choice.finish_reason == "content_filter":
            raise self._errors.error(Failure.BLOCKED, "withheld its reply", refusal, reply=reply)
        if choice.finish_reason == "length":
            raise self._errors.error(Failure.CUT_OFF, "ran out of room for its reply", reply=reply)
        return self._errors.require_text(reply)

    def _status_error(self, error: openai.APIStatusError) -> CallError:
        detail = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        failure = hosted.failure_of_status(error.status_code)
        if "insufficient_quota" in (error.type, error.code):
            return self._errors.error(Failure.QUOTA_SPENT, "has no credit left", detail)
        if error.code in ("content_filter", "content_policy_violation", "invalid_prompt"):
            return self._errors.error(Failure.BLOCKED, "blocked the request", detail)
        if error.status_code in (400, 500) and self.sees_video and _NO_VISION.match(str(detail)):
            remedy = "Choose a model that sees, or set BENCHSIDE_OPENAI_VISION=false."
            return self._errors.error(Failure.MISCONFIGURED, "takes no pictures", detail, remedy=remedy)
        if error.code == "model_not_found":
            failure = Failure.MISCONFIGURED
        delay = hosted.seconds_to_wait(error.response.headers.get("retry-after"))
        what = f"answered with error {error.status_code}"
        return self._errors.error(failure, what, detail, retry_after=delay)


def _frame_parts(video: Video) -> list[chat.ChatCompletionContentPartParam]:
    def picture(jpeg: bytes, detail: Literal["auto", "low", "high"]) -> chat.ChatCompletionContentPartParam:
        url = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
        return {"type": "image_url", "image_url": {"url": url, "detail": detail}}

    if video.original:
        return [picture(jpeg, "auto") for jpeg in originals.frames(video, video.original)]
    parts: list[chat.ChatCompletionContentPartParam] = []
    for frame in cuts.frames(video, video.frames):
        parts.append({"type": "text", "text": frame.label})
        parts.append(picture(frame.jpeg, "high" if video.is_sharp else "low"))
    return parts


def _refuses_temperature(error: openai.APIStatusError) -> bool:
    """Proxies pass on the message, but not always `param`."""
    message = error.message.lower()
    return error.status_code == 400 and "temperature" in message and "support" in message
