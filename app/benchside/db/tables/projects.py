from enum import StrEnum
from typing import Any

from sqlalchemy import UniqueConstraint
from sqlmodel import AutoString, Field

from benchside.db.tables.base import DatedRow, Row, belongs_to, json_dict, json_list

HUES = 7


class Role(StrEnum):
    OWNER = "owner"
    REVIEWER = "reviewer"
    ANNOTATOR = "annotator"

    def includes(self, other: "Role") -> bool:
        """Each role may do all that the ones after it may."""
        roles = list(Role)
        return roles.index(self) <= roles.index(other)


class DistractorMode(StrEnum):
    """Where the wrong options of stage1 items come from."""

    CONTRAST = "contrast"  # the answers of two other clips
    WRITTEN = "written"  # a model invents them


class Project(DatedRow, table=True):
    name: str = Field(unique=True)
    field: str = "a laboratory experiment"  # what the recordings show, as prompts put it
    vocabulary: str = ""  # terms that the speech model should expect
    models: dict[str, str] = json_dict()  # by step; a step without one uses the built-in model
    protocol: dict[str, Any] = json_dict()  # the method's numbers, where they depart from its defaults
    prompts: dict[str, str] = json_dict()  # templates that replace the bundled ones
    allows_hosted_models: bool = True
    distractors: DistractorMode = Field(default=DistractorMode.CONTRAST, sa_type=AutoString)
    reviewers_needed: int = 1  # the votes that decide an item


class Membership(Row, table=True):
    __table_args__ = (UniqueConstraint("project_id", "account_id"),)

    project_id: str = belongs_to("project")
    account_id: str = belongs_to("account")
    role: Role = Field(sa_type=AutoString)


class Label(Row, table=True):
    __table_args__ = (UniqueConstraint("project_id", "name"),)

    project_id: str = belongs_to("project")
    position: int  # counts from 1. Labels that are not archived get their keys in this order
    name: str
    hue: int  # from 1 to `HUES`
    former_names: list[str] = json_list()  # edits that were kept in a browser may still use one
    definition: str
    description: str = ""  # when it applies, at more length than its definition
    examples: list[str] = json_list()
    near_misses: list[str] = json_list()  # remarks that look as if they had this label, each with why not
    stages: list[str] = json_list()
    archived: bool = False
