from sqlalchemy import UniqueConstraint

from benchside.tables import DatedRow, Row, belongs_to, json_dict, refers_to


class Run(DatedRow, table=True):
    """One model answering a set of items in one setting."""

    project_id: str = belongs_to("project")
    release_id: str | None = refers_to("release")
    job_id: str | None = refers_to("job")
    model: str
    setting: str
    temperature: float = 0
    repeat: int = 0
    prompt_version: str


class Response(Row, table=True):
    """One question of a run. It is written with the run, and gets its reply or error later."""

    __table_args__ = (UniqueConstraint("run_id", "revision_id", "rotation"),)

    run_id: str = belongs_to("run")
    revision_id: str = belongs_to("revision")
    rotation: int = 0  # how far the options were turned, in circular evaluation
    choices: dict[str, str] = json_dict()
    correct_letter: str
    prompt: str = ""
    context_hash: str = ""
    reply: str | None = None
    error: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
