"""Notices, and where it can undoes, what a candidate changed in the process."""

from __future__ import annotations

import copyreg
import functools
import gc
import os
import sys
import tempfile
import threading
import types
from collections import OrderedDict, defaultdict, deque
from operator import is_
from typing import Any, Container, Iterable

from . import project

# Past this many references, checking them costs more than a fork.
_MAX_REFERENCES = 60_000

_RESTORABLE = (dict, list, set, deque, defaultdict, OrderedDict)
_VALUES = frozenset((type(None), bool, int, float, complex, str, bytes, range, slice, object, type(...)))
_HOLDERS = (tuple, frozenset, property, staticmethod, classmethod, functools.partial)
_HOLDERS_EXACT = (types.MethodType, types.MappingProxyType)
_INERT = (
    types.CodeType,
    types.GetSetDescriptorType,
    types.MemberDescriptorType,
    types.WrapperDescriptorType,
    types.MethodDescriptorType,
    type(NotImplemented),
)
# Libraries whose objects are values, or hold nothing that decides a test.
_INERT_LIBRARIES = frozenset(
    "__future__ _abc _collections _frozen_importlib _frozen_importlib_external _pytest _struct _thread dataclasses "
    "datetime decimal fractions inspect logging operator pathlib pluggy re typing uuid zoneinfo".split()
)
_TRANSPARENT_BASES = frozenset((*_VALUES, *_RESTORABLE, *_HOLDERS))
_LRU_CACHE = type(functools.lru_cache(None)(len))


@functools.lru_cache(None)
def _hides_state(kind: type) -> bool:
    """Report whether a type keeps state in C, where the collector cannot show it."""
    native = (types.WrapperDescriptorType, types.MethodDescriptorType)
    return any(
        isinstance(member, native) and member.__objclass__ is base
        for base in kind.__mro__
        if base not in _TRANSPARENT_BASES and not issubclass(base, BaseException) and base.__module__ != "typing"
        for member in vars(base).values()
    )


def _same(a: list[Any], b: list[Any]) -> bool:
    return len(a) == len(b) and all(map(is_, a, b))


class Snapshot:
    """The mutable objects that some roots reach, and what each of them holds.

    Other people's modules are watched one level deep. An object that cannot be
    seen into, such as an iterator or an array, makes the snapshot incomplete.
    """

    def __init__(self, roots: Iterable[object], modules: Container[str], skip: Iterable[int] = ()) -> None:
        self.complete = True
        self._seen = set(skip)
        self._modules = modules
        self._reaches_code = False
        self._watched: list[Any] = []
        self._classes: dict[int, type] = {}
        self._caches: list[tuple[Any, int]] = []
        pending = list(roots)
        visits = 0
        while pending and self.complete:
            obj = pending.pop()
            visits += 1
            self.complete = visits < _MAX_REFERENCES
            if type(obj) not in _VALUES and id(obj) not in self._seen:
                self._seen.add(id(obj))
                pending.extend(self._visit(obj))
        self._sized = [obj for obj in self._watched if type(obj) in _RESTORABLE]
        # The ids of plain data, which no other snapshot needs to watch as well.
        self.data = set() if self._reaches_code else {id(obj) for obj in self._sized}
        self._sizes = list(map(len, self._sized))
        self._held = gc.get_referents(*self._watched)
        self._copies = [(obj, gc.get_referents(obj), _copy(obj)) for obj in self._watched]

    def _visit(self, obj: Any) -> Iterable[object]:
        kind: Any = type(obj)
        self._reaches_code |= issubclass(kind, (types.ModuleType, type, types.FunctionType))
        if issubclass(kind, types.ModuleType):
            namespace = object.__getattribute__(obj, "__dict__")
            self._watched.append(namespace)
            self._seen.add(id(namespace))
            return [v for k, v in namespace.items() if k != "__builtins__"] if project.file_of(obj) else ()
        if issubclass(kind, type):
            return self._visit_class(obj)
        if kind is types.FunctionType:
            cells = obj.__closure__ or ()
            if project.relative(obj.__code__.co_filename) or "__wrapped__" in vars(obj):
                return [vars(obj), obj.__defaults__, obj.__kwdefaults__, *cells]
            return cells
        if kind is types.BuiltinFunctionType or kind is types.MethodType:
            owner = obj.__self__
            shared = owner is getattr(sys.modules.get("random"), "_inst", None)
            return [getattr(obj, "__func__", None), None if shared else owner]
        if kind is _LRU_CACHE:
            self._caches.append((obj, obj.cache_info().currsize))
            return [obj.__wrapped__]
        library = str(kind.__module__).partition(".")[0]
        if kind in _INERT or library in _INERT_LIBRARIES and kind.__module__ not in self._modules:
            return ()
        if kind.__name__ in ("GenericAlias", "UnionType", "_tuplegetter"):
            return ()
        if kind in _HOLDERS or kind in _HOLDERS_EXACT:
            return gc.get_referents(obj)
        if kind is not types.CellType and _hides_state(kind):
            self.complete = False
            return ()
        # Asking for an instance's dictionary makes it, so that it stays the same one.
        attributes = object.__getattribute__(obj, "__dict__") if kind.__dictoffset__ else None
        self._watched.append(obj)
        return [attributes, *gc.get_referents(obj)]

    def _visit_class(self, kind: type) -> Iterable[object]:
        if kind.__module__ not in self._modules:
            return ()
        # The first copy of an instance would otherwise add to its class.
        getattr(copyreg, "_slotnames")(kind)
        namespace = gc.get_referents(vars(kind))[0]
        self._watched.append(namespace)
        self._classes[id(namespace)] = kind
        return [*namespace.values(), *kind.__bases__]

    def unchanged(self) -> bool:
        for cache, size in self._caches:
            if not size:
                cache.cache_clear()
            elif cache.cache_info().currsize != size:
                return False
        return list(map(len, self._sized)) == self._sizes and _same(gc.get_referents(*self._watched), self._held)

    def restore(self) -> bool:
        """Undo every change, and report whether that worked."""
        if self.unchanged():
            return True
        for obj, held, copy in self._copies:
            if copy is not None and not _same(gc.get_referents(obj), held):
                _put_back(obj, copy, self._classes.get(id(obj)))
        return self.unchanged()


def _copy(obj: Any) -> Any:
    if type(obj) is types.CellType:
        return gc.get_referents(obj) or None
    return obj.copy() if type(obj) in _RESTORABLE else None


def _put_back(obj: Any, copy: Any, owner: type | None) -> None:
    if type(obj) is types.CellType:
        obj.cell_contents = copy[0]
    elif owner is not None:
        # Only the class's own methods keep the interpreter's caches true.
        for name in obj.keys() - copy.keys():
            type.__delattr__(owner, name)
        for name, value in copy.items():
            if name not in obj or obj[name] is not value:
                type.__setattr__(owner, name, value)
    elif isinstance(obj, dict):
        for key in obj.keys() - copy.keys():
            del obj[key]
        if list(obj) != list(copy) and "__spec__" not in copy:
            obj.clear()
        obj.update(copy)
    else:
        obj.clear()
        (obj.update if isinstance(obj, set) else obj.extend)(copy)


class Process:
    """A snapshot of some modules, and of what belongs to the whole interpreter."""

    def __init__(self, modules: Iterable[object], skip: Iterable[int] = ()) -> None:
        shared = [sys, sys.modules["builtins"], sys.path]
        # A worker has a temporary folder of its own, which this cached name would hide.
        tempfile.tempdir = None
        self._snapshot = Snapshot([*shared, *modules], project.loaded(), skip)
        random, decimal = sys.modules.get("random"), sys.modules.get("decimal")
        self._random = (random.setstate, random.getstate()) if random and hasattr(random, "getstate") else None
        self._decimal = decimal.getcontext().copy() if decimal and hasattr(decimal, "getcontext") else None
        self._recursion_limit = sys.getrecursionlimit()
        self._modules = set(sys.modules)
        self._surroundings: object = None

    def _observe(self) -> object:
        free = os.dup(0)
        os.close(free)
        streams = [getattr(stream, "closed", False) for stream in (sys.stdin, sys.stdout, sys.stderr)]
        digits = getattr(sys, "get_int_max_str_digits", int)()
        environment = getattr(os.environ, "_data").copy()
        return free, environment, os.getcwd(), threading.active_count(), sys.gettrace(), gc.isenabled(), streams, digits

    def enter(self) -> None:
        """Start on a fresh fork, in which the random module has seeded itself anew."""
        self._surroundings = self._observe()
        self._rewind()

    def _rewind(self) -> None:
        sys.setrecursionlimit(self._recursion_limit)
        if self._random:
            self._random[0](self._random[1])
        if self._decimal:
            sys.modules["decimal"].setcontext(self._decimal.copy())

    def restore(self) -> bool:
        """Undo what a candidate did, and report whether the process can take another."""
        if not self._snapshot.complete:
            return False
        self._rewind()
        if len(sys.modules) != len(self._modules):
            # Importing adds to packages, and that must not be undone.
            added = sys.modules.keys() - self._modules
            self._modules = set(sys.modules)
            stateful = any(project.file_of(sys.modules[name]) or name in ("random", "decimal") for name in added)
            if stateful or not added or not self._snapshot.unchanged():
                return False
        return self._snapshot.restore() and self._observe() == self._surroundings
