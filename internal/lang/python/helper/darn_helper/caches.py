"""Keeps functools' caches from hiding code from a test's coverage."""

from __future__ import annotations

import functools
import gc
import sys
from typing import Any

from . import project
from .tracing import Lines, merge, new_lines

_LRU_CACHE = type(functools.lru_cache(None)(len))


class _Filled:
    """A cache that held results when it was found, which may have to stay the same objects."""

    def __init__(self, cache: Any) -> None:
        self.cache = cache
        self.hits: int = cache.cache_info().hits
        self.misses = 0
        self.lines = new_lines()

    def account(self, lines: Lines) -> None:
        """Credit a test that got a cached result with the lines of those that computed one."""
        info = self.cache.cache_info()
        if info.misses != self.misses:
            merge(self.lines, lines)
        if info.hits != self.hits:
            merge(lines, self.lines)
        self.hits, self.misses = info.hits, info.misses


class Caches:
    """The project's cached functions, those that tests import late among them."""

    def __init__(self) -> None:
        self._empty: list[Any] = []
        self._filled: list[_Filled] = []
        self._known: set[int] = set()
        self._imported = 0
        self._modules: set[str] = set()
        self._find()
        for filled in self._filled:
            filled.account(new_lines())

    def before_test(self) -> None:
        for cache in self._empty:
            cache.cache_clear()

    def after_test(self, lines: Lines) -> None:
        """Add to a test's lines what the caches spared it."""
        self._find()
        for filled in self._filled:
            filled.account(lines)

    def _find(self) -> None:
        # Searching the heap is slow, so it takes a new module of the project.
        if len(sys.modules) == self._imported:
            return
        self._imported = len(sys.modules)
        before, self._modules = self._modules, set(project.loaded())
        if self._modules == before:
            return
        for obj in gc.get_objects():
            if type(obj) is _LRU_CACHE and obj.__module__ in self._modules and id(obj) not in self._known:
                self._known.add(id(obj))
                if obj.cache_info().currsize:
                    self._filled.append(_Filled(obj))
                else:
                    self._empty.append(obj)
