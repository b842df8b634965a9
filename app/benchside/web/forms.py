"""Types of the form fields that many routes take."""

from typing import Annotated

from fastapi import Form

FormText = Annotated[str, Form()]
FormFlag = Annotated[bool, Form()]
FormList = Annotated[list[str], Form(default_factory=list)]
