from sqlmodel import AutoString, Field

from benchside.questions.models import ItemState
from benchside.tables import DatedRow, belongs_to, refers_to


class Review(DatedRow, table=True):
    revision_id: str = belongs_to("revision")
    account_id: str | None = refers_to("account")
    decision: ItemState = Field(sa_type=AutoString)
    reason: str = ""
