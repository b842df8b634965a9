"""A worker's registration among the others on PostgreSQL.

A worker that loses its heartbeat connection has lost its jobs too. The others end its connections and it can
open no more, so nothing that it does on waking reaches the database. It exits, and is started again.
"""

import os
import secrets
import sys
import threading
import time
from collections.abc import Sequence
from typing import Any, NoReturn

from sqlalchemy import event, func, literal, select
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import OperationalError

from benchside.core.settings import get_settings
from benchside.db import engine
from benchside.jobs.live_workers import IS_ALIVE, LiveWorker
from benchside.jobs.locks import LockConnection, lock_connection

BEATS_PER_TIMEOUT = 10


def join(queues: Sequence[str]) -> LiveWorker:
    worker, timeout = LiveWorker(secrets.token_hex(6), queues), get_settings().worker_timeout
    heartbeat = _connect()
    parameters = {"idle_session_timeout": f"{timeout}s", "application_name": worker.heartbeat_name}
    for name, value in parameters.items():
        heartbeat.scalar(select(func.set_config(name, value, False)))

    @event.listens_for(engine(), "connect")
    def check_connection(connection: Any, _record: object) -> None:
        # A connection is named first, so that it is either refused here or found by `disconnect_dead`.
        connection.execute("SELECT set_config('application_name', %s, false)", [worker.connection_name])
        connection.commit()
        if not connection.execute(IS_ALIVE, [worker.id]).fetchone():
            _exit()
        connection.commit()

    @event.listens_for(engine(), "handle_error")
    def exit_if_disconnected(error: ExceptionContext) -> None:
        """The error would fail the job, whereas the job is resumed if the worker exits."""
        if not error.is_pre_ping and (error.is_disconnect or error.connection is None):
            _exit()

    def beat() -> None:
        while True:
            time.sleep(timeout / BEATS_PER_TIMEOUT)
            heartbeat.scalar(select(literal(1)))

    threading.Thread(target=beat, daemon=True).start()
    return worker


def _connect() -> LockConnection:
    warned = False
    while True:
        try:
            return lock_connection(engine())
        except OperationalError:
            if not warned:
                print("The worker is waiting for the database.", file=sys.stderr)
            warned = True
            time.sleep(1)


def _exit() -> NoReturn:
    try:
        print("The worker lost touch with the database, and gave up its jobs.", file=sys.stderr, flush=True)
    finally:
        os._exit(os.EX_TEMPFAIL)
