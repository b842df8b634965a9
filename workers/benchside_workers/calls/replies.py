from textwrap import shorten
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from benchside.core.reasoning import without_reasoning
from benchside_workers.providers.base import CallError, Failure, Reply

ReplyModel = TypeVar("ReplyModel", bound=BaseModel)


def parse_reply(reply: Reply, schema: type[ReplyModel]) -> ReplyModel:
    """The JSON object in a reply, whatever reasoning or code fence surrounds it."""
    text = without_reasoning(reply.text)
    try:
        return schema.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{first['loc'][0]}: {first['msg']}" if first["loc"] else f"it began “{shorten(text, 60)}”"
        message = (
            f"The model's reply was not the JSON asked for ({problem}). Try again, or use another model."
        )
        raise CallError(Failure.MALFORMED, message, reply=reply) from error
