"""The database: its sessions, its tables and its migrations."""

from benchside.db.session import advisory_lock, engine, fetch, insert, on_postgresql, transaction
