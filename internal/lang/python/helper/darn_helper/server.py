"""Screens batches of trials in forked workers.

The server never runs a candidate. A worker runs one after another for as long
as it can put the process back as it was, and writes to shared memory, which
outlives a crash and needs no descriptor.
"""

from __future__ import annotations

import gc
import marshal
import mmap
import os
import resource
import signal
import struct
from binascii import a2b_base64
from typing import Any, Dict, Iterator, List, NoReturn, Tuple

from . import clock
from .failure import Result
from .session import Session, is_fork_safe

# For each changed file, its edits as (start, end, new bytes).
Patch = Dict[str, List[Tuple[int, int, bytes]]]

_HEADER = struct.Struct("qd")  # the end of the records, and the worker's deadline
_SIZE = struct.Struct("i")
_LOG_BYTES = 64 << 20
_UNBOUNDED_SECONDS = 3600.0


class Deferred(Exception):
    """The trial needs its files on disk and a fresh import."""


class Unbuildable(Exception):
    """The candidate does not compile."""


def edited(text: bytes, edits: list[tuple[int, int, bytes]], offset: int = 0) -> bytes:
    for start, end, new in reversed(edits):
        text = text[: start - offset] + new + text[end - offset :]
    return text


class Engine:
    """What differs between pytest, unittest and single programs."""

    tests: dict[str, Any]
    # How many more bytes a candidate may allocate.
    memory = 2 << 30

    def prepare(self, patch: Patch) -> None:
        """Do, in the server, the work that later workers can share."""

    def enter(self) -> None:
        """Start a worker."""

    def apply(self, patch: Patch, thorough: bool) -> None:
        """Make the patch take effect, or raise Deferred or Unbuildable."""
        raise NotImplementedError

    def run(self, test: str, following: str | None, timer: clock.Clock, budget: float) -> Result:
        """Start the timer and run one test."""
        raise NotImplementedError

    def reset(self) -> bool:
        """Take the patch back, and report whether the worker can run another."""
        raise NotImplementedError

    def died(self, test: str, status: int) -> Result:
        """Return the result of a test that ended its worker."""
        how = signal.Signals(-status).name if status < 0 else f"exit status {status}"
        return {"outcome": "error", "message": f"the test ended its process with {how}"}


class _Log:
    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, _LOG_BYTES)
        self._end = _HEADER.size

    def clear(self) -> None:
        self._end = _HEADER.size
        self.allow(0)

    def allow(self, budget: float) -> None:
        limit = clock.wall_limit(budget) if budget else _UNBOUNDED_SECONDS
        _HEADER.pack_into(self._memory, 0, self._end, clock.now() + limit)

    def overdue(self) -> bool:
        return bool(clock.now() > _HEADER.unpack_from(self._memory)[1])

    def half_full(self) -> bool:
        return self._end > _LOG_BYTES // 2

    def append(self, kind: str, payload: Any = None) -> None:
        data = marshal.dumps((kind, payload))
        data = _SIZE.pack(len(data)) + data
        self._memory[self._end : self._end + len(data)] = data
        self._end += len(data)
        self.allow(1)

    def records(self) -> Iterator[tuple[str, Any]]:
        at, end = _HEADER.size, _HEADER.unpack_from(self._memory)[0]
        while at < end:
            start = at + _SIZE.size
            at = start + _SIZE.unpack_from(self._memory, at)[0]
            yield marshal.loads(self._memory[start:at])


class _Job:
    def __init__(self, trial: dict[str, Any], engine: Engine) -> None:
        self.patch: Patch = {
            path: [(edit["start"], edit["end"], a2b_base64(edit["new"])) for edit in edits]
            for path, edits in trial["patch"].items()
        }
        self.thorough: bool = trial["thorough"]
        tests = list(engine.tests) if trial["tests"] is None else trial["tests"]
        self.checks: list[tuple[str, float]] = list(zip(tests, trial["budgets"] or [trial["budget"]] * len(tests)))
        self.results: list[Result] = []
        self.report: dict[str, Any] = {"results": self.results}

    def stops_at(self, result: Result) -> bool:
        return not self.thorough and result["outcome"] not in ("pass", "skip")


def _limit_memory(allowance: int) -> None:
    """Make a memory bomb raise MemoryError before the sandbox has to step in."""
    try:
        with open("/proc/self/statm", "rb") as file:
            limit = int(file.read().split()[0]) * mmap.PAGESIZE + allowance
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or limit < soft:
            resource.setrlimit(resource.RLIMIT_DATA, (limit, hard))
    except (OSError, ValueError):
        pass


class Server:
    def __init__(self, session: Session, engine: Engine) -> None:
        self._session = session
        self._engine = engine
        self._log = _Log()

    def serve(self) -> NoReturn:
        channel = self._session.channel
        build_error = "\n\n".join(self._session.load_errors)
        channel.send({"ready": is_fork_safe(), "build_error": build_error, "tests": list(self._engine.tests)})
        while True:
            jobs = [_Job(trial, self._engine) for trial in channel.receive()]
            for job in jobs:
                self._engine.prepare(job.patch)
            # The collector would touch, and so copy, every page of a worker.
            gc.freeze()
            pending = jobs
            while pending:
                pending = self._dispatch(pending)
            channel.send([job.report for job in jobs])
            del jobs

    def _dispatch(self, jobs: list[_Job]) -> list[_Job]:
        """Give jobs to one worker, and return those that it left."""
        self._log.clear()
        pid = self._session.channel.fork()
        if pid == 0:
            try:
                self._work(jobs)
            finally:
                os._exit(70)
        status = self._wait(pid)
        done, fresh = 0, True
        results: list[Result] = []
        for kind, payload in self._log.records():
            if kind == "result":
                results.append(payload)
            elif kind == "end":
                jobs[done].results += results
                jobs[done].report.update(payload)
                done, fresh, results = done + 1, False, []
            else:
                jobs[done].results += results
                return jobs[done:]
        timed_out = status == -signal.SIGVTALRM
        if done == len(jobs) or not (fresh or timed_out):
            # An earlier candidate may be to blame, so this one gets a worker of its own.
            return jobs[done:]
        job = jobs[done]
        job.results += results
        if len(job.results) == len(job.checks):
            return jobs[done + 1 :]
        test, budget = job.checks[len(job.results)]
        if timed_out:
            result = {"outcome": "timeout", "message": "timed out", "nanoseconds": int(budget * 1e9)}
        else:
            result = self._engine.died(test, status)
        job.results.append({"id": test, **result})
        return jobs[done + 1 :] if job.stops_at(result) or len(job.results) == len(job.checks) else jobs[done:]

    def _wait(self, pid: int) -> int:
        killed = False

        def check(_number: int, _frame: object) -> None:
            nonlocal killed
            if not killed and self._log.overdue():
                killed = True
                os.kill(pid, signal.SIGKILL)

        signal.signal(signal.SIGALRM, check)
        signal.setitimer(signal.ITIMER_REAL, 0.5, 0.5)
        status = self._session.channel.reap(pid)
        signal.setitimer(signal.ITIMER_REAL, 0)
        return -signal.SIGVTALRM if killed else status

    def _work(self, jobs: list[_Job]) -> None:
        _limit_memory(self._engine.memory)
        signal.signal(signal.SIGVTALRM, signal.SIG_DFL)
        timer = clock.Clock()
        timer.install()
        self._engine.enter()
        for job in jobs:
            timer.explain = job.thorough
            try:
                if not all(test in self._engine.tests for test, _ in job.checks):
                    raise Deferred
                self._engine.apply(job.patch, job.thorough)
            except Deferred:
                self._log.append("end", {"deferred": True})
                continue
            except Unbuildable as error:
                self._log.append("end", {"build_error": str(error)})
                continue
            if not self._run(job, timer) or self._log.half_full() or not self._engine.reset():
                return
            self._session.channel.journal.undo_own()

    def _run(self, job: _Job, timer: clock.Clock) -> bool:
        """Run a job's checks, and report whether the worker can be trusted afterwards."""
        pid = os.getpid()
        trusted = True
        result: Result = {}
        for index in range(len(job.results), len(job.checks)):
            test, budget = job.checks[index]
            following = job.checks[index + 1][0] if index + 1 < len(job.checks) else None
            self._log.allow(budget)
            try:
                result = self._engine.run(test, following, timer, budget)
            except Deferred:
                self._log.append("end", {"deferred": True})
                return False
            if os.getpid() != pid:
                os._exit(0)
            result.update(id=test, nanoseconds=timer.stop())
            if timer.overrun:
                result.update(outcome="timeout", message=timer.overrun, execution=None)
                trusted = False
            self._log.append("result", result)
            if job.stops_at(result):
                break
            if following is not None and result.get("spent"):
                self._log.append("pause")
                return False
        self._log.append("end", {})
        return trusted and not result.get("spent")
