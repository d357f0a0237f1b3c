"""What screening has in common for pytest and unittest."""

from __future__ import annotations

import os
from typing import Any, Iterable

from . import project
from .clock import Clock
from .failure import Result
from .server import Deferred, Engine, Patch
from .state import Process
from .swap import Swapper


class _Spawned(BaseException):
    """Stops a test as it starts a process, which would run the unpatched files."""


class ProjectEngine(Engine):
    def __init__(self, tests: dict[str, Any], ran_at_import: set[int] | None, unwatched: Iterable[int] = ()) -> None:
        self.tests = tests
        self.thorough = False
        self._swapper = Swapper(ran_at_import)
        self._patched = self._spawned = False
        os.environ.pop("PYTEST_CURRENT_TEST", None)
        self._process = Process(project.loaded().values(), unwatched)

    def prepare(self, patch: Patch) -> None:
        self._swapper.prepare(patch)

    def enter(self) -> None:
        project.on_spawn(self._spawn)
        self._process.enter()

    def _spawn(self) -> None:
        if self._patched:
            self._spawned = True
            raise _Spawned

    def apply(self, patch: Patch, thorough: bool) -> None:
        self._swapper.apply(patch, thorough)
        self._patched, self.thorough = bool(patch), thorough

    def run(self, test: str, following: str | None, timer: Clock, budget: float) -> Result:
        timer.start(budget)
        try:
            result = self.run_test(test, following)
        except _Spawned:
            pass
        if self._spawned:
            raise Deferred
        return result

    def run_test(self, test: str, following: str | None) -> Result:
        raise NotImplementedError

    def reset(self) -> bool:
        self._swapper.undo()
        return self._process.restore()
