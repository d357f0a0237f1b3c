"""Undoes what a candidate does to the project's files, so that the next cannot see it."""

from __future__ import annotations

import contextlib
import os
import shutil
import stat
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
# These change what a link points at; the others change the link.
_FOLLOWING = ("open", "os.truncate", "sqlite3.connect")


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
            paths = []
            for name, folder in _EVENTS[event]:
                if not isinstance(args[name], int):
                    start = "" if folder is None or args[folder] < 0 else f"/proc/self/fd/{args[folder]}"
                    paths.append(_resolve(os.path.join(start, os.fsdecode(args[name])), event in _FOLLOWING))
            if event == "os.rename":
                self._save_moved(paths[0], paths[1])
            for path in paths:
                self._save(path)
        except Exception:
            # The test's own call should report a bad path, not this hook.
            pass
        finally:
            self._busy = False

    def _save_moved(self, old: str, new: str) -> None:
        """Save what a renamed folder holds, under both names: it moves with no event of its own."""
        if os.path.islink(old) or not (_in_project(old) or _in_project(new)):
            return
        # Undoing goes backwards, and must reach a folder before what it holds.
        for parent, folders, files in os.walk(old, topdown=False):
            for name in folders + files:
                path = os.path.join(parent, name)
                with contextlib.suppress(OSError):
                    self._save(new + path[len(old) :])
                    self._save(path)

    def _save(self, path: str) -> None:
        if path in self._saved or not _in_project(path) or "__pycache__" in path:
            return
        entry = os.path.join(self._folder, f"{len(self._saved):09}")
        self._saved.add(path)
        os.mkdir(entry)
        if _kind(path) == stat.S_IFDIR:
            os.mkdir(entry + "/content")
        elif os.path.lexists(path):
            shutil.copy2(path, entry + "/content", follow_symlinks=False)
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


def _in_project(path: str) -> bool:
    return path.startswith(project.ROOT + "/")


def _resolve(path: str, follow: bool) -> str:
    if follow:
        return os.path.realpath(path)
    parent, name = os.path.split(path.rstrip("/"))
    return os.path.normpath(os.path.join(os.path.realpath(parent), name))


def _kind(path: str) -> int:
    """Return the type of a file or of a link itself, and 0 if there is none."""
    return stat.S_IFMT(os.lstat(path).st_mode) if os.path.lexists(path) else 0


def _put_back(content: str, path: str) -> None:
    was, now = _kind(content), _kind(path)
    if now and (now != was or now == stat.S_IFLNK):
        if now == stat.S_IFDIR:
            shutil.rmtree(path)
        else:
            os.remove(path)
    if was == stat.S_IFDIR:
        os.makedirs(path, exist_ok=True)
    elif was:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        shutil.copy2(content, path, follow_symlinks=False)
