"""The database: its sessions, its tables and its migrations."""

from benchside.db.locks import advisory_lock, lock_row
from benchside.db.session import (
    database_name,
    engine,
    fetch,
    insert,
    on_postgresql,
    short_step,
    storage_errors,
    transaction,
)
