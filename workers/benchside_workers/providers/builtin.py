import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

import ctranslate2
import numpy as np
from scipy.special import softmax

from benchside.core.errors import BenchsideError
from benchside.core.model_names import BUILTIN_PROMPT_TOKENS
from benchside.prompts.request import Request
from benchside_workers.checkpoints.cache import converted_model
from benchside_workers.checkpoints.chat import ChatFormat, Message
from benchside_workers.checkpoints.llama import check_llama, convert_llama
from benchside_workers.engine.progress import Progress
from benchside_workers.providers.base import Admit, CallError, Failure, Provider, Reply, admit_immediately
from benchside_workers.providers.json_fields import fill_fields

# These limits, like the prompt's, keep memory use down.
_MAX_REPLY_TOKENS = 512
_MAX_CACHED_TOKENS = 2048
# No token is this long, so a longer prompt can be refused without tokenizing it.
_MAX_TOKEN_CHARACTERS = 100
_BEFORE_LETTER = "The correct option is"

_loaded: dict[Path, "BuiltinProvider"] = {}
_load_lock = Lock()


def load_builtin(hub_id: str, progress: Progress) -> Provider:
    """The model, downloaded on first use. The last one loaded stays in memory."""
    folder = converted_model(hub_id, convert_llama, progress, check=check_llama)
    with _load_lock:
        if folder not in _loaded:
            progress(f"Loading {hub_id}", None)
            _loaded.clear()
            _loaded[folder] = BuiltinProvider(hub_id, folder)
        return _loaded[folder]


@dataclass
class _TokenizedRequest:
    """`static` is the opening that requests of one kind share, which the model reads only once."""

    static: list[str]
    variable: list[str]
    temperature: float
    output_tokens: int = 0


class BuiltinProvider:
    """A small chat model on this machine's processor."""

    def __init__(self, hub_id: str, folder: Path) -> None:
        self._hub_id = hub_id
        self._chat = ChatFormat(folder)
        try:
            self._generator = ctranslate2.Generator(str(folder), compute_type="int8")
            config = json.loads((folder / "config.json").read_bytes())
        except (RuntimeError, ValueError, OSError) as error:
            raise BenchsideError(
                f"{hub_id} could not be loaded as a language model ({error}). "
                f"Choose another, or replace the damaged copy by deleting {folder}."
            ) from error
        context = config.get("max_position_embeddings", BUILTIN_PROMPT_TOKENS + _MAX_REPLY_TOKENS)
        self._max_prompt_tokens = min(BUILTIN_PROMPT_TOKENS, context - _MAX_REPLY_TOKENS)
        self._cached: set[tuple[str, ...]] = set()
        self._lock = Lock()

    def generate(self, request: Request, admit: Admit = admit_immediately) -> Reply:
        return admit(partial(self._answer, request))

    def _answer(self, request: Request) -> Reply:
        call = self._tokenize(request)
        with self._lock:
            if request.letters:
                text = self._choose(call, _BEFORE_LETTER, request.letters)
            elif request.yes_or_no:
                text = self._choose(call, "", ("Yes", "No"))
            elif request.schema:
                names = list(request.schema.model_fields)
                text = fill_fields(names, partial(self._complete, call), request.opening)
            else:
                text = self._complete(call, "", lambda _: False).strip()
        reply = Reply(text, self._hub_id, len(call.static) + len(call.variable), call.output_tokens)
        if not text:
            raise CallError(Failure.EMPTY, f"{self._hub_id} replied with nothing. Try again.", reply=reply)
        if not request.schema and call.output_tokens >= _MAX_REPLY_TOKENS:
            message = f"{self._hub_id} had not finished after {_MAX_REPLY_TOKENS} tokens. Ask for less."
            raise CallError(Failure.CUT_OFF, message, reply=reply)
        return reply

    def _tokenize(self, request: Request) -> _TokenizedRequest:
        shared: list[Message] = [("system", request.system)] if request.system else []
        for example in request.examples:
            shared += [("user", example.text), ("assistant", example.reply)]
        messages = [*shared, ("user", request.text)]
        if sum(len(text) for _, text in messages) <= self._max_prompt_tokens * _MAX_TOKEN_CHARACTERS:
            static, variable = self._chat.prompt(messages)
            if len(static) + len(variable) <= self._max_prompt_tokens:
                return _TokenizedRequest(static, variable, request.temperature)
        raise CallError(
            Failure.REFUSED,
            f"The prompt is longer than the {self._max_prompt_tokens:,} tokens that {self._hub_id} takes. "
            "Shorten the text, or use a hosted model.",
        )

    def _choose(self, call: _TokenizedRequest, prefix: str, words: Sequence[str]) -> str:
        result = self._run(call, prefix, max_length=1, min_length=1, return_logits_vocab=True)
        ids = [self._chat.last_id(f"{prefix} {word}".strip()) for word in words]
        scores = np.array(result.logits[0][0], float).ravel()[ids]
        if call.temperature > 0:
            return str(np.random.default_rng().choice(list(words), p=softmax(scores / call.temperature)))
        return words[int(scores.argmax())]

    def _complete(self, call: _TokenizedRequest, prefix: str, finished: Callable[[str], bool]) -> str:
        ids: list[int] = []

        def on_token(step: Any) -> bool:
            ids.append(step.token_id)
            return finished(self._chat.text(ids))

        sampling = {"sampling_topk": 40, "sampling_topp": 0.9, "sampling_temperature": call.temperature}
        options = sampling if call.temperature else {}
        self._run(call, prefix, max_length=_MAX_REPLY_TOKENS, callback=on_token, **options)
        return self._chat.text(ids)

    def _run(self, call: _TokenizedRequest, prefix: str, **options: object) -> Any:
        [result] = self._generator.generate_batch(
            [call.variable + self._chat.tokens(prefix)],
            static_prompt=call.static,
            cache_static_prompt=self._admit_to_cache(tuple(call.static)),
            include_prompt_in_result=False,
            end_token=self._chat.end_of_turn,
            **options,
        )
        call.output_tokens += len(result.sequences_ids[0])
        return result

    def _admit_to_cache(self, static: tuple[str, ...]) -> bool:
        """CTranslate2 never evicts a static prompt, so a full cache is emptied by loading the model again."""
        if len(static) > _MAX_CACHED_TOKENS:
            return False
        if sum(map(len, self._cached | {static})) > _MAX_CACHED_TOKENS:
            self._generator.unload_model()
            self._generator.load_model()
            self._cached.clear()
        self._cached.add(static)
        return True
