"""OpenAI, and servers that speak its chat protocol: vLLM, Ollama, llama.cpp and others."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

import httpx2
import openai
from pydantic import BaseModel, ValidationError

from benchside.core.errors import BenchsideError
from benchside.core.profiles import host_of, variable_of
from benchside.core.settings import Settings
from benchside.core.wording import counted
from benchside.prompts.request import Applied, Request
from benchside_workers.providers import chat_errors, chat_messages, hosted
from benchside_workers.providers.base import Admit, CallError, Failure, Reply, admit_immediately
from benchside_workers.providers.chat_messages import Message
from benchside_workers.providers.chat_truncation import PromptSize, TruncationCheck
from benchside_workers.providers.schemas import portable_schema

_THINKING = re.compile(r"\A.*</think>\s*", re.DOTALL)
_CUT_OFF_REASONS = ("length", "model_length", "max_tokens", "repetition")
_BLOCKING_REASONS = ("content_filter", "safety", "recitation", "sensitive", "refusal")
_ABORTED_REASONS = ("abort", "error", "insufficient_system_resource", "network_error")
# Reasoning models refuse these, at no charge. They are then asked without them.
_OPTIONAL_PARAMETERS = ("temperature", "max_tokens")


class _ContentPart(BaseModel):
    type: str = "text"
    text: str | None = None
    refusal: str | None = None


class _ChatMessage(BaseModel):
    content: str | list[_ContentPart] | None = None
    refusal: str | None = None

    @property
    def parts(self) -> list[_ContentPart]:
        return self.content if isinstance(self.content, list) else [_ContentPart(text=self.content)]

    @property
    def text(self) -> str:
        """Parts of other types hold the model's thoughts."""
        return "".join(part.text or "" for part in self.parts if part.type in ("text", "output_text"))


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
    system_fingerprint: str | None = None
    usage: _CompletionUsage | None = None


class _ParameterError(Exception):
    """The server refused one of the optional parameters, so the request is sent again."""


class _ProfileClient(openai.OpenAI):
    """The SDK adds headers from `OPENAI_` variables. They are meant for another server, and may hold keys."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        json = "application/json"
        return {"Accept": json, "Content-Type": json, "User-Agent": self.user_agent}


class OpenAIProvider:
    def __init__(self, model_id: str, settings: Settings, profile_name: str = "") -> None:
        """A profile's address and key replace both of the usual ones, even where it has no key."""
        if profile_name:
            profile = settings.profiles[profile_name]
            url_name, key_name = variable_of(profile_name, "base_url"), variable_of(profile_name, "api_key")
            url, secret, self._video_part = profile.base_url, profile.api_key, profile.video
        else:
            url_name, key_name = "OPENAI_BASE_URL", "OPENAI_API_KEY"
            url, secret, self._video_part = settings.openai_base_url, settings.openai_api_key, None
        base_url = hosted.checked_url(url, url_name)
        key = hosted.checked_key(secret, key_name) if secret else None
        if not key and not base_url:
            raise BenchsideError(
                "OpenAI needs a key. In the environment or in .env, set OPENAI_API_KEY, or set "
                "OPENAI_BASE_URL to a server of your own."
            )
        self.sees_video = bool(profile_name) or settings.openai_vision
        self._model_id, self._profile_name = model_id, profile_name
        self._refused: frozenset[str] = frozenset()
        self._truncation = TruncationCheck()
        server = f"The server at {host_of(base_url)}" if base_url else "OpenAI"
        advice = f"Check the model's name, {key_name} and {url_name} (which usually ends in /v1)."
        secrets = [key, urlsplit(base_url or "").password]
        self._errors = hosted.ServerErrors(f"{server} ({model_id})", advice, lambda: secrets)
        self._client = (_ProfileClient if profile_name else openai.OpenAI)(
            # The SDK insists on a key, which a local server ignores.
            api_key=key or "unused",
            base_url=base_url or "https://api.openai.com/v1",
            timeout=hosted.TIMEOUT_SECONDS,
            max_retries=0,
            http_client=hosted.http_client(),
        )

    def generate(self, request: Request, admit: Admit = admit_immediately) -> Reply:
        if not (request.video and self.sees_video):
            media = []
        elif self._video_part and self._sends_video(request):
            media = chat_messages.video_parts(request.video, self._video_part)
        else:
            media = chat_messages.frame_parts(request.video)
        send = partial(self._send, request, chat_messages.messages(request, media))
        for _ in _OPTIONAL_PARAMETERS:
            with suppress(_ParameterError):
                return admit(send)
        return admit(send)

    def _sends_video(self, request: Request) -> bool:
        return bool(self._video_part and request.video and not request.video.as_frames)

    def _send(self, request: Request, messages: list[Message]) -> Reply:
        body = self._body(request, messages)
        completion = self._post(request, body, messages)
        usage = completion.usage or _CompletionUsage()
        choice = completion.choices[0] if completion.choices else _CompletionChoice(message=_ChatMessage())
        text = self._errors.redacted(choice.message.text)
        reply = Reply(
            # A server with no reasoning parser leaves the model's thoughts in front of the JSON.
            text=_THINKING.sub("", text) if request.schema else text,
            model_version=self._errors.redacted(completion.model or self._model_id),
            input_tokens=usage.prompt_tokens or 0,
            output_tokens=usage.completion_tokens or 0,
            applied=Applied(
                request.temperature if "temperature" in body else None,
                request.thinking,
                request.max_output_tokens,
                frames=0 if self._sends_video(request) else None,
            ),
        )
        self._require_finished(request, choice, reply)
        is_ollama = completion.system_fingerprint == "fp_ollama"
        return self._errors.require_text(self._require_read_whole(request, messages, reply, is_ollama))

    def _body(self, request: Request, messages: list[Message]) -> dict[str, object]:
        refused = self._refused
        body: dict[str, object] = {"model": self._model_id, "messages": messages}
        if "temperature" not in refused:
            body["temperature"] = request.temperature
        if request.max_output_tokens:
            # The older name comes first, because Ollama ignores the newer one without a word.
            name = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
            body[name] = request.max_output_tokens
        if request.thinking:
            body["reasoning_effort"] = request.thinking
        if request.schema:
            schema = portable_schema(request.schema, strict=True)
            json_schema = {"name": "reply", "schema": schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": json_schema}
        return body

    def _post(self, request: Request, body: dict[str, object], messages: list[Message]) -> _Completion:
        try:
            # `chat.completions.create` would send the same, but is slow to check every part's type.
            response = self._client.post("/chat/completions", body=body, cast_to=httpx2.Response)
            return _Completion.model_validate_json(response.content)
        except openai.APIStatusError as error:
            for name in _OPTIONAL_PARAMETERS:
                if name in body and chat_errors.refuses(error, name):
                    self._refused |= {name}
                    raise _ParameterError from None
            pictures = PromptSize.of(messages).pictures
            sent = chat_errors.Sent(pictures, self._sends_video(request), bool(request.thinking))
            raise chat_errors.call_error(self._errors, error, sent, self._profile_name) from None
        except openai.APIError as error:
            raise self._errors.connection_error(error.__cause__) from None
        except ValidationError:
            raise self._errors.error(Failure.MALFORMED, "sent something that is not a reply") from None

    def _require_finished(self, request: Request, choice: _CompletionChoice, reply: Reply) -> None:
        reason, message = (choice.finish_reason or "").lower(), choice.message
        refusal = message.refusal or next((part.refusal for part in message.parts if part.refusal), None)
        if refusal or reason in _BLOCKING_REASONS:
            raise self._errors.error(Failure.BLOCKED, "withheld its reply", refusal, reply=reply)
        if reason in _ABORTED_REASONS:
            raise self._errors.error(Failure.UNAVAILABLE, "broke off its reply", reason, reply=reply)
        if reason in _CUT_OFF_REASONS:
            what, remedy = "ran out of room for its reply", None
            if self._profile_name and (cap := request.max_output_tokens) and reply.output_tokens >= cap:
                what = f"reached the cap of {counted(cap, 'token')}, which includes its thinking"
                remedy = f"Raise {variable_of(self._profile_name, 'max_output_tokens')}."
            raise self._errors.error(Failure.CUT_OFF, what, remedy=remedy, reply=reply)

    def _require_read_whole(
        self, request: Request, messages: list[Message], reply: Reply, is_ollama: bool
    ) -> Reply:
        """The tokens of the check are added to the reply's, since they are paid for too."""
        tokens = reply.input_tokens

        def count(padded: list[Message]) -> int:
            nonlocal reply
            short = replace(request, schema=None, max_output_tokens=1)
            try:
                usage = self._post(short, self._body(short, padded), padded).usage or _CompletionUsage()
            except _ParameterError:
                return count(padded)
            except CallError as error:
                if error.failure is Failure.REFUSED:  # A server that refuses what is too long cuts nothing.
                    return 0
                error.reply = reply
                raise
            reply = replace(reply, input_tokens=tokens + (usage.prompt_tokens or 0))
            return usage.prompt_tokens or 0

        if self._truncation.was_cut(messages, tokens, count, is_ollama=is_ollama):
            what = f"read only the last {tokens:,} tokens of the prompt, so its reply is not used"
            remedy = (
                "Raise its context (OLLAMA_CONTEXT_LENGTH, for Ollama), or send fewer frames or less text."
            )
            raise self._errors.error(Failure.REFUSED, what, remedy=remedy, reply=reply)
        return reply
