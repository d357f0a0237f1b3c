"""Runs a program and then its harness in one namespace."""

from __future__ import annotations

import ast
import os
import sys
import traceback
from types import CodeType, ModuleType

from . import failure, project
from .failure import Result


def new_main(path: str) -> ModuleType:
    """Return a fresh __main__ module, as `python path` would make."""
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = os.path.join(project.ROOT, path)
    sys.argv = [path]
    return module


def compile_file(path: str, text: bytes | ast.Module) -> CodeType:
    return compile(text, os.path.join(project.ROOT, path), "exec", dont_inherit=True)


def read(path: str) -> bytes:
    with open(os.path.join(project.ROOT, path), "rb") as file:
        return file.read()


class Harness:
    def __init__(self, path: str, text: bytes) -> None:
        import linecache

        self._path = path
        self._operands: list[object] = [None, None]
        self._compared: set[int] = set()
        tree = ast.parse(text, path)
        for node in ast.walk(tree):
            if isinstance(node, ast.Assert):
                self._record_operands(node)
        self._code = compile_file(path, ast.fix_missing_locations(tree))
        # The harness need not be a file of the view, and a traceback should quote it.
        lines = [line.decode(errors="replace") for line in text.splitlines(True)]
        linecache.cache[self._code.co_filename] = (len(text), None, lines, self._code.co_filename)
        project.claim(self._code.co_filename, path)

    def _record_operands(self, node: ast.Assert) -> None:
        """Turn `assert a == b` into `assert keep(0, a) == keep(1, b)`."""
        test = node.test
        if isinstance(test, ast.Compare) and len(test.ops) == 1 and isinstance(test.ops[0], (ast.Eq, ast.Is)):
            test.left, test.comparators[0] = (
                ast.copy_location(
                    ast.Call(ast.Name("__darn_keep__", ast.Load()), [ast.Constant(side), value], []), value
                )
                for side, value in enumerate((test.left, test.comparators[0]))
            )
            self._compared.update(range(node.lineno, (node.end_lineno or node.lineno) + 1))

    def _keep(self, side: int, value: object) -> object:
        self._operands[side] = value
        return value

    def run(self, program: CodeType, module: ModuleType, explain: bool) -> Result:
        namespace = vars(module)
        try:
            exec(program, namespace)
            namespace["__darn_keep__"] = self._keep
            exec(self._code, namespace)
        except BaseException as error:
            return self._judge(error, program, explain)
        return {"outcome": "pass"}

    def _judge(self, error: BaseException, program: CodeType, explain: bool) -> Result:
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        # unittest.main() ends a harness with an exit. The program may not do so.
        if isinstance(error, SystemExit) and not error.code and all(f != program.co_filename for f, _ in frames):
            return {"outcome": "pass"}
        result: Result = {"outcome": failure.outcome(error)}
        if explain:
            result.update(message=failure.describe(error), file=self._path)
            file, line = frames[-1]
            if isinstance(error, AssertionError) and file == self._code.co_filename and line in self._compared:
                result.update(failure.values((self._operands[0], self._operands[1])))
        return result
