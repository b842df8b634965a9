"""The real `benchside` command, run in the test's home."""

import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

BENCHSIDE = str(Path(sys.executable).with_name("benchside"))
PATIENCE = 600  # a first run downloads models


def benchside(*arguments, expect=0, input=None):
    """In a session of its own, or a password would be asked for on the developer's terminal."""
    done = subprocess.run(
        [BENCHSIDE, *map(str, arguments)],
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
    """A command that goes on until the test ends it."""

    def __init__(self, *arguments):
        self.process = subprocess.Popen([BENCHSIDE, *map(str, arguments)], stdout=subprocess.PIPE, text=True)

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
            self.process.wait()
        self.process.stdout.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


class Server(Running):
    def __init__(self, *arguments, port=0):
        super().__init__("serve", "--port", port, *arguments)
        for line in self.process.stdout:
            if found := re.search(r"(http://[\d.]+:(\d+))\S*", line):
                self.link, self.url, self.port = found[0], found[1], found[2]
                return
        raise AssertionError("the server printed no address")
