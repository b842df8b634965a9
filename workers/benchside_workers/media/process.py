import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from benchside.core.errors import BenchsideError

POLL_SECONDS = 0.25
STALL_SECONDS = 120.0


def run(command: Sequence[str], watch: Callable[[bytes], object]) -> subprocess.CompletedProcess[bytes]:
    """Run a program, and stop it if it stalls.

    `watch` is polled with the output so far. It returns any value that changes as the work advances, or
    raises to end the program.
    """
    with _guarded_child(command) as child:
        state, changed_at = watch(b""), time.monotonic()
        while time.monotonic() - changed_at < STALL_SECONDS:
            try:
                stdout, stderr = child.communicate(timeout=POLL_SECONDS)
            except subprocess.TimeoutExpired as running:
                if (latest := watch(running.stdout or b"")) != state:
                    state, changed_at = latest, time.monotonic()
            else:
                return subprocess.CompletedProcess(command, child.returncode, stdout, stderr)
    raise BenchsideError(
        f"{command[0]} made no progress for {STALL_SECONDS:g} seconds and was stopped. "
        "Check that the disk holding the recording responds, then try again."
    )


@contextmanager
def _guarded_child(command: Sequence[str]) -> Iterator[subprocess.Popen[bytes]]:
    # The guard kills its process group when its input closes, which happens even if we die by kill -9.
    guard_command = ["/bin/sh", "-c", "read -r line; kill -s KILL 0"]
    with (
        subprocess.Popen(guard_command, stdin=subprocess.PIPE, process_group=0) as guard,
        _start(command, guard.pid) as child,
    ):
        try:
            yield child
        finally:
            child.kill()


def _start(command: Sequence[str], group: int) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            process_group=group,
        )
    except FileNotFoundError as error:
        raise BenchsideError(
            f"{command[0]} is not installed. Install ffmpeg (“sudo apt install ffmpeg” or "
            "“brew install ffmpeg”), then try again."
        ) from error
