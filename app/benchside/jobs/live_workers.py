"""Which workers are alive, as PostgreSQL sees it.

Each worker keeps one heartbeat connection, which the server closes if it falls silent. So no two clocks are
compared, and nothing is left to tidy up. Every connection's name includes its worker's id.
"""

import socket
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import text

from benchside.db import engine

_CONNECTIONS = "FROM pg_stat_activity WHERE datname = current_database()"
_IS_HEARTBEAT = "starts_with(application_name, 'benchside worker ')"
_HEARTBEATS = f"SELECT application_name {_CONNECTIONS} AND {_IS_HEARTBEAT}"
_WORKER_ID = "split_part(application_name, ' ', 3)"
IS_ALIVE = f"SELECT 1 {_CONNECTIONS} AND {_IS_HEARTBEAT} AND {_WORKER_ID} = %s"
_DISCONNECT_DEAD = f"""
    SELECT pg_terminate_backend(pid) {_CONNECTIONS} AND usename = current_user
    AND application_name LIKE 'benchside for %'
    AND {_WORKER_ID} NOT IN (SELECT {_WORKER_ID} FROM ({_HEARTBEATS}) AS heartbeats)
"""


class LiveWorker(NamedTuple):
    id: str
    queues: Sequence[str]  # none for the worker of a private job
    host: str = socket.gethostname()

    @property
    def heartbeat_name(self) -> str:
        return f"benchside worker {self.id} {','.join(self.queues)} {self.host}"[:63]

    @property
    def connection_name(self) -> str:
        return f"benchside for {self.id}"


def list_all() -> list[LiveWorker]:
    with engine().connect() as connection:
        names = [name.split(" ", 4)[2:] for name in connection.scalars(text(_HEARTBEATS))]
    return [LiveWorker(key, queues.split(",") if queues else [], host) for key, queues, host in names]


def disconnect_dead() -> None:
    """End the connections of workers that have no heartbeat, undoing what they had not committed."""
    with engine().connect() as connection:
        connection.execute(text(_DISCONNECT_DEAD))
