import threading
from collections import deque
from collections.abc import Callable, Iterable

_thread_state = threading.local()


def current_stop_event() -> threading.Event | None:
    """The stop event of the pool that this thread belongs to, if any."""
    return getattr(_thread_state, "stop_event", None)


class CancellablePool:
    """Threads that run tasks until one raises. Unlike a `ThreadPoolExecutor`, it can be abandoned, so a
    cancelled job need not wait for a slow call, and it can grow when the owner raises the limit."""

    def __init__(self, tasks: Iterable[Callable[[], None]]) -> None:
        self.done = 0
        self.error: BaseException | None = None
        self.stop_event = threading.Event()
        self._tasks = deque(tasks)
        self._thread_count = 0
        self._changed = threading.Condition()

    def grow_to(self, size: int) -> None:
        with self._changed:
            for _ in range(min(size - self._thread_count, len(self._tasks))):
                self._thread_count += 1
                threading.Thread(target=self._work, daemon=True).start()

    def wait(self, seconds: float) -> bool:
        """Wait for every thread to end, and return whether they all have."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._thread_count, seconds)

    def stop(self, error: BaseException) -> None:
        with self._changed:
            self.error = self.error or error
            self._tasks.clear()
            self.stop_event.set()

    def _work(self) -> None:
        _thread_state.stop_event = self.stop_event
        while task := self._next_task():
            try:
                task()
            except BaseException as error:
                self.stop(error)
            else:
                with self._changed:
                    self.done += 1

    def _next_task(self) -> Callable[[], None] | None:
        with self._changed:
            if self._tasks:
                return self._tasks.popleft()
            self._thread_count -= 1
            self._changed.notify()
            return None
