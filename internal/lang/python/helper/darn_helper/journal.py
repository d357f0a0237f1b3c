"""Undoes what a candidate does to the project's files, so that the next cannot see it."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from typing import Any

from . import project

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
# For each audit event, the positions of its paths and of the folder descriptors that they start from.
_EVENTS: dict[str, tuple[tuple[int, int | None], ...]] = {
    "open": ((0, None),),
    "os.mkdir": ((0, 2),),
    "os.remove": ((0, 1),),
    "os.rename": ((0, 2), (1, 3)),
    "os.rmdir": ((0, 1),),
    "os.symlink": ((1, 2),),
    "os.truncate": ((0, None),),
    "sqlite3.connect": ((0, None),),
}


class Journal:
    """Saves each file before its first change. It is kept on disk, to outlive a crash."""

    def __init__(self) -> None:
        self._folder = tempfile.mkdtemp()
        self._saved: set[str] = set()
        self._busy = False

    def watch(self) -> None:
        sys.addaudithook(self._audit)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event not in _EVENTS or self._busy or event == "open" and not args[2] & _WRITING:
            return
        self._busy = True
        try:
            for name, folder in _EVENTS[event]:
                if not isinstance(args[name], int):
                    start = "" if folder is None or args[folder] < 0 else f"/proc/self/fd/{args[folder]}"
                    self._save(os.path.realpath(os.path.join(start, os.fsdecode(args[name]))))
        except Exception:
            # The test's own call should report a bad path, not this hook.
            pass
        finally:
            self._busy = False

    def _save(self, path: str) -> None:
        if path in self._saved or not path.startswith(project.ROOT + "/") or "__pycache__" in path:
            return
        entry = os.path.join(self._folder, f"{len(self._saved):09}")
        self._saved.add(path)
        os.mkdir(entry)
        if os.path.isdir(path):
            os.mkdir(entry + "/content")
        elif os.path.exists(path):
            shutil.copy2(path, entry + "/content")
        os.symlink(path, entry + "/path")

    def undo_own(self) -> None:
        """Undo this process's changes."""
        if self._saved:
            self.undo()

    def undo(self) -> None:
        self._busy = True
        for name in sorted(os.listdir(self._folder), reverse=True):
            entry = os.path.join(self._folder, name)
            try:
                _put_back(entry + "/content", os.readlink(entry + "/path"))
            except OSError:
                pass
            shutil.rmtree(entry, ignore_errors=True)
        self._saved.clear()
        self._busy = False


def _put_back(content: str, path: str) -> None:
    if os.path.isdir(content):
        os.makedirs(path, exist_ok=True)
    elif os.path.exists(content):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        shutil.copy2(content, path)
    elif os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    else:
        os.remove(path)
