"""Tells the project's files from all others, and makes imports find them."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Callable, Sequence

ROOT = os.getcwd()
HELPER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

_SPAWN_EVENTS = frozenset(("subprocess.Popen", "os.system", "os.exec", "os.fork", "os.forkpty", "os.posix_spawn"))
_relative: dict[str, str] = {}


def _within(path: str, root: str) -> bool:
    installed = "/site-packages" in path[len(root) :] or "/lib/python3" in path[len(root) :]
    return (path + "/").startswith(root + "/") and not installed


def relative(filename: str) -> str:
    """Return the path of a project's file from the root, and "" for any other."""
    known = _relative.get(filename)
    if known is None:
        path = os.path.normpath(os.path.join(ROOT, filename))
        ours = _within(path, ROOT) and not filename.startswith("<") and os.path.isfile(path)
        known = _relative[filename] = os.path.realpath(path)[len(ROOT) + 1 :] if ours else ""
    return known


def claim(filename: str, path: str) -> None:
    """Count code as the project's although its file may not exist."""
    _relative[filename] = path


def file_of(module: object) -> str:
    """Return a module's file if it is the project's, without waking a lazy module."""
    if not issubclass(type(module), ModuleType):
        return ""
    filename = object.__getattribute__(module, "__dict__").get("__file__")
    return relative(filename) if isinstance(filename, str) else ""


def loaded() -> dict[str, ModuleType]:
    """Return the project's modules that have been imported, by name."""
    return {name: module for name, module in list(sys.modules.items()) if file_of(module)}


def on_spawn(callback: Callable[[], None]) -> None:
    """Call back when a process is started: it sees neither tracer nor swapped code."""

    def audit(event: str, _args: object) -> None:
        if event in _SPAWN_EVENTS:
            callback()

    sys.addaudithook(audit)


class _CopyFinder:
    """Sends imports that an editable install points at the original to the copy."""

    def __init__(self, origin: str) -> None:
        self.origin = origin

    def moved(self, path: str) -> str:
        real = os.path.realpath(path)
        return ROOT + real[len(self.origin) :] if _within(real, self.origin) else path

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        from importlib.util import spec_from_file_location

        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is None:
                continue
            if spec.has_location and spec.origin:
                copy = self.moved(spec.origin)
                if copy != spec.origin and os.path.exists(copy):
                    return spec_from_file_location(name, copy)
            elif spec.submodule_search_locations:
                folders = list(spec.submodule_search_locations)
                if folders != [self.moved(folder) for folder in folders]:
                    spec.submodule_search_locations = [self.moved(folder) for folder in folders]
            return spec
        return None


def enter(origin: str, import_cwd: bool) -> None:
    """Set up imports for a project whose real home is origin."""
    if import_cwd:
        sys.path.insert(0, ROOT)
    if origin in ("", ROOT):
        return
    import importlib.util  # noqa: F401 - the finder must not import while it is finding

    # Nothing keeps a copy's interpreter from writing into the user's environment.
    sys.dont_write_bytecode = True
    finder = _CopyFinder(origin)
    moved = [finder.moved(entry) for entry in sys.path]
    inherited = [new for old, new in zip(sys.path, moved) if old != new]
    sys.path[:] = moved
    sys.meta_path.insert(0, finder)
    if inherited:
        inherited.append(os.environ.get("PYTHONPATH", ""))
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, inherited))
