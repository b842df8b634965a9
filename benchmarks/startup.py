"""How soon `benchside serve` shows a page, and what the web process holds at rest.

The baseline is a FastAPI application of one route on the same uvicorn. Run: python -m benchmarks.startup

With --fresh and some commits, it times `scripts/start` on a fresh clone of each, with empty caches, until
the demo's page.
"""

import argparse
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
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


def open_demo(link: str) -> None:
    """Make the owner's account and go to the demo, as a newcomer does."""
    with httpx2.Client(follow_redirects=True, timeout=PATIENCE) as client:
        page = client.post(link, data=ACCOUNT, headers={"Sec-Fetch-Site": "same-origin"}).raise_for_status()
        if not page.url.path.startswith("/projects/"):
            page = client.get(page.url.join(re.search(r'href="(/projects/[^"/]+)"', page.text)[1]))
        if "Demo" not in page.raise_for_status().text:
            raise RuntimeError(f"{page.url} is not the demo's page.")


def cpu_seconds(process: psutil.Process) -> float:
    return sum(sum(each.cpu_times()[:4]) for each in [process, *process.children(recursive=True)])


def measure_fresh_clone(commit: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        clone = Path(folder, "clone")
        subprocess.run(
            ["git", "clone", "--quiet", "--no-checkout", Path(__file__).parents[1], clone], check=True
        )
        subprocess.run(["git", "-C", clone, "checkout", "--quiet", commit], check=True)
        empty = ("BENCHSIDE_HOME", "BENCHSIDE_CACHE", "HF_HOME", "PIP_CACHE_DIR", "UV_CACHE_DIR")
        environment = os.environ | {name: str(Path(folder, name)) for name in empty}
        began = time.perf_counter()
        with subprocess.Popen(
            ["scripts/start", "--port", "0"], cwd=clone, env=environment, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                open_demo(next(line for line in server.stdout if "/welcome/" in line).strip())
                seconds, cpu = time.perf_counter() - began, cpu_seconds(psutil.Process(server.pid))
            finally:
                server.terminate()
        print(f"{commit:16} the demo's page after {seconds:.1f} s, with {cpu:.1f} s of CPU time", flush=True)


def measure_serving() -> None:
    port = free_port()
    with tempfile.TemporaryDirectory() as home, httpx2.Client(base_url=f"http://127.0.0.1:{port}") as client:
        os.environ["BENCHSIDE_HOME"] = home
        make_home(client, port)
        for name, command in [("bare FastAPI", BARE), ("benchside serve", SERVE)]:
            seconds, megabytes = zip(*(measure(command, client, port) for _ in range(RUNS)), strict=True)
            print(f"{name:16} first page {median(seconds):.2f} s, at rest {median(megabytes):.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fresh", nargs="+", metavar="COMMIT", default=[])
    commits = parser.parse_args().fresh
    for commit in commits:
        measure_fresh_clone(commit)
    if not commits:
        measure_serving()


if __name__ == "__main__":
    main()
