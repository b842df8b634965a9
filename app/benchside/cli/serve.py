import gc
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Annotated

from typer import Option

from benchside.cli.output import warn
from benchside.core.errors import BenchsideError, InputError
from benchside.core.settings import get_settings
from benchside.core.startup import gc_paused
from benchside.db import transaction
from benchside.db.migrations import open_home
from benchside.imports.demo import add_demo
from benchside.jobs.queues import QUEUES, parse_queues
from benchside.jobs.worker_process import WorkerProcess
from benchside.projects import accounts, invitations

Queues = Annotated[
    str | None,
    Option(help=f"On PostgreSQL, the jobs to take: some of {','.join(QUEUES)}, or none. By default, all."),
]


def serve(
    demo: Annotated[bool, Option("--demo", help="Add a demonstration project.")] = False,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="The port; 0 picks a free one.")] = 8000,
    queues: Queues = None,
) -> None:
    """Start the web application and a worker."""
    # Imported here so that the other commands start without the web stack.
    with gc_paused():
        import uvicorn
        from threadpoolctl import threadpool_limits

        from benchside.api.server import create_server

    served, listener = parse_queues(queues), _listen(host, port)
    open_home()
    with transaction() as db:
        if demo:
            add_demo(db)
        invitation = None if accounts.has_owner(db) else invitations.for_owner(db)

    app = create_server([host, *get_settings().allowed_hosts])
    address = _address(listener)
    if invitation:
        print(
            f"Benchside is running. Make the owner's account with this link:\n{address}/welcome/{invitation}"
        )
    else:
        print(f"Benchside is running at {address}")
    print("Press Ctrl+C to stop.", flush=True)
    # Otherwise the collector would go through all that was imported, every few thousand new objects.
    gc.freeze()
    gc.set_threshold(20_000)
    # The audit's matrices are small, so NumPy's threads would only wait for each other and for the worker.
    threadpool_limits(1, user_api="blas")
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)
    with _supervised_worker(served) if served else nullcontext():
        uvicorn.Server(config).run([listener])


def worker(queues: Queues = None) -> None:
    """Run a worker without the web application."""
    if not (served := parse_queues(queues)):
        raise InputError("A worker needs at least one queue.")
    open_home()
    _run_worker_until(served, threading.Event())


def _run_worker_until(queues: list[str], stop: threading.Event) -> None:
    with WorkerProcess(queues) as process:
        while not stop.wait(1):
            process.restart_if_dead()


@contextmanager
def _supervised_worker(queues: list[str]) -> Iterator[None]:
    stop = threading.Event()

    def supervise() -> None:
        try:
            _run_worker_until(queues, stop)
        except BenchsideError as error:
            warn(f"Error: {error} No job will run until Benchside is restarted.")

    thread = threading.Thread(target=supervise)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise BenchsideError(
            f"Cannot listen on {host}:{port}: {cause}. Try another --port or --host."
        ) from error
    # asyncio turns off Nagle's algorithm only on sockets that it made; left on, replies wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "localhost" if host in ("0.0.0.0", "::") else host
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
