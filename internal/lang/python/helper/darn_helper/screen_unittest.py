"""Screens unittest's tests."""

from __future__ import annotations

import copy
import sys
import unittest
from typing import Any, Callable

from .failure import Result
from .run_unittest import Recorder
from .screen_project import ProjectEngine
from .server import Server
from .session import Session
from .tracing import CallTracer


def prepare(session: Session) -> Callable[[list[unittest.TestCase]], None]:
    """Start watching the load, and return the function that then serves its tests."""
    calls = CallTracer()
    return lambda tests: Server(session, _Engine(tests, calls.stop())).serve()


def _is_repeatable(test: unittest.TestCase) -> bool:
    """Report whether a test is free of doctests' globals and of fixtures that run once."""
    kind: Any = type(test)
    shared = kind.setUpClass.__func__ is not getattr(unittest.TestCase.setUpClass, "__func__")
    return not (shared or kind.__module__ == "doctest" or hasattr(sys.modules.get(kind.__module__), "setUpModule"))


class _Engine(ProjectEngine):
    def __init__(self, tests: list[unittest.TestCase], ran_at_import: set[int] | None) -> None:
        super().__init__({test.id(): test for test in tests}, ran_at_import)
        self._recorder: Recorder | None = None
        self._repeatable = True

    def run_test(self, test: str, following: str | None) -> Result:
        if self._recorder is None:
            self._recorder = Recorder([], self.thorough)
        case, recorder = self.tests[test], self._recorder
        self._repeatable = self._repeatable and _is_repeatable(case)
        # A fixture that failed for an earlier test is not tried again, and fails this one too.
        recorder.result = {"outcome": "skip" if recorder.result.get("outcome") == "skip" else "error"}
        recorder.tests = [case]
        # With this set, a suite leaves its class and module set up for the next test.
        setattr(recorder, "_testRunEntered", True)
        fresh = copy.copy(case)
        fresh._cleanups = []
        unittest.TestSuite([fresh]).run(recorder)
        return recorder.result

    def reset(self) -> bool:
        self._recorder = None
        return self._repeatable and super().reset()
