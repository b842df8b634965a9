"""The real `benchside` command, run in the test's home."""

import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support import preloaded

BENCHSIDE = str(Path(sys.executable).with_name("benchside"))
PATIENCE = 600  # a first run downloads models


def command_line(arguments, cold=False):
    """`cold` is the installed program. Benchmarks get no other, nor does macOS, where forking is unsafe."""
    may_fork = "PYTEST_CURRENT_TEST" in os.environ and sys.platform == "linux"
    program = [preloaded.python(), "-m", "benchside"] if may_fork and not cold else [BENCHSIDE]
    return [*program, *map(str, arguments)]


def benchside(*arguments, expect=0, input=None, cold=False):
    """In a session of its own, or a password would be asked for on the developer's terminal."""
    done = subprocess.run(
        command_line(arguments, cold),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        input=input,
        start_new_session=True,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == expect, done.stderr
    return done


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


class Running:
    """A command that goes on until the test ends it. Only a `cold` one has its worker among `children`."""

    def __init__(self, *arguments, cold=False):
        self.process = subprocess.Popen(command_line(arguments, cold), stdout=subprocess.PIPE, text=True)

    @property
    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def kill(self):
        """`kill -9` of the command and all that it started."""
        if self.process.poll() is None:
            family = self.children
            self.process.kill()
            for child in family:
                with suppress(psutil.NoSuchProcess):
                    child.kill()
        if not self.process.stdout.closed:
            self.process.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


class Server(Running):
    def __init__(self, *arguments, port=0, cold=False):
        super().__init__("serve", "--port", port, *arguments, cold=cold)
        for line in self.process.stdout:
            if found := re.search(r"(http://[\d.]+:(\d+))\S*", line):
                self.link, self.url, self.port = found[0], found[1], found[2]
                return
        raise AssertionError("the server printed no address")
