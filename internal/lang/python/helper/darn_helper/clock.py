"""Ends code that overruns its budget.

Three timers run at once. SIGPROF raises an exception when the budget of CPU time
is spent. SIGALRM does so for code that waits instead of computing. SIGVTALRM
kills the process a little later, for loops in C that never look at signals.
"""

from __future__ import annotations

import os
import signal
import sys
import traceback
from resource import RUSAGE_SELF, getrusage
from signal import ITIMER_PROF, ITIMER_REAL, ITIMER_VIRTUAL, setitimer
from time import CLOCK_MONOTONIC, clock_gettime, process_time, thread_time
from types import FrameType

from . import failure, project

_RETRY_SECONDS = 0.02
_TICK_SECONDS = 0.01
_MAX_STRIKES = 5
_MAX_WAITS = 8
_MAX_EXCUSED_SECONDS = 60.0


class OutOfTime(Exception):
    """Raised first, since every runner can report an ordinary exception."""


class StillOutOfTime(BaseException):
    """Raised in code that caught OutOfTime and went on."""


def now() -> float:
    # Libraries that freeze time for a test leave this clock alone.
    return clock_gettime(CLOCK_MONOTONIC)


def patience(budget: float) -> float:
    """Return how long code may wait without using the processor."""
    return max(budget, 1.0)


def wall_limit(budget: float) -> float:
    """Return the time after which a clock that has not struck never will."""
    return (_MAX_WAITS + _MAX_STRIKES) * patience(budget)


def _is_excused(frame: FrameType | None) -> bool:
    """Report whether the time goes to the runner, or to importing a library."""
    importing = False
    while frame is not None:
        if project.relative(frame.f_code.co_filename):
            return importing
        importing = importing or frame.f_code.co_filename.startswith("<frozen importlib")
        frame = frame.f_back
    return True


class Clock:
    def __init__(self, explain: bool = True) -> None:
        self.explain = explain
        # Where the code was when its time ran out; empty while it has not.
        self.overrun = ""
        self._budget = self._began = self._cpu_began = self._cpu_seen = self._thread_began = 0.0
        self._strikes = self._waits = self._switches = 0

    def install(self) -> None:
        signal.signal(signal.SIGPROF, self._spent)
        signal.signal(signal.SIGALRM, self._waited)

    def start(self, budget: float) -> None:
        """Start timing. A budget of zero sets no limit."""
        self.overrun = ""
        self._budget = budget
        self._strikes = self._waits = 0
        self._switches = getrusage(RUSAGE_SELF).ru_nvcsw if self.explain else 0
        self._began = now()
        self._cpu_began = self._cpu_seen = process_time()
        self._thread_began = thread_time()
        if budget:
            self._arm()
            setitimer(ITIMER_REAL, patience(budget), patience(budget))

    def stop(self) -> int:
        """Return the nanoseconds taken: CPU time, unless the code also waited."""
        self._budget = 0.0
        for timer in (ITIMER_PROF, ITIMER_VIRTUAL, ITIMER_REAL):
            setitimer(timer, 0)
        waited = self.explain and getrusage(RUSAGE_SELF).ru_nvcsw != self._switches
        if waited:
            return int(1e9 * (now() - self._began))
        # With a timer set, the process's clock moves only in ticks. The thread's stays exact.
        used = process_time() - self._cpu_began
        return int(1e9 * (used if used > _TICK_SECONDS else thread_time() - self._thread_began))

    def _arm(self) -> None:
        setitimer(ITIMER_PROF, self._budget, _RETRY_SECONDS)
        setitimer(ITIMER_VIRTUAL, self._budget * 1.25 + _MAX_STRIKES * _RETRY_SECONDS)

    def _waited(self, number: int, frame: FrameType | None) -> None:
        used = process_time() - self._cpu_seen
        self._cpu_seen += used
        self._waits += 1
        # Code that still gets the processor is only slowed by a busy machine.
        if used < 0.02 * patience(self._budget) or self._waits >= _MAX_WAITS:
            self._spent(number, frame)

    def _spent(self, _number: int, frame: FrameType | None) -> None:
        if not self._budget:
            return
        # The code may be about to hit the recursion limit, and we need some room.
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + 100)
        try:
            error = self._strike(frame)
        finally:
            try:
                sys.setrecursionlimit(limit)
            except RecursionError:
                pass
        if error is not None:
            raise error

    def _strike(self, frame: FrameType | None) -> BaseException | None:
        threads = sys._current_frames().values()
        culprit = next((f for f in [frame, *threads] if not _is_excused(f)), None)
        if culprit is None and now() - self._began < _MAX_EXCUSED_SECONDS:
            self._arm()
            return None
        if not self.overrun:
            frames = reversed(list(traceback.walk_stack(culprit or frame))) if self.explain else ()
            self.overrun = failure.stack(frames) + f"Timeout: still running after {self._budget:.3g} s"
        self._strikes += 1
        if self._strikes > _MAX_STRIKES:
            os.kill(os.getpid(), signal.SIGVTALRM)
        return OutOfTime() if self._strikes == 1 else StillOutOfTime()
