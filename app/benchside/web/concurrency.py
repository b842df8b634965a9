"""Makes requests wait in order, without taking a thread, until the database can serve them."""

from asyncio import AbstractEventLoop, Semaphore, get_running_loop
from collections.abc import AsyncIterator
from contextlib import nullcontext
from functools import lru_cache

from fastapi import Depends

from benchside.db import on_postgresql
from benchside.db.connections import POOL_SIZE


@lru_cache(maxsize=2)
def _slots(_loop: AbstractEventLoop, _purpose: str, count: int) -> Semaphore:
    return Semaphore(count)


async def connection_slot() -> AsyncIterator[None]:
    """Otherwise requests waiting for a connection could hold every thread that those with one need."""
    async with _slots(get_running_loop(), "connections", POOL_SIZE) if on_postgresql() else nullcontext():
        yield


async def _save_slot() -> AsyncIterator[None]:
    """Many saves at once only compete for the interpreter and, on SQLite, for its one writer."""
    async with _slots(get_running_loop(), "saves", 2 if on_postgresql() else 1):
        yield


# The `dependencies` of a route that saves a brief edit. They are entered before the route's parameters and
# left after them, so a save takes its save slot, then its connection slot, and holds both until it commits.
SAVE = [Depends(_save_slot, scope="function")]
