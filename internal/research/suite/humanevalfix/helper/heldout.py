"""Compares a program with its reference on HumanEvalPlus's extra inputs.

This text follows the program in one file, so it defines a single name.
"""


def _darn_compare(
    program: "dict[str, object]", entry_point: str, reference: str, task_base64: str
) -> None:
    import base64
    import copy
    import json
    import math
    import signal
    import sys
    import time

    # All in seconds of CPU time. The reference is naive and some inputs are
    # huge; an input that it cannot answer in time has no expected value.
    reference_budget = 0.05
    total_reference_budget = 5.0
    program_budget = 2.0

    class OutOfTime(BaseException):
        pass

    def expire(_number: int, _frame: object) -> None:
        raise OutOfTime

    def call(function: object, arguments: "list[object]", budget: float) -> object:
        assert callable(function), f"{entry_point} is not a function"
        arguments = copy.deepcopy(arguments)
        signal.setitimer(signal.ITIMER_VIRTUAL, budget)
        try:
            return function(*arguments)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def same(expected: object, actual: object) -> bool:
        if expected == actual:
            return True
        if isinstance(expected, float) and isinstance(actual, (int, float)):
            both_nan = math.isnan(expected) and math.isnan(actual)
            return both_nan or math.isclose(expected, actual, abs_tol=tolerance)
        if isinstance(expected, (list, tuple)) and isinstance(actual, type(expected)):
            return len(expected) == len(actual) and all(map(same, expected, actual))
        return False

    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    task = json.loads(base64.b64decode(task_base64))
    tolerance = task.get("atol") or 1e-6
    oracle: dict[str, object] = {"__name__": "reference"}
    exec(reference, oracle)  # noqa: S102
    signal.signal(signal.SIGVTALRM, expire)

    compared, spent = 0, 0.0
    for arguments in task["plus_input"]:
        if spent > total_reference_budget:
            break
        started = time.process_time()
        try:
            expected = call(oracle[entry_point], arguments, reference_budget)
        except (Exception, OutOfTime):  # noqa: BLE001, S112
            continue
        finally:
            spent += time.process_time() - started
        try:
            actual = call(program[entry_point], arguments, program_budget)
        except OutOfTime:
            raise AssertionError(f"no answer for {arguments!r:.200}") from None
        assert same(expected, actual), (
            f"for {arguments!r:.200}: expected {expected!r:.200}, got {actual!r:.200}"
        )
        compared += 1
    assert compared > 0, "the reference answers none of the inputs"
