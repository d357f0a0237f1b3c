"""One run of a test runner, logged event by event so that a crash loses nothing."""

from __future__ import annotations

import faulthandler
import functools
import gc
import os
import signal
import sys
import threading
from json import dumps
from os import close, write
from os import open as open_fd
from typing import TYPE_CHECKING, Any, Callable, Iterable, TypeVar

from . import failure, project
from .clock import Clock
from .failure import Result

if TYPE_CHECKING:
    from .caches import Caches
    from .tracing import Lines, LineTracer

Test = TypeVar("Test")

_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT


def is_fork_safe() -> bool:
    return threading.active_count() == 1


class Session:
    """Runs one request. With a stage, it stops there and runs each request in a fork."""

    def __init__(self, config: dict[str, Any]) -> None:
        self.stage: str = config["stage"]
        self.request: dict[str, Any] = config["request"]
        self.clock = Clock()
        self.load_errors: list[str] = []
        self.stopped = False
        self.tracer: LineTracer | None = None
        self._hung = self._spawned = False
        self._caches: Caches | None = None
        if self.stage:
            from .channel import Channel

            self.channel = Channel()
        self._open()
        if self.request["cover"]:
            from . import tracing

            self.tracer = tracing.project_tracer(self.request["cover"])
            project.on_spawn(functools.partial(setattr, self, "_spawned", True))

    def _open(self) -> None:
        self._hung = self.request["after_hang"]
        self._stack = open_fd(self.request["log"] + ".stack", _APPEND)
        faulthandler.register(signal.SIGVTALRM, self._stack, chain=True)
        self._pid = os.getpid()

    def emit(self, **event: object) -> None:
        # A test may fork, or close descriptors that it does not own.
        if os.getpid() == self._pid:
            fd = open_fd(self.request["log"], _APPEND)
            write(fd, dumps(event).encode() + b"\n")
            close(fd)

    def pause(self, stage: str) -> None:
        """At the chosen stage, serve requests. Only the forked children return."""
        if stage == "imported" and self.stage:
            # Nothing of the project is loaded yet, so the helper can wait here for any version of it.
            self.request["tests"] = self.channel.receive()
        if stage != self.stage:
            return
        self.clock.stop()
        files = sorted(map(project.file_of, project.loaded().values()))
        self.channel.send({"ready": is_fork_safe() and not self.load_errors, "loaded": files})
        gc.freeze()
        while True:
            self.request = self.channel.receive()
            pid = self.channel.fork()
            if pid == 0:
                sys.path_importer_cache.clear()
                self._open()
                return
            self.channel.send({"status": self.channel.reap(pid)})

    def loading(self) -> None:
        """Start the clock for code that runs outside any test."""
        self._watch(self.request["load_budget"])

    def load_failed(self, error: BaseException | str) -> None:
        text = error if isinstance(error, str) else failure.describe(error)
        text = self.clock.overrun or text
        self.clock.stop()
        if text not in self.load_errors:
            self.load_errors.append(text)
            missing = None if isinstance(error, str) else failure.missing_package(error)
            self.emit(build_error=text, missing=missing)
        self.loading()

    def select(self, tests: Iterable[Test], name: Callable[[Test], str]) -> list[Test]:
        """Return the requested tests in order. An id also selects the tests below it."""
        done = set(self.request["done"] or ())
        tests = [test for test in tests if name(test) not in done]
        # A screen keeps the tests that came with those it was asked for.
        if self.request["tests"] is None or self.stage == "collected":
            return tests
        ranks = {wanted: rank for rank, wanted in enumerate(self.request["tests"])}

        def rank(test: Test) -> int:
            full = name(test)
            cuts = (cut for cut in range(len(full), 0, -1) if full[cut : cut + 1] in ":[./")
            return next((ranks[full[:cut]] for cut in cuts if full[:cut] in ranks), -1)

        return sorted((test for test in tests if rank(test) >= 0), key=rank)

    def loaded(self) -> None:
        self.clock.stop()
        if self.tracer:
            from . import caches

            self._caches = caches.Caches()

    def begin(self, test: str, file: str) -> None:
        self.emit(start=test, file=file)
        if self.tracer:
            self._share(self.tracer)
            self._spawned = False
        if self._caches:
            self._caches.before_test()
        usual = self._hung and self.request["hang_budget"] or self.request["budget"]
        self._watch((self.request["budgets"] or {}).get(test, usual))

    def end(self, result: Result, also_ran: Iterable[Lines] = ()) -> None:
        result["nanoseconds"] = self.clock.stop()
        if self.clock.overrun:
            result.update(outcome="timeout", message=self.clock.overrun, expected="", actual="")
            self._hung = True
        coverage = None
        if self.tracer:
            from .tracing import merge

            self.tracer.stop()
            lines = self.tracer.take()
            for more in also_ran:
                merge(lines, more)
            if self._caches:
                self._caches.after_test(lines)
            coverage = None if self._spawned else self.tracer.export(lines)
        self.record(result, coverage)

    def record(self, result: Result, coverage: object = None) -> None:
        self.emit(result=result, coverage=coverage)
        if self.request["fail_fast"] and result["outcome"] not in ("pass", "skip"):
            self.stopped = True

    def finish(self, explained: bool) -> None:
        """End the run. It is explained if the events account for the runner's status."""
        self.clock.stop()
        if self.tracer:
            self.tracer.stop()
            self._share(self.tracer)
        self.emit(finished=True, explained=explained)
        if self.stage:
            os._exit(0)
        # A thread that a test left running must not keep the interpreter alive.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(2)
        gc.freeze()

    def _share(self, tracer: LineTracer) -> None:
        for lines in (tracer.take(), tracer.shared):
            if lines:
                self.emit(shared=tracer.export(lines))
                lines.clear()

    def _watch(self, budget: float) -> None:
        try:
            faulthandler.enable(self._stack)
        except (OSError, ValueError):
            pass
        self.clock.install()
        self.clock.start(budget)
        if self.tracer:
            self.tracer.start()
