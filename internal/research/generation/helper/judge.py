"""Runs generated samples against their tests, each in a fork of this process.

A request is a budget in seconds, a sample and its tests. The answer is the type
and message of the exception that ended it and where that was raised, or one empty field.
"""

# ruff: noqa: BLE001, S102, SIM905
import collections  # noqa: F401  (the usual imports are paid for once)
import heapq  # noqa: F401
import importlib.util
import json
import math  # noqa: F401
import os
import random
import re
import select
import shutil
import signal
import string  # noqa: F401
import sys
import tempfile
import typing
import warnings

COMMON_MODULES = """array bisect cmath collections copy dataclasses datetime decimal enum fractions functools
    hashlib heapq itertools math operator pathlib queue random re statistics string sys time typing""".split()
PASSED = [""]
TIMED_OUT = ["TimeoutError", "", ""]


def importable(name: str) -> bool:
    """Asks this Python, and not tidy's index, whether an import can define a name."""
    if name in ("np", "pd") or importlib.util.find_spec(name):
        return True
    return any(name in dir(importlib.import_module(module)) for module in COMMON_MODULES)


def origin(error: BaseException, sample: str) -> str:
    """Says whether the tests, a raise statement of the sample, a missing import or other code failed."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    if not trace or trace.tb_frame.f_code.co_filename != "<sample>":
        return "tests" if trace and trace.tb_frame.f_code.co_filename == "<tests>" else ""
    missing = re.match(r"name '(\w+)' is not defined", str(error)) if type(error) is NameError else None
    if missing and importable(missing[1]):
        return "importable"
    line = "".join(sample.split("\n")[trace.tb_lineno - 1 : trace.tb_lineno]).strip()
    return "raise" if line.startswith("raise ") or ": raise " in line else ""


def attempt(sample: str, tests: str) -> list[str]:
    try:
        names: dict[str, object] = {"__name__": "sample"}
        sys.modules["sample"] = sys.modules[__name__]  # dataclasses look their module up
        exec(compile(sample, "<sample>", "exec", dont_inherit=True), names)
        exec(compile(tests, "<tests>", "exec", dont_inherit=True), names)
    except BaseException as error:
        return [type(error).__name__, str(error)[:300], origin(error, sample)]
    return PASSED


def judge(budget: float, sample: str, tests: str, channels: list[int]) -> list[str]:
    folder = tempfile.mkdtemp()
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.setpgid(0, 0)
            for channel in [reader, *channels]:
                os.close(channel)
            os.chdir(folder)
            random.seed(0)
            # CPU time, so that a busy machine fails nothing. The signal is fatal, so no sample can catch it.
            signal.setitimer(signal.ITIMER_PROF, budget)
            encode, write, pid = json.dumps, os.write, os.getpid()
            verdict = attempt(sample, tests)
            if os.getpid() == pid:
                write(writer, encode(verdict).encode())
        finally:
            os._exit(0)
    os.close(writer)
    ended = select.select([reader], [], [], 10 * budget + 5)[0]
    answer = os.read(reader, 1 << 16) if ended else b""
    os.close(reader)
    for kill in (os.killpg, os.kill):
        try:
            kill(child, signal.SIGKILL)
        except OSError:
            continue
    status = os.waitpid(child, 0)[1]
    shutil.rmtree(folder, ignore_errors=True)
    if answer:
        return typing.cast("list[str]", json.loads(answer))
    if not ended or os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGPROF:
        return TIMED_OUT
    return ["Crash", "the process ended before its tests did", ""]


def main() -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    warnings.simplefilter("ignore")
    while sizes := requests.readline().split():
        budget, sample, tests = (requests.read(int(size)).decode(errors="replace") for size in sizes)
        verdict = judge(float(budget), sample, tests, [requests.fileno(), answers.fileno()])
        fields = [field.encode(errors="replace") for field in verdict]
        answers.write(b" ".join(b"%d" % len(field) for field in fields) + b"\n" + b"".join(fields))
        answers.flush()


main()
