"""A nested shape gets past both stand-ins, which refuse what the services refuse."""

from typing import Literal

import pytest
from pydantic import BaseModel, Field

from benchside.core.settings import Settings
from benchside.prompts.request import Request
from benchside_workers.providers.gemini.model import GeminiProvider
from benchside_workers.providers.openai_compatible import OpenAIProvider
from tests.standins.gemini import API_KEY, GeminiStandIn
from tests.standins.openai import OpenAIStandIn


class Step(BaseModel):
    kind: Literal["step"]
    title: str = Field(min_length=1, pattern=r"\w")
    default: int = 3
    span: tuple[float, float]
    note: str | None = None


class Plan(BaseModel):
    steps: list[Step] = Field(max_length=5)
    best: Step = Field(description="The one to start with")


@pytest.mark.usefixtures("loopback_only")
@pytest.mark.parametrize(
    ("stand_in", "provider"), [(GeminiStandIn, GeminiProvider), (OpenAIStandIn, OpenAIProvider)]
)
def test_it_sends_lists_of_objects(stand_in, provider):
    with stand_in() as server:
        settings = Settings(gemini_api_key=API_KEY, gemini_base_url=server.url, openai_base_url=server.url)
        provider("m", settings).generate(Request("Plan.", schema=Plan))

    schema = server.requests[0].schema
    step = schema["$defs"]["Step"]["properties"]
    assert schema["properties"]["steps"]["items"] == {"$ref": "#/$defs/Step"}
    assert schema["properties"]["best"]["description"] == "The one to start with"
    assert (list(step), step["kind"]["enum"]) == (list(Step.model_fields), ["step"])
