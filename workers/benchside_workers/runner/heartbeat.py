"""A worker's place among others on PostgreSQL.

One that loses its lifeline has lost its jobs too. The others end its connections and it can open no more,
so nothing that it does on waking reaches the database. It ends, and its command starts another.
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

BEATS = 10  # within the time-out


def join(queues: Sequence[str]) -> LiveWorker:
    me, lifeline, timeout = (
        LiveWorker(secrets.token_hex(6), queues),
        _connect(),
        get_settings().worker_timeout,
    )
    for name, value in {"idle_session_timeout": f"{timeout}s", "application_name": me.lifeline_name}.items():
        lifeline.ask(select(func.set_config(name, value, False)))

    @event.listens_for(engine(), "connect")
    def admit(connection: Any, _record: object) -> None:
        # Named before the check, so that a connection is either refused here or found by `cut_off_the_lost`.
        connection.execute("SELECT set_config('application_name', %s, false)", [me.connection_name])
        connection.commit()
        if not connection.execute(IS_ALIVE, [me.id]).fetchone():
            _leave()
        connection.commit()

    @event.listens_for(engine(), "handle_error")
    def leave_if_cut_off(error: ExceptionContext) -> None:
        """The error would fail the job, whereas after a stop it goes on."""
        if not error.is_pre_ping and (error.is_disconnect or error.connection is None):
            _leave()

    def beat() -> None:
        while True:
            time.sleep(timeout / BEATS)
            lifeline.ask(select(literal(1)))

    threading.Thread(target=beat, daemon=True).start()
    return me


def _connect() -> LockConnection:
    told = False
    while True:
        try:
            return lock_connection(engine())
        except OperationalError:
            if not told:
                print("The worker is waiting for the database.", file=sys.stderr)
            told = True
            time.sleep(1)


def _leave() -> NoReturn:
    try:
        print("The worker lost touch with the database, and gave up its jobs.", file=sys.stderr, flush=True)
    finally:
        os._exit(os.EX_TEMPFAIL)
