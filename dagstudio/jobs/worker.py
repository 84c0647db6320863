"""A process that runs jobs one at a time, with progress and cancelling.

A thread would not do: a busy Python thread starves the window, and cannot be stopped. The process
is cancelled by killing it, which works inside any library, and is started again on demand.
"""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Generic, TypeVar

from dagstudio import progress
from dagstudio.graph.errors import OUT_OF_MEMORY, DagStudioError

Result = TypeVar("Result")


class WorkerError(Exception):
    """A job failed for a reason other than bad input. A note holds the worker's traceback."""


@dataclass(eq=False)
class Job(Generic[Result]):
    """`work` must be picklable. `progress` hears what it passes to `dagstudio.progress.report`."""

    work: Callable[[], Result]
    done: Callable[[Result], object]
    failed: Callable[[Exception], None]
    progress: Callable[[Any], None] = lambda _: None
    grace: float | None = None  # once cancelled: seconds it may run on, to save a restart


class Worker:
    """Each channel has one job at most: a newer one cancels the older, whose results never arrive."""

    def __init__(
        self,
        deliver: Callable[[Callable[[], None]], None],
        prepare: Callable[[], object] | None,
        grace: float,
    ) -> None:
        """`deliver` runs a callback on the owner's thread. A new process calls `prepare` before any job."""
        self._deliver = deliver
        self._prepare = prepare
        self._grace = grace
        self._waiting: dict[Hashable, Job[Any]] = {}
        self._latest: dict[Hashable, Job[Any]] = {}
        self._wake = threading.Condition()
        self._thread = threading.Thread(target=self._manage, daemon=True)
        self._closed = False
        self.process: BaseProcess | None = None

    @property
    def idle(self) -> bool:
        return not self._latest

    def start(self) -> None:
        if self._thread.ident is None and not self._closed:
            self._thread.start()

    def submit(self, channel: Hashable, job: Job[Any]) -> None:
        with self._wake:
            self.cancel(channel)
            self._waiting[channel] = self._latest[channel] = job
            self._wake.notify()
        self.start()

    def cancel(self, channel: Hashable, at_once: bool = False) -> None:
        with self._wake:
            self._waiting.pop(channel, None)
            if job := self._latest.pop(channel, None):
                job.grace = 0.0 if at_once else self._grace

    def cancel_all(self) -> None:
        with self._wake:
            for channel in list(self._latest):
                self.cancel(channel, at_once=True)

    def close(self) -> None:
        with self._wake:
            self._closed = True
            self.cancel_all()
            self._wake.notify()
        if self._thread.ident is not None:
            self._kill()
            self._thread.join()

    def _manage(self) -> None:
        while not self._closed:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            self.process = context.Process(
                target=_serve, args=(theirs, self._prepare), name="dagstudio-worker"
            )
            self.process.start()
            theirs.close()
            with ours:
                while (entry := self._next()) and self._run(ours, *entry):  # type: ignore[arg-type,unused-ignore]
                    pass
                self._kill()
            self.process.join()

    def _next(self) -> tuple[Hashable, Job[Any]] | None:
        with self._wake:
            self._wake.wait_for(lambda: self._waiting or self._closed)
            if self._closed or not (self.process and self.process.is_alive()):
                return None
            channel = next(iter(self._waiting))
            return channel, self._waiting.pop(channel)

    def _run(self, connection: Connection, channel: Hashable, job: Job[Any]) -> bool:
        """Whether the process can take another job."""
        started = None
        try:
            connection.send(job.work)
            while not self._closed:
                if job.grace is not None and started is not None and time.monotonic() - started >= job.grace:
                    return False
                if connection.poll(0.02):
                    kind, value = connection.recv()
                    if kind == "started":
                        started = time.monotonic()
                        continue
                    self._deliver(partial(self._report, channel, job, kind, value))
                    if kind != "progress":
                        return True
        except (EOFError, OSError):
            stopped = WorkerError(
                "The background process stopped, and has been restarted. Your work is safe."
            )
            self._deliver(partial(self._report, channel, job, "failed", stopped))
        return False

    def _report(self, channel: Hashable, job: Job[Any], kind: str, value: Any) -> None:
        if self._latest.get(channel) is job:
            if kind != "progress":
                del self._latest[channel]
            getattr(job, kind)(value)

    def _kill(self) -> None:
        if (process := self.process) and process.pid:
            _kill_group(process.pid)
            process.kill()


def _kill_group(leader: int) -> None:
    """Takes along the processes that a job started for resampling."""
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _kill_group(os.getpid())
        os._exit(0)


def without_causes(error: DagStudioError) -> DagStudioError:
    """Once Dask is imported, an error is pickled with its causes, and a parser's cannot be."""
    error.__context__ = error.__cause__ = None
    return error


def _serve(connection: Connection, prepare: Callable[[], object] | None) -> None:
    if sys.platform != "win32":
        os.setpgid(0, 0)
        os.nice(5)  # The window comes first.
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    if prepare:
        prepare()
    with contextlib.suppress(EOFError, OSError):
        while True:
            work = connection.recv()
            connection.send(("started", None))
            try:
                with progress.heard_by(lambda value: connection.send(("progress", value))):
                    result = work()
                connection.send(("done", result))
            except DagStudioError as error:
                connection.send(("failed", without_causes(error)))
            except MemoryError:
                connection.send(("failed", DagStudioError(OUT_OF_MEMORY)))
            except Exception as error:
                fault = WorkerError(
                    f"This could not be worked out, because of a fault in DAG Studio: {error!r}"
                )
                fault.add_note(traceback.format_exc())
                connection.send(("failed", fault))
