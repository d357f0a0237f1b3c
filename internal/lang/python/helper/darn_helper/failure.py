"""Puts failures into words."""

from __future__ import annotations

import sys
import traceback
from types import FrameType
from typing import Any, Dict, Iterable

from . import project

# One test's result, with the fields of lang.Result.
Result = Dict[str, Any]

_MACHINERY = (project.HELPER, "/_pytest/", "/pluggy/", "/unittest/", "<frozen ")
_MAX_TEXT = 8000
_OUTER_FRAMES, _INNER_FRAMES = 6, 24


def clip(text: str, limit: int = _MAX_TEXT) -> str:
    if len(text) <= limit:
        return text
    return text[: limit // 2] + "\n[...]\n" + text[-limit // 2 :]


def show(value: object) -> str:
    try:
        return clip(repr(value), 2000)
    except Exception:
        return f"<{type(value).__name__} that cannot be printed>"


def stack(frames: Iterable[tuple[FrameType, int]]) -> str:
    """Format frames, the outermost first, without those of the test runner."""
    kept = [
        (frame.f_code, line)
        for frame, line in frames
        if project.relative(frame.f_code.co_filename)
        or not any(part in frame.f_code.co_filename for part in _MACHINERY)
    ]
    del kept[_OUTER_FRAMES:-_INNER_FRAMES]
    summary = [traceback.FrameSummary(code.co_filename, line or 0, code.co_name) for code, line in kept]
    text = "".join(traceback.format_list(summary))
    return "Traceback (most recent call last):\n" + text.replace(project.ROOT + "/", "") if text else ""


def describe(error: BaseException, causes: int = 2) -> str:
    last = "".join(traceback.format_exception_only(type(error), error))
    text = stack(traceback.walk_tb(error.__traceback__)) + clip(last.replace(project.ROOT + "/", ""))
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    if cause is not None and causes:
        text = describe(cause, causes - 1) + "\n\nThat led to:\n\n" + text
    return text.rstrip()


def outcome(error: BaseException) -> str:
    wrong = isinstance(error, AssertionError) or type(error).__name__ in ("Failed", "DocTestFailure")
    return "fail" if wrong else "error"


def missing_package(error: BaseException) -> dict[str, str] | None:
    """Name the package that an import needs, unless the import looks misspelt."""
    if not isinstance(error, ModuleNotFoundError) or not error.name or "." in error.name:
        return None
    import difflib
    import pkgutil

    known = [module.name for module in pkgutil.iter_modules()] + list(sys.builtin_module_names)
    if difflib.get_close_matches(error.name, known, 1, 0.85):
        return None
    files = [project.relative(frame.f_code.co_filename) for frame, _ in traceback.walk_tb(error.__traceback__)]
    return {"name": error.name, "importer": next(filter(None, reversed(files)), "")}


def asserted_equal(error: BaseException) -> tuple[object, object] | None:
    """Return the arguments of the unittest assertEqual that raised error, if one did."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_name in ("assertEqual", "assertAlmostEqual") and "first" in frame.f_locals:
            return frame.f_locals["first"], frame.f_locals.get("second")
    return None


def values(compared: tuple[object, object] | None) -> Result:
    """Read a comparison in the usual order: the actual value, then the expected one."""
    return {"actual": show(compared[0]), "expected": show(compared[1])} if compared else {}
