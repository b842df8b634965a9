"""Requests wait their turn here, in order and without taking a thread.

PostgreSQL's connections are few: waiting for one, requests could hold every thread while those with a
connection wait for a thread. Saves queue as well. Many at once only fight over the interpreter and, on
SQLite, those that find its one writer busy sleep longer and longer.
"""

from asyncio import AbstractEventLoop, Semaphore, get_running_loop
from collections.abc import AsyncIterator
from contextlib import nullcontext
from functools import lru_cache

from fastapi import Request

from benchside.db import on_postgresql
from benchside.db.connections import POOL_SIZE


@lru_cache(maxsize=1)
def _queues(_loop: AbstractEventLoop) -> tuple[Semaphore, Semaphore]:
    return Semaphore(POOL_SIZE), Semaphore(2 if on_postgresql() else 1)


async def limit_concurrency(request: Request) -> AsyncIterator[None]:
    connections, saves = _queues(get_running_loop())
    is_save = "edit_id" in request.path_params  # these are brief, and their bodies have been read
    async with saves if is_save else nullcontext(), connections if on_postgresql() else nullcontext():
        yield
