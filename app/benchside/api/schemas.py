"""The bases of every schema. A docstring under a field is its description in the OpenAPI document."""

from pydantic import BaseModel, ConfigDict


class Body(BaseModel):
    """What a script sends. A misspelt field is refused, so that it cannot be ignored in silence."""

    model_config = ConfigDict(use_attribute_docstrings=True, extra="forbid", allow_inf_nan=False)


class Reply(BaseModel):
    """What a script is sent. `model_validate(row)` reads the fields from a row."""

    model_config = ConfigDict(
        use_attribute_docstrings=True, from_attributes=True, json_schema_serialization_defaults_required=True
    )
