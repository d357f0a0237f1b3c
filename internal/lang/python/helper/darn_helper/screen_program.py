"""Screens a single program: each run gets a fresh namespace in a warm interpreter."""

from __future__ import annotations

import ast
import atexit
import linecache
import os
import re
import resource
import sys
import tempfile
import threading
from binascii import a2b_base64, b2a_base64
from types import CodeType, ModuleType
from typing import Any, NoReturn

from . import failure
from .clock import Clock
from .failure import Result
from .harness import Harness, compile_file, new_main, read
from .server import Engine, Patch, Server, Unbuildable, edited
from .session import Session
from .state import Process
from .tracing import LineTracer

_NUMBER = re.compile(rb"(-?\d+(?:\.\d+)?)")
# About as many frames as the helper puts below a program.
_OWN_FRAMES = 10


def screen(session: Session, program: dict[str, Any]) -> NoReturn:
    engine = _CasesEngine if program["cases"] is not None else _HarnessEngine
    Server(session, engine(program, session.request["cover"])).serve()


def _preload(texts: list[bytes]) -> list[ModuleType]:
    """Import the libraries that the program imports, so that no worker has to."""
    modules = []
    for text in texts:
        try:
            nodes = list(ast.walk(ast.parse(text)))
        except (SyntaxError, ValueError):
            continue
        names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
        for name in names:
            # A module beside the program is the user's code, which may do anything.
            beside = os.path.join(sys.path[0], name.partition(".")[0])
            if not (os.path.exists(beside) or os.path.exists(beside + ".py") or name == "__main__"):
                try:
                    __import__(name)
                    modules.append(sys.modules[name])
                except Exception:
                    pass
    return modules


class _ProgramEngine(Engine):
    memory = 512 << 20

    def __init__(self, program: dict[str, Any], cover: list[str] | None) -> None:
        self.path: str = program["path"]
        self.thorough = False
        self.code: CodeType
        self._text = read(self.path)
        self._tracer = LineTracer(cover, share_imports=False) if cover else None
        modules = _preload([self._text, a2b_base64(program["harness"] or "")])
        sys.setrecursionlimit(sys.getrecursionlimit() + _OWN_FRAMES)
        new_main(self.path)
        self._argv = sys.argv
        self._process = Process(modules)

    def enter(self) -> None:
        self._process.enter()

    def apply(self, patch: Patch, thorough: bool) -> None:
        text = edited(self._text, patch.get(self.path, []))
        try:
            self.code = compile_file(self.path, text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise Unbuildable(failure.describe(error)) from None
        self.thorough = thorough
        if thorough:
            lines = [line.decode(errors="replace") for line in text.splitlines(True)]
            linecache.cache[self.code.co_filename] = (0, None, lines, self.code.co_filename)

    def run(self, test: str, following: str | None, timer: Clock, budget: float) -> Result:
        module = new_main(self.path)
        self._argv[:] = sys.argv
        sys.argv = self._argv
        timer.start(budget)
        if self._tracer:
            self._tracer.start()
        result = self.execute(test, module)
        if self._tracer:
            sys.settrace(None)
            result["coverage"] = self._tracer.export(self._tracer.take())
        # Each case stands for a process of its own, so nothing may pass between them either.
        result["spent"] = bool(timer.overrun) or not self._restore()
        return result

    def _restore(self) -> bool:
        try:
            return self._process.restore()
        except Exception:
            return False

    def execute(self, test: str, module: ModuleType) -> Result:
        raise NotImplementedError

    def reset(self) -> bool:
        return True


class _HarnessEngine(_ProgramEngine):
    def __init__(self, program: dict[str, Any], cover: list[str] | None) -> None:
        self._harness = Harness(program["harness_path"], a2b_base64(program["harness"]))
        self.tests = {program["harness_path"]: None}
        super().__init__(program, cover)

    def execute(self, test: str, module: ModuleType) -> Result:
        result = self._harness.run(self.code, module, self.thorough)
        vars(module).clear()
        return result


def _may_match(expected: bytes, actual: bytes, tolerance: float) -> bool:
    """Report whether darn's judge could accept actual. It has the last word."""
    want, got = _NUMBER.split(expected), _NUMBER.split(actual)
    if len(want) != len(got) or any(a.split() != b.split() for a, b in zip(want[::2], got[::2])):
        return False
    pairs = ((float(a), float(b)) for a, b in zip(want[1::2], got[1::2]) if a != b)
    return not any(abs(a - b) > tolerance * 1.001 + abs(a) * 1e-15 for a, b in pairs)


class _CasesEngine(_ProgramEngine):
    """Gives a program real files as descriptors 0 and 1, however it gets at them."""

    def __init__(self, program: dict[str, Any], cover: list[str] | None) -> None:
        folder = tempfile.mkdtemp()
        self.tests = {}
        for number, case in enumerate(program["cases"]):
            path = os.path.join(folder, str(number))
            with open(path, "wb") as file:
                file.write(a2b_base64(case["input"]))
            self.tests[case["id"]] = (path, a2b_base64(case["output"]), case["max_output"])
        self._tolerance = float(program["tolerance"])
        self._output = os.open(os.path.join(folder, "output"), os.O_RDWR | os.O_CREAT | os.O_APPEND)
        self._null = os.open(os.devnull, os.O_RDWR)
        self._encoding: dict[str, Any] = {"encoding": sys.stdin.encoding, "errors": sys.stdin.errors}
        self._file_limit = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
        super().__init__(program, cover)

    def execute(self, test: str, module: ModuleType) -> Result:
        path, _, max_output = self.tests[test]
        source = os.open(path, os.O_RDONLY)
        os.dup2(source, 0)
        os.close(source)
        os.ftruncate(self._output, 0)
        os.dup2(self._output, 1)
        # A flood of output fails at the first write past the limit.
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_output, self._file_limit))
        streams = {name: getattr(sys, name) for name in ("stdin", "__stdin__", "stdout", "__stdout__")}
        stdin = open(0, closefd=False, newline="\n", **self._encoding)
        stdout = open(1, "w", closefd=False, newline="\n", **self._encoding)
        vars(sys).update(stdin=stdin, __stdin__=stdin, stdout=stdout, __stdout__=stdout)
        status, complaint = self._run_to_exit(module)
        for stream in (sys.stdout, stdout):
            try:
                stream.flush()
            except Exception:
                pass
        # This flushes the files that the program opened, as the interpreter's exit would.
        vars(module).clear()
        vars(sys).update(streams)
        # A program may have closed them, as `open(0).read()` does.
        os.dup2(self._null, 0)
        os.dup2(self._null, 1)
        return self._judge(test, status, complaint)

    def _run_to_exit(self, module: ModuleType) -> tuple[int, str]:
        status, complaint = 0, ""
        atexit._clear()
        try:
            try:
                exec(self.code, vars(module))
            finally:
                for thread in threading.enumerate() if threading.active_count() > 1 else ():
                    if not thread.daemon and thread is not threading.current_thread():
                        thread.join()
                atexit._run_exitfuncs()
        except SystemExit as stop:
            if isinstance(stop.code, int):
                status = stop.code & 0xFF
            elif stop.code is not None:
                status, complaint = 1, str(stop.code)
        except BaseException as error:
            status, complaint = 1, failure.describe(error) if self.thorough else type(error).__name__
        return status, complaint

    def _judge(self, test: str, status: int, complaint: str) -> Result:
        _, expected, max_output = self.tests[test]
        actual = os.pread(self._output, min(os.fstat(self._output).st_size, max_output), 0)
        if actual == expected and actual.strip():
            return {"outcome": "pass"}
        plausible = _may_match(expected, actual, self._tolerance)
        if not plausible and not self.thorough:
            return {"outcome": "error" if status and complaint else "fail"}
        execution = {"stdout": b2a_base64(actual, newline=False).decode(), "stderr": complaint, "status": status}
        return {"outcome": "pass" if plausible else "fail", "execution": execution}

    def died(self, test: str, status: int) -> Result:
        # Some programs end with os._exit, to save time.
        return self._judge(test, status, "") if status >= 0 else super().died(test, status)
