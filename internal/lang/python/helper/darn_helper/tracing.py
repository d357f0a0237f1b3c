"""Records which lines and functions run, with nothing but the interpreter's own hooks."""

from __future__ import annotations

import ast
import os
import sys
import threading
from collections import defaultdict
from types import CodeType, FrameType
from typing import Any, DefaultDict, Iterable, Set

from . import project

Lines = DefaultDict[str, Set[int]]


def new_lines() -> Lines:
    return defaultdict(set)


def merge(into: Lines, lines: Lines) -> None:
    for path, numbers in lines.items():
        into[path] |= numbers


def _statement_lines(path: str) -> dict[int, range]:
    """Map each line to the lines of its simple statement or its block's header.

    The interpreter reports only some lines of a statement that spans several.
    """
    try:
        with open(os.path.join(project.ROOT, path), "rb") as file:
            tree = ast.parse(file.read())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return {}
    spans: dict[int, range] = {}
    for node in ast.walk(tree):
        if isinstance(node, (ast.stmt, ast.ExceptHandler)):
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
            body = getattr(node, "body", None) or [case.pattern for case in getattr(node, "cases", ())]
            last = body[0].lineno - 1 if body else node.end_lineno or first
            if last > first:
                spans.update(dict.fromkeys(range(first, last + 1), range(first, last + 1)))
    return spans


class LineTracer:
    """Collects the lines of some files into self.lines, which callers exchange."""

    def __init__(self, files: Iterable[str], share_imports: bool = True) -> None:
        self.lines = new_lines()
        # What ran during an import, which may matter to any test.
        self.shared = new_lines()
        self._files = frozenset(files)
        self._share_imports = share_imports
        self._importing: FrameType | None = None
        self._spans: dict[str, dict[int, range]] = {}

    def start(self) -> None:
        """Start, or start again: an exception in a tracer turns it off."""
        self._importing = None
        threading.settrace(self._call)
        sys.settrace(self._call)

    def stop(self) -> None:
        sys.settrace(None)

    def take(self) -> Lines:
        lines, self.lines = self.lines, new_lines()
        return lines

    def export(self, lines: Lines) -> dict[str, list[int]]:
        exported = {}
        for path, numbers in list(lines.items()):
            if path not in self._spans:
                self._spans[path] = _statement_lines(path)
            spans = self._spans[path]
            exported[path] = sorted({line for n in list(numbers) if n for line in spans.get(n, (n,))})
        return exported

    def _call(self, frame: FrameType, _event: str, _arg: object) -> Any:
        path = project.relative(frame.f_code.co_filename)
        if path not in self._files:
            return None
        if self._importing is None and self._share_imports and frame.f_code.co_name == "<module>":
            self._importing = frame
        add = (self.lines if self._importing is None else self.shared)[path].add
        add(frame.f_lineno)

        def step(frame: FrameType, event: str, _arg: object) -> Any:
            add(frame.f_lineno)
            if event == "return" and frame is self._importing:
                self._importing = None
            return step

        return step


if sys.version_info >= (3, 12):
    _events = sys.monitoring.events
    # The ids that Python reserves for debuggers, coverage tools and profilers stay free.
    _TOOL = 4

    class _LineMonitor(LineTracer):
        """Hears of each line once for each test, so that loops run at full speed."""

        def __init__(self, files: Iterable[str]) -> None:
            super().__init__(files)
            sys.monitoring.use_tool_id(_TOOL, "darn")
            sys.monitoring.register_callback(_TOOL, _events.PY_START, self._enter)
            sys.monitoring.register_callback(_TOOL, _events.LINE, self._line)
            sys.monitoring.set_events(_TOOL, _events.PY_START)

        def start(self) -> None:
            pass

        def stop(self) -> None:
            pass

        def take(self) -> Lines:
            sys.monitoring.restart_events()
            return super().take()

        def _enter(self, code: CodeType, _offset: int) -> object:
            if project.relative(code.co_filename) in self._files:
                sys.monitoring.set_local_events(_TOOL, code, _events.LINE)
                self._line(code, code.co_firstlineno)
            return sys.monitoring.DISABLE

        def _line(self, code: CodeType, number: int) -> object:
            frame: FrameType | None = sys._getframe()
            while frame and not (frame.f_code.co_name == "<module>" and self._traces(frame.f_code)):
                frame = frame.f_back
            (self.shared if frame else self.lines)[project.relative(code.co_filename)].add(number)
            return sys.monitoring.DISABLE

        def _traces(self, code: CodeType) -> bool:
            return project.relative(code.co_filename) in self._files


def project_tracer(files: Iterable[str]) -> LineTracer:
    """Return the cheapest tracer that this Python has."""
    if sys.version_info >= (3, 12):
        return _LineMonitor(files)
    return LineTracer(files)


class CallTracer:
    """Notes the project's functions that run while the tests are being loaded."""

    def __init__(self) -> None:
        self._called: dict[int, CodeType] = {}
        if sys.version_info >= (3, 12):
            sys.monitoring.use_tool_id(_TOOL, "darn")
            sys.monitoring.register_callback(_TOOL, _events.PY_START, self._enter)
            sys.monitoring.set_events(_TOOL, _events.PY_START)
        else:
            threading.settrace(self._call)
            sys.settrace(self._call)

    if sys.version_info >= (3, 12):

        def _enter(self, code: CodeType, _offset: int) -> object:
            self._called[id(code)] = code
            return sys.monitoring.DISABLE

    def _call(self, frame: FrameType, _event: str, _arg: object) -> None:
        self._called[id(frame.f_code)] = frame.f_code

    def stop(self) -> set[int] | None:
        """Return the ids of the code that ran, or None if the tracer was displaced."""
        if sys.version_info >= (3, 12):
            sys.monitoring.set_events(_TOOL, _events.NO_EVENTS)
            return set(self._called)
        intact = sys.gettrace() == self._call
        sys.settrace(None)
        threading.settrace(None)
        return set(self._called) if intact else None
