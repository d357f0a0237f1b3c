"""Records which lines and functions run, with nothing but sys.settrace."""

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


class CallTracer:
    """Notes the project's functions that run while the tests are being loaded."""

    def __init__(self) -> None:
        self._called: dict[int, CodeType] = {}
        threading.settrace(self._call)
        sys.settrace(self._call)

    def _call(self, frame: FrameType, _event: str, _arg: object) -> None:
        if frame.f_code.co_filename.startswith(project.ROOT) or frame.f_code.co_filename[:1] != "/":
            self._called[id(frame.f_code)] = frame.f_code

    def stop(self) -> set[int] | None:
        """Return the ids of the code that ran, or None if the tracer was displaced."""
        intact = sys.gettrace() == self._call
        sys.settrace(None)
        threading.settrace(None)
        return set(self._called) if intact else None
