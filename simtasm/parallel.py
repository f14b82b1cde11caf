"""Independent jobs on every core, where one bad job costs only its own result.

The standard pools cannot do this: they neither stop a single job nor survive a worker's death.
"""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")


class Lost(NamedTuple):
    """Stands for the result of a job that raised, ran too long or killed its worker."""

    reason: str
    timed_out: bool = False


def usable_cores() -> int:
    """How many cores this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_all(
    function: Callable[[Item], Value], items: Sequence[Item], workers: int | None = None
) -> Iterator[tuple[int, Value | Lost]]:
    """As `run_each`, but in this process where only one worker would have work."""
    workers = min(workers or usable_cores(), len(items))
    if workers > 1:
        return run_each(function, items, workers=workers)
    return enumerate(_attempt(function, item) for item in items)


def _attempt(function: Callable[[Item], Value], item: Item) -> Value | Lost:
    try:
        return function(item)
    except Exception as error:
        return _lost_to(error)


def run_each(
    function: Callable[[Item], Value],
    items: Iterable[Item],
    *,
    workers: int | None = None,
    timeout: float | None = None,
) -> Iterator[tuple[int, Value | Lost]]:
    """Yield (position in `items`, `function(item)` or Lost) as the jobs finish.

    The function, items and results must be picklable. `timeout` is in seconds for each job, and
    leaves out the time that a worker takes to start. Closing the iterator stops the workers.
    """
    waiting = deque(enumerate(items))
    most = max(1, workers or usable_cores())
    pool: list[_Worker] = []
    try:
        while waiting or pool:
            while waiting and len(pool) < most:
                with _interrupts_ignored():
                    pool.append(_Worker(function, timeout, *waiting.popleft()))
            for worker in _needing_attention(pool):
                index = worker.index
                if not worker.attend():
                    continue
                result = worker.result
                if waiting and worker.usable:
                    worker.assign(*waiting.popleft())
                else:
                    worker.stop()
                    pool.remove(worker)
                yield index, result
    finally:
        for worker in pool:
            worker.stop()


class _Worker:
    """A process and the job that it has been given. It asks for each item when it is ready."""

    def __init__(
        self, function: Callable[[Any], Any], timeout: float | None, index: int, item: Any
    ) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(function, theirs), daemon=True)
        self._process.start()
        theirs.close()
        self._timeout = timeout
        self.usable = True
        self.result: Any = None
        self.assign(index, item)

    def assign(self, index: int, item: Any) -> None:
        self.index, self._item = index, item
        self._sent = False
        self.deadline: float | None = None

    def attend(self) -> bool:
        """Deal with a message, a death or a missed deadline. True if the job now has a result."""
        try:
            if not self._sent:
                self.pipe.recv()
                self.pipe.send(self._item)
                self._sent = True
                if self._timeout is not None:
                    self.deadline = time.monotonic() + self._timeout
                return False
            if self.pipe.poll():
                self.result = self.pipe.recv()
                return True
            self.result = Lost(f"it ran for more than {self._timeout:g} s", timed_out=True)
        except (EOFError, OSError):
            self._process.join(1)
            self.result = Lost(f"its process ended with exit code {self._process.exitcode}")
        except Exception as error:  # the item or the result did not survive pickling
            self.result = _lost_to(error)
        self.usable = False
        return True

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def _needing_attention(pool: list[_Worker]) -> list[_Worker]:
    deadlines = [worker.deadline for worker in pool if worker.deadline is not None]
    # Waking every second lets Windows, whose waits ignore Ctrl-C, notice one.
    patience = min([1.0, *(deadline - time.monotonic() for deadline in deadlines)])
    readable = wait([worker.pipe for worker in pool], max(0.0, patience))
    now = time.monotonic()
    return [
        worker
        for worker in pool
        if worker.pipe in readable or (worker.deadline is not None and worker.deadline <= now)
    ]


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """A process started in here ignores Ctrl-C from birth, so it never prints a traceback."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _serve(function: Callable[[Any], Any], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        while True:
            pipe.send("ready")
            result = _attempt(function, pipe.recv())
            try:
                pipe.send(result)
            except Exception as error:  # the result cannot be pickled
                pipe.send(_lost_to(error))
    except BaseException:  # the parent sees the pipe close, and reports the job as lost
        os._exit(1)


def _end_with_parent() -> None:
    """Even a parent that is killed outright leaves no worker running."""
    parent = multiprocessing.parent_process()
    if parent is not None:
        parent.join()
        os._exit(1)


def _lost_to(error: Exception) -> Lost:
    return Lost(f"{type(error).__name__}: {error}")
