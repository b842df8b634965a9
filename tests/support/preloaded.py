"""A Python that has done Benchside's imports, which take far longer than most commands.

`python()` is a program that takes `-m MODULE ARGUMENT…`. The module runs in a process of its own, forked from
one that has only imported, with the program's streams, folder and environment. It dies if the program does.
"""

import atexit
import gc
import marshal
import os
import runpy
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from select import select

# Not huggingface_hub, which reads the environment as it is imported.
MODULES = (
    "benchside.api.app",
    "benchside.api.server",
    "benchside_workers.runner.loop",
    "benchside_workers.providers.gemini.model",
    "benchside_workers.providers.openai_compatible",
    "openai.resources.chat",
    "uvicorn",
)
STREAMS = (0, 1, 2)
CLIENT = Path(__file__).with_name("preloaded_client.py")


@cache
def python():
    folder = Path(tempfile.mkdtemp(prefix="benchside-python-"))
    atexit.register(shutil.rmtree, folder)
    program, address = folder / "python", str(folder / "socket")
    asking = shlex.join([sys.executable, "-I", "-S", str(CLIENT), address])
    program.write_text(f'#!/bin/sh\nexec {asking} "$@"\n')
    program.chmod(0o700)
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        parent = subprocess.Popen(
            [sys.executable, "-P", __file__, str(listener.fileno()), program],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
        )
    atexit.register(parent.communicate)
    return program


def serve(descriptor, program):
    statuses = []
    atexit.register(_skip_teardown, statuses)  # It is the first to be registered, so it runs last.
    _preload()
    with socket.socket(fileno=int(descriptor)) as listener:
        connection = _next_in_a_fork(listener)
    with connection, connection.makefile("rb") as received:
        streams = socket.recv_fds(connection, 1, len(STREAMS))[1]
        request = marshal.load(received)
        if child := os.fork():
            _watch(child, connection)
    try:
        _run(program, streams, **request)
    except SystemExit as end:
        statuses.append(end.code or 0)
        raise
    statuses.append(0)


def _skip_teardown(statuses):
    """Freeing every module would copy the parent's memory, which takes longer than most commands."""
    from sqlalchemy import Engine

    if statuses and isinstance(statuses[0], int):
        for engine in [each for each in gc.get_objects() if type(each) is Engine]:
            engine.dispose()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(statuses[0])


def _preload():
    from sqlalchemy.orm import configure_mappers

    from benchside.cli import application
    from benchside.core.startup import gc_paused
    from benchside.db.migrations import known_revisions

    with gc_paused():
        application()
        for name in MODULES:
            import_module(name)
        configure_mappers()
        known_revisions()


def _next_in_a_fork(listener):
    """Only forks return. The parent goes on until its input closes, as it does however the tests end."""
    signal.signal(signal.SIGCHLD, _reap)
    while sys.stdin not in select([sys.stdin, listener], [], [])[0]:
        connection = listener.accept()[0]
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            os.setsid()
            return connection
        connection.close()
    os._exit(0)


def _reap(*_):
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _watch(child, connection):
    def end_with_the_asker():
        connection.recv(1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=end_with_the_asker, daemon=True).start()
    with suppress(ConnectionError):
        connection.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    os._exit(0)


def _run(program, streams, arguments, folder, environment):
    for given, standard in zip(streams, STREAMS, strict=True):
        os.dup2(given, standard)
        os.close(given)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = arguments
    if arguments[0] == "benchside":
        sys.executable = program  # so that its worker is forked too
        import_module("benchside.cli").main()
    else:
        runpy.run_module(arguments[0], run_name="__main__")


if __name__ == "__main__":
    serve(*sys.argv[1:])
