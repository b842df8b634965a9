"""Requests wait their turn here, in order and without taking a thread.

PostgreSQL's connections are few: waiting for one, requests could hold every thread while those with a
connection wait for a thread. SQLite has one writer, and those that find it busy sleep longer and longer.
"""

from asyncio import AbstractEventLoop, Lock, Semaphore, get_running_loop
from collections.abc import AsyncIterator
from contextlib import nullcontext
from functools import lru_cache

from fastapi import Request

from benchside.connections import POOL_SIZE
from benchside.db import on_postgresql


@lru_cache(maxsize=1)
def _queues(_loop: AbstractEventLoop) -> tuple[Semaphore, Lock]:
    return Semaphore(POOL_SIZE), Lock()


async def seat(request: Request) -> AsyncIterator[None]:
    connections, writer = _queues(get_running_loop())
    is_save = "edit_id" in request.path_params  # these are brief, and their bodies have been read
    async with connections if on_postgresql() else writer if is_save else nullcontext():
        yield
