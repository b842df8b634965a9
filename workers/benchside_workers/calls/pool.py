import threading
from collections import deque
from collections.abc import Callable, Iterable

_member = threading.local()


def current_stop_event() -> threading.Event | None:
    """The signal to stop of the crew that this thread is on, if any."""
    return getattr(_member, "stopping", None)


class CancellablePool:
    """Threads that work through tasks until one raises. Unlike a pool's, they can be left behind, so that
    a cancelled job need not wait for a slow call, and their number can grow with the owner's limit."""

    def __init__(self, tasks: Iterable[Callable[[], None]]) -> None:
        self.done = 0
        self.error: BaseException | None = None
        self.stopping = threading.Event()
        self._tasks = deque(tasks)
        self._working = 0
        self._changed = threading.Condition()

    def grow_to(self, size: int) -> None:
        with self._changed:
            for _ in range(min(size - self._working, len(self._tasks))):
                self._working += 1
                threading.Thread(target=self._work, daemon=True).start()

    def wait(self, seconds: float) -> bool:
        """Whether every thread has ended."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._working, seconds)

    def stop(self, error: BaseException) -> None:
        with self._changed:
            self.error = self.error or error
            self._tasks.clear()
            self.stopping.set()

    def _work(self) -> None:
        _member.stopping = self.stopping
        while task := self._next():
            try:
                task()
            except BaseException as error:
                self.stop(error)
            else:
                with self._changed:
                    self.done += 1

    def _next(self) -> Callable[[], None] | None:
        with self._changed:
            if self._tasks:
                return self._tasks.popleft()
            self._working -= 1
            self._changed.notify()
            return None
