"""Screens pytest's tests: by a plain call where that is all pytest would do."""

from __future__ import annotations

import inspect
import os
from typing import Any, Callable

import pytest
from _pytest.assertion import util as assertion

from . import failure, project
from .failure import Result
from .pytest_plugin import Plugin, file_of
from .screen_project import ProjectEngine
from .server import Server
from .session import Session
from .state import Snapshot
from .tracing import CallTracer

_RUN_HOOKS = (
    "pytest_runtest_protocol",
    "pytest_runtest_setup",
    "pytest_runtest_call",
    "pytest_runtest_teardown",
    "pytest_runtest_makereport",
    "pytest_pyfunc_call",
)


class ScreenPlugin(Plugin):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.explain = True
        self._calls = CallTracer()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        ran_at_import = self._calls.stop()
        plugins = session.config.pluginmanager
        if plugins.has_plugin("terminalreporter"):
            setattr(plugins.get_plugin("terminalreporter"), "_add_stats", lambda *_: None)
        Server(self.session, _Engine(self, session, ran_at_import)).serve()

    def pytest_runtest_protocol(self) -> None:  # type: ignore[override]
        """Leave timing and reporting to the server."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self) -> None:
        if not self.explain:
            setattr(assertion, "_reprcompare", None)

    def describe(self, excinfo: pytest.ExceptionInfo[BaseException], style: object = None) -> str:
        return super().describe(excinfo) if self.explain else ""


def _parameters(item: pytest.Item) -> dict[str, object]:
    return dict(getattr(getattr(item, "callspec", None), "params", {}))


def _fixtures(item: pytest.Item) -> list[Any]:
    """Return the definitions of an item's fixtures, which plain parameters are not."""
    definitions = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
    return [found[-1] for found in definitions.values() if found[-1].func.__name__ != "get_direct_param_fixture_func"]


def _plain_call(item: pytest.Item) -> Callable[[], object] | None:
    if type(item) is not pytest.Function or _fixtures(item):
        return None
    function, parameters = item.function, _parameters(item)
    if any(mark.name != "parametrize" for mark in item.iter_markers()) or set(item.fixturenames) - set(parameters):
        return None
    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        return None
    owner, name = item.cls, item.originalname
    if owner is None:
        return lambda: function(**parameters)
    return lambda: getattr(owner(), name)(**parameters)


def _is_repeatable(item: pytest.Item) -> bool:
    """Report whether an item can run again in one process as if for the first time."""
    if not isinstance(item, pytest.Function):
        return False
    return all(
        str(fixture.func.__module__).startswith("_pytest.")
        or (fixture.scope == "function" and project.relative(inspect.unwrap(fixture.func).__code__.co_filename))
        for fixture in _fixtures(item)
    )


def _needs_protocol(config: pytest.Config) -> bool:
    """Report whether the project has a say in how every test runs."""
    filters = [*config.getini("filterwarnings"), *(config.getoption("pythonwarnings", None) or ())]
    return any(rule.strip().startswith("e") for rule in filters) or any(
        project.relative(hook.function.__code__.co_filename)
        for name in _RUN_HOOKS
        for hook in getattr(config.hook, name).get_hookimpls()
    )


class _Engine(ProjectEngine):
    def __init__(self, plugin: ScreenPlugin, session: pytest.Session, ran_at_import: set[int] | None) -> None:
        self._plugin, self._session = plugin, session
        items = {item.nodeid: item for item in session.items}
        plain = not _needs_protocol(session.config)
        self._calls = {test: _plain_call(item) if plain else None for test, item in items.items()}
        # Each test's parameters are watched apart, so that only those in use are checked.
        modules = project.loaded()
        self._parameters = {test: Snapshot(_parameters(item).values(), modules) for test, item in items.items()}
        self._repeatable = {
            test: _is_repeatable(item) and self._parameters[test].complete for test, item in items.items()
        }
        self._ran: list[str] = []
        unwatched = {seen for snapshot in self._parameters.values() for seen in snapshot.data}
        super().__init__(items, ran_at_import, unwatched)

    def run_test(self, test: str, following: str | None) -> Result:
        self._ran.append(test)
        plugin, item, call = self._plugin, self.tests[test], self._calls[test]
        plugin.explain = self.thorough
        if call is None:
            return self._run_protocol(item, following)
        plugin.reset(item)
        compare = plugin.pytest_assertrepr_compare if self.thorough else None
        setattr(assertion, "_reprcompare", compare)
        try:
            call()
        except (pytest.skip.Exception, pytest.xfail.Exception):
            plugin.result["outcome"] = "skip"
        except BaseException as error:
            plugin.failed(error, failure.describe(error) if self.thorough else "")
            if type(error).__name__ == "SkipTest":
                plugin.result["outcome"] = "skip"
        return plugin.result

    def _run_protocol(self, item: pytest.Item, following: str | None) -> Result:
        self._plugin.reset(item)
        successor = self.tests[following] if following is not None and self._calls[following] is None else None
        if type(item) is pytest.Function and item.cls is not None:
            # Each run of a method gets a new instance.
            vars(item).pop("_instance", None)
            setattr(item, "_obj", None)
        try:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=successor)
        except BaseException as error:
            return {"outcome": "error", "message": failure.describe(error), "file": file_of(item), "spent": True}
        getattr(item, "_report_sections").clear()
        return self._plugin.result

    def reset(self) -> bool:
        ran, self._ran = self._ran, []
        if any(self._calls[test] is None for test in ran):
            # A trial that stopped early has left fixtures set up for its next test.
            getattr(self._session, "_setupstate").teardown_exact(None)
            os.environ.pop("PYTEST_CURRENT_TEST", None)
        return all(self._repeatable[test] and self._parameters[test].restore() for test in ran) and super().reset()
