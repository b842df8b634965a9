import json
import re
from collections.abc import Sequence
from datetime import date
from itertools import chain
from pathlib import Path
from typing import Any, NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from benchside.core.errors import InputError

Message = tuple[str, str]  # a role and its text

_PLACEHOLDER = re.compile("\0([0-9]+)\0")
_TRAINING_TAG = re.compile(r"(?<=\{%)(-?\s*)(end)?generation\b")  # only marks the text to train on
_TODAY = date(2026, 1, 1)  # fixed, so that a request gets the same reply on any day


class ChatFormat:
    """A model's own tokenizer and chat template. Only the template can produce special tokens."""

    def __init__(self, folder: Path) -> None:
        try:
            config = json.loads((folder / "tokenizer_config.json").read_bytes())
            self._special_tokens = {
                name: _token_text(config.get(name)) for name in ("bos_token", "eos_token")
            }
            self._template_tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._text_tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._text_tokenizer.encode_special_tokens = True
            file = folder / "chat_template.jinja"
            source = file.read_text("utf-8") if file.is_file() else config["chat_template"]
            environment = ImmutableSandboxedEnvironment(
                trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
            )
            self._template = environment.from_string(
                _TRAINING_TAG.sub(lambda tag: tag[1] + ("endif" if tag[2] else "if true"), source),
                {"raise_exception": _raise, "strftime_now": _TODAY.strftime, "enable_thinking": False},
            )
            self.prompt([("system", "Be brief."), ("user", "Hello.")])
        except Exception as error:  # The tokenizers library raises nothing narrower.
            raise InputError(
                "This is not a chat model: it needs tokenizer.json, and a tokenizer_config.json with a chat "
                f"template that takes a system message ({error}). Choose an “Instruct” model."
            ) from error

    @property
    def end_of_turn(self) -> str:
        return self._special_tokens["eos_token"]

    def prompt(self, messages: Sequence[Message]) -> tuple[list[str], list[str]]:
        """A conversation's tokens in two parts, split where the last message's text begins."""
        stubs = [{"role": role, "content": f"\0{index}\0"} for index, (role, _) in enumerate(messages)]
        rendered = self._template.render(messages=stubs, add_generation_prompt=True, **self._special_tokens)
        pieces: list[list[str]] = [
            self.tokens(messages[int(piece)][1])
            if position % 2
            else self._template_tokenizer.encode(piece, add_special_tokens=False).tokens
            for position, piece in enumerate(_PLACEHOLDER.split(rendered))
        ]
        return list(chain(*pieces[:-2])), list(chain(*pieces[-2:]))

    def tokens(self, text: str) -> list[str]:
        well_formed = text.encode(errors="replace").decode()
        return list(self._text_tokenizer.encode(well_formed, add_special_tokens=False).tokens)

    def last_id(self, text: str) -> int:
        return int(self._text_tokenizer.encode(text, add_special_tokens=False).ids[-1])

    def text(self, ids: Sequence[int]) -> str:
        return str(self._text_tokenizer.decode(list(ids)))


def _token_text(token: Any) -> str:
    return str(token["content"] if isinstance(token, dict) else token or "")


def _raise(message: str) -> NoReturn:
    raise TemplateError(message)
