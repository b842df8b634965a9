"""Speech models run in a process of their own.

A call into one can last a minute and cannot be interrupted, but a process can be ended at once. That also
gives the models' memory back when the job is over.
"""

import os
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Self, TypeVar, cast

from benchside.core.errors import BenchsideError
from benchside.core.settings import get_settings
from benchside.core.startup import end_with_parent
from benchside_workers.engine.progress import Progress

T = TypeVar("T")
Task = Callable[[Progress], T]

POLL_SECONDS = 0.3


class ModelProcess:
    """Starts with its first task, and ends with the `with` block or with this process."""

    def __init__(self) -> None:
        self._pipe, self._child_pipe = Pipe()
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, task: Task[T], progress: Progress) -> T:
        """The result of `task`, which must pickle. `progress` is called however long the task is silent."""
        self._process = self._process or self._start()
        latest = None
        try:
            self._pipe.send(task)
            while True:
                if self._pipe.poll(POLL_SECONDS):
                    kind, content = self._pipe.recv()
                    if kind == "result":
                        return cast(T, content)
                    if kind == "error":
                        raise content
                    latest = content
                if latest:
                    progress(*latest)
        except (EOFError, ConnectionError) as error:
            raise BenchsideError(
                "The speech model stopped, perhaps for want of memory. Try again to go on from where it was."
            ) from error

    def _start(self) -> subprocess.Popen[bytes]:
        with self._child_pipe as pipe:
            command = [sys.executable, "-P", "-m", __name__, str(pipe.fileno())]
            # WhisperX downloads its aligners itself, and takes a token only from the environment.
            token = get_settings().hub_token
            environment = os.environ | ({"HF_TOKEN": token} if token else {})
            return subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[pipe.fileno()], env=environment)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
        self._pipe.close()
        self._child_pipe.close()


def _serve(descriptor: int) -> None:
    end_with_parent()
    with Connection(descriptor) as pipe, suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_run_task(pipe.recv(), lambda *report: pipe.send(("progress", report))))


def _run_task(task: Task[object], progress: Progress) -> tuple[str, object]:
    try:
        return "result", task(progress)
    except BenchsideError as error:
        return "error", error
    except Exception:
        return "error", RuntimeError(traceback.format_exc())  # A library's error may not pickle.


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
