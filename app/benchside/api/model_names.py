from typing import Annotated

from pydantic import Field

OfferedModel = Annotated[
    str, Field(description="`builtin[:HUB_ID]`, `gemini:ID`, `openai:ID`, `profile:NAME` or `custom:NAME`.")
]
