"""How soon `benchside serve` shows a page, and what the web process holds at rest.

The baseline is a FastAPI application of one route on the same uvicorn. Run: python -m benchmarks.startup
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from statistics import median

import httpx2
import psutil

RUNS = 5
IDLE_SECONDS = 5
PATIENCE = 60
ACCOUNT = {"name": "Owner", "password": "only for this benchmark"}
SERVE = [sys.executable, "-c", "from benchside.cli import main; main()", "serve", "--demo", "--port"]
BARE = [
    sys.executable,
    "-c",
    "import sys, fastapi, uvicorn; app = fastapi.FastAPI(); app.get('/')(lambda: 'ok');"
    "uvicorn.run(app, port=int(sys.argv[1]), log_level='error')",
]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def first_page(client: httpx2.Client) -> None:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        try:
            client.get("/").raise_for_status()
            return
        except httpx2.ConnectError:
            time.sleep(0.02)
    raise TimeoutError("The server did not start.")


def make_home(client: httpx2.Client, port: int) -> None:
    """Leave a home with the demo prepared, and the client signed in to it."""
    with subprocess.Popen([*SERVE, str(port)], stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(line for line in server.stdout if "/welcome/" in line).strip()
            client.post(link, data=ACCOUNT, headers={"Sec-Fetch-Site": "same-origin"})
            time.sleep(20)
        finally:
            server.terminate()


def measure(command: list[str], client: httpx2.Client, port: int) -> tuple[float, float]:
    """Seconds to the first page, and megabytes at rest."""
    began = time.perf_counter()
    with subprocess.Popen([*command, str(port)], stdout=subprocess.DEVNULL) as server:
        try:
            first_page(client)
            seconds = time.perf_counter() - began
            time.sleep(IDLE_SECONDS)
            return seconds, psutil.Process(server.pid).memory_info().rss / 1e6
        finally:
            server.terminate()


def main() -> None:
    port = free_port()
    with tempfile.TemporaryDirectory() as home, httpx2.Client(base_url=f"http://127.0.0.1:{port}") as client:
        os.environ["BENCHSIDE_HOME"] = home
        make_home(client, port)
        for name, command in [("bare FastAPI", BARE), ("benchside serve", SERVE)]:
            seconds, megabytes = zip(*(measure(command, client, port) for _ in range(RUNS)), strict=True)
            print(f"{name:16} first page {median(seconds):.2f} s, at rest {median(megabytes):.0f} MB")


if __name__ == "__main__":
    main()
