"""Repeating work on resampled data. Each draw has its own seed, so the number of cores changes nothing."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import numpy as np

from dagstudio import progress
from dagstudio.graph import DagStudioError, DataError

Result = TypeVar("Result")
Draw = Callable[[np.random.Generator], Result]

WORTH_PROCESSES = (
    50_000_000  # cells over all draws; starting the processes takes as long as a fraction of that
)


def _attempts(draw: Draw[Result], seed: int, numbers: range) -> list[Result | DataError]:
    results: list[Result | DataError] = []
    with progress.heard_by(None):
        for number in numbers:
            try:
                results.append(draw(np.random.default_rng([seed, number, 0xDA6])))
            except DataError as error:
                results.append(error)
    return results


@cache
def _lifeline() -> tuple[Connection, Connection]:
    """A pipe on which nothing is sent. It closes when this process ends, even if it is killed."""
    return multiprocessing.Pipe(duplex=False)


def _leave_when_closed(lifeline: Connection) -> None:
    def wait() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def _pool(scheduler: str | None) -> Iterator[Any]:
    import joblib

    if scheduler is None:
        # joblib's own processes need a Python to start, which the bundle does not have.
        backend = multiprocessing.get_context("spawn") if hasattr(sys, "frozen") else "loky"
        with joblib.Parallel(-1, backend, initializer=_leave_when_closed, initargs=_lifeline()[:1]) as pool:
            yield pool
        return
    try:
        from distributed import Client
    except ImportError:
        raise DagStudioError(
            'A cluster needs Dask. In DAG Studio\'s folder, run: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise DagStudioError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client, joblib.parallel_config(backend="dask"), joblib.Parallel(-1) as pool:
        yield pool


def resample(
    task: str, draw: Draw[Result], count: int, seed: int, cells: int, scheduler: str | None = None
) -> list[Result]:
    """The results of the draws that work. It is an error if more than a tenth do not.

    `cells` is the size of one draw's work, as the cells of a regression that would take as long.
    """
    results: list[Any] = []
    if not scheduler and count * cells < WORTH_PROCESSES:
        for number in progress.counting(task, range(count)):
            results += _attempts(draw, seed, range(number, number + 1))
    elif count:
        import joblib

        with _pool(scheduler) as pool:
            cores = joblib.effective_n_jobs(-1)
            size = max(1, count // (20 * cores))
            while (done := len(results)) < count:  # In waves, as not every back end tells of progress.
                progress.report(progress.Progress(task, done / count))
                batches = (
                    range(first, min(first + size, count)) for first in range(done, count, size)[: 2 * cores]
                )
                results += chain.from_iterable(
                    pool(joblib.delayed(_attempts)(draw, seed, numbers) for numbers in batches)
                )
    failures = [result for result in results if isinstance(result, DataError)]
    if len(failures) > count / 10:
        raise DataError(f"{len(failures)} of {count} resamples failed. {failures[0]}")
    return [result for result in results if not isinstance(result, DataError)]
