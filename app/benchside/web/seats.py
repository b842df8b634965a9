"""On PostgreSQL, whose connections are few, a request waits for its own without taking a thread.

Otherwise the waiting requests could hold every thread, while those with a connection wait for one.
"""

from asyncio import Semaphore
from collections.abc import AsyncIterator
from contextlib import nullcontext
from functools import lru_cache

from fastapi import FastAPI, Request

from benchside.connections import POOL_SIZE
from benchside.db import on_postgresql


@lru_cache(maxsize=1)
def _seats(_app: FastAPI) -> Semaphore:
    return Semaphore(POOL_SIZE)


async def seat(request: Request) -> AsyncIterator[None]:
    async with _seats(request.app) if on_postgresql() else nullcontext():
        yield
