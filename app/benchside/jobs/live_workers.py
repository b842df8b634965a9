"""Which workers are alive, as PostgreSQL sees it.

Each keeps one connection, its lifeline, which the server closes if it falls silent. So no two clocks are
compared, and nothing is left to tidy up. A connection's name says whose it is.
"""

import socket
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import text

from benchside.db import engine

_HERE = "FROM pg_stat_activity WHERE datname = current_database()"
_LIFELINES = f"SELECT application_name {_HERE} AND application_name LIKE 'benchside worker %'"
_OWNER = "split_part(application_name, ' ', 3)"
IS_ALIVE = f"SELECT 1 {_HERE} AND starts_with(application_name, 'benchside worker ') AND {_OWNER} = %s"
_CUT_OFF = f"""
    SELECT pg_terminate_backend(pid) {_HERE} AND usename = current_user
    AND application_name LIKE 'benchside for %'
    AND {_OWNER} NOT IN (SELECT {_OWNER} FROM ({_LIFELINES}) AS lifelines)
"""


class LiveWorker(NamedTuple):
    id: str
    queues: Sequence[str]  # none for the worker of a private job
    host: str = socket.gethostname()

    @property
    def lifeline_name(self) -> str:
        return f"benchside worker {self.id} {','.join(self.queues)} {self.host}"[:63]

    @property
    def connection_name(self) -> str:
        return f"benchside for {self.id}"


def list_all() -> list[LiveWorker]:
    with engine().connect() as connection:
        names = [name.split(" ", 4)[2:] for name in connection.scalars(text(_LIFELINES))]
    return [LiveWorker(key, queues.split(",") if queues else [], host) for key, queues, host in names]


def disconnect_dead() -> None:
    """End the connections of workers that have no lifeline, undoing what they had not committed."""
    with engine().connect() as connection:
        connection.execute(text(_CUT_OFF))
