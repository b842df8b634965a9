"""The database: its sessions, its tables and its migrations."""

from benchside.db.session import (
    advisory_lock,
    database_name,
    engine,
    fetch,
    insert,
    on_postgresql,
    short_step,
    storage_errors,
    transaction,
)
