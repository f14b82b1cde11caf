"""Jobs in a Pebble pool, where one that raises, hangs or dies loses only its own result.

Pebble's workers share one pipe, so Windows's limit on the handles that one call can wait for,
which stops the standard library's pool at 61 workers, does not apply.
"""

import os
import pickle
import signal
from collections.abc import Callable, Generator, Sequence
from concurrent import futures
from contextlib import suppress
from multiprocessing.context import SpawnContext
from typing import Any, NamedTuple, TypeVar

from simtasm import readlog

Item = TypeVar("Item")
Value = TypeVar("Value")

_function: Callable[[Any], Any]  # in a worker: what it does with each item


class Lost(NamedTuple):
    """Stands for the result of a job that raised, ran too long or killed its worker."""

    reason: str
    timed_out: bool = False


class _Spawning(SpawnContext):
    """Holds on to a pool's locks.

    Pebble drops them before it stops its workers, so one that is starting would print a traceback.
    """

    def __init__(self) -> None:
        self.locks: list[Any] = []

    def RLock(self) -> Any:
        self.locks.append(super().RLock())
        return self.locks[-1]


def usable_cores() -> int:
    """How many cores this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_all(
    function: Callable[[Item], Value], items: Sequence[Item], workers: int | None = None
) -> Generator[tuple[int, Value | Lost], None, None]:
    """As `run_each`, but in this process where only one worker would have work."""
    if min(workers or usable_cores(), len(items)) > 1:
        yield from run_each(function, items, workers)
        return
    for index, item in enumerate(items):
        try:
            yield index, function(item)
        except Exception as failure:
            yield index, _lost_to(failure)


def run_each(
    function: Callable[[Item], Value],
    items: Sequence[Item],
    workers: int | None = None,
    timeout: float | None = None,
) -> Generator[tuple[int, Value | Lost], None, None]:
    """Yields each item's position and result as it is ready. Closing it stops the workers.

    `timeout` is in seconds for each job, and leaves out the time that a worker takes to start.
    """
    from pebble import ProcessPool

    context = _Spawning()
    # Sent as bytes, so that starting one worker does not wait for the imports of the last.
    pool = ProcessPool(
        min(workers or usable_cores(), len(items)),
        initializer=_adopt,
        initargs=(pickle.dumps(function),),
        context=context,
    )
    try:
        with suppress(ValueError):  # only the main thread may set handlers
            # Workers inherit this, so Ctrl-C prints no traceback even while they start.
            handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
            try:
                _ = pool.active  # starts them
            finally:
                signal.signal(signal.SIGINT, handler)
        jobs: dict[futures.Future[tuple[Value, list[str]]], int] = {
            pool.schedule(_call, [item], timeout=timeout): n for n, item in enumerate(items)
        }
        for job in futures.as_completed(jobs):
            failure = job.exception()
            result, files_read = (_lost_to(failure), []) if failure else job.result()
            readlog.note(files_read)
            yield jobs.pop(job), result
    finally:
        pool.stop()  # type: ignore[no-untyped-call]
        pool.join()
        context.locks.clear()


def _adopt(pickled_function: bytes) -> None:
    global _function
    _function = pickle.loads(pickled_function)


def _call(item: Any) -> tuple[Any, list[str]]:
    with readlog.logging_reads() as log:
        return _function(item), list(log.values())


def _lost_to(failure: BaseException) -> Lost:
    if isinstance(failure, futures.TimeoutError) and len(failure.args) > 1:
        return Lost(f"it ran for more than {failure.args[1]:g} s", timed_out=True)
    if hasattr(failure, "exitcode"):
        return Lost(f"its process ended with exit code {failure.exitcode}")
    return Lost(f"{type(failure).__name__}: {failure}")
