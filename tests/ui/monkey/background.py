"""Workers and timers that wait until a test lets them go on, so that a result arrives at a chosen moment."""

import pickle
import time
from collections import deque
from functools import partial

from PySide6.QtCore import QEventLoop, QTimer, QTimerEvent
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from dagstudio import progress
from dagstudio.graph import DagStudioError
from dagstudio.jobs.worker import Worker, without_causes
from dagstudio.stats import resampling
from dagstudio.ui import session

TOO_SLOW = "The test gave up on this job."
_NEVER = 10**9  # milliseconds
start_really = QTimer.start


class _TooSlow(BaseException):
    """Not an `Exception`, which the job might catch."""


def _through_a_pipe(value):
    return pickle.loads(pickle.dumps(value))


def replies_to(work, seconds):
    """What a worker's process would send. A fault in the job is raised."""
    replies, deadline = [], time.process_time() + seconds

    def hear(news):
        if time.process_time() > deadline:
            raise _TooSlow
        if not isinstance(news, progress.Progress):
            replies[1:] = [("progress", _through_a_pipe(news))]

    try:
        with progress.heard_by(hear):
            last = "done", _through_a_pipe(work)()
    except DagStudioError as error:
        last = "failed", without_causes(error)
    except _TooSlow:
        last = "failed", DagStudioError(TOO_SLOW)
    return [*replies, _through_a_pipe(last)]


class HeldWorker(Worker):
    """It runs a job in this process, when its first reply is asked for."""

    def __init__(self, background, *arguments, **options):
        super().__init__(*arguments, **options)
        self._background, self._replies = background, deque()
        background.workers.append(self)

    def start(self):
        pass

    def submit(self, channel, job):
        super().submit(channel, job)
        if isinstance(channel, QEventLoop):  # The window is about to wait for it.
            QTimer.singleShot(0, partial(self._serve_waiting_window, channel))

    def _serve_waiting_window(self, loop):
        try:
            self._background.meanwhile()
            while loop in self._latest and self.reply():
                pass
        except BaseException:
            loop.quit()
            raise

    def reply(self):
        """Delivers the next reply, if there is one."""
        if not self._replies and self._waiting:
            channel = next(iter(self._waiting))
            job = self._waiting.pop(channel)
            replies = replies_to(job.work, self._background.seconds)
            self._replies.extend((channel, job, kind, value) for kind, value in replies)
        if not self._replies:
            return False
        self._background.delivered += 1
        self._report(*self._replies.popleft())
        return True


class Background:
    """Make it before the window. `meanwhile` is called whenever the window waits for a job."""

    def __init__(self, monkeypatch, seconds=20):
        self.workers, self.timers, self.delivered = [], {}, 0
        self.seconds = seconds  # of CPU time, after which a job is given up
        self.meanwhile = self.settle

        def start_held(timer, interval=None):
            self.timers[timer] = None
            start_really(timer, _NEVER)

        monkeypatch.setattr(session, "Worker", partial(HeldWorker, self))
        monkeypatch.setattr(QTimer, "start", start_held)
        monkeypatch.setattr(resampling, "WORTH_PROCESSES", float("inf"))

    def running_timers(self):
        self.timers = {timer: None for timer in self.timers if isValid(timer) and timer.isActive()}
        return list(self.timers)

    def ring(self, timer):
        if isValid(timer) and timer.isActive():
            QApplication.sendEvent(timer, QTimerEvent(timer.timerId()))

    def advance(self, rng):
        """Some of what is due happens, in any order."""
        for _ in range(rng.randrange(1, 8)):
            if rng.random() < 0.4 and (timers := self.running_timers()):
                self.ring(rng.choice(timers))
            elif busy := [worker for worker in self.workers if not worker.idle]:
                rng.choice(busy).reply()
            QApplication.processEvents()

    def settle(self):
        """All that is due happens, and all that follows from that."""
        for _ in range(50):
            QApplication.processEvents()
            for timer in self.running_timers():
                self.ring(timer)
            before = self.delivered
            for worker in list(self.workers):
                while worker.reply():
                    pass
            QApplication.processEvents()
            if before == self.delivered and not any(timer.isSingleShot() for timer in self.running_timers()):
                return
        raise AssertionError("The window never comes to rest.")
