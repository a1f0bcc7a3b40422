"""Reports what unittest's runner, and so Django's, loads and runs."""

from __future__ import annotations

import os
import sys
import time
import traceback
import unittest
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from . import run


def watch() -> None:
    original = unittest.TextTestRunner.run

    def run_watched(self: unittest.TextTestRunner, test: Any) -> Any:
        if run.inside_a_test():
            return original(self, test)
        if "pick" in run.plan and _can_run_alone(test):
            test = unittest.TestSuite(case for case in _cases(test) if run.picks(_identify(case)))
        _report_plan(list(_cases(test)))
        unittest.TestCase.run = _run_case  # type: ignore[method-assign, assignment]
        self.failfast = self.failfast or run.plan["bail"]
        make_result = self._makeResult
        vars(self)["_makeResult"] = lambda: _Results(make_result()).result
        return original(self, test)

    unittest.TextTestRunner.run = run_watched  # type: ignore[method-assign]


_run_plainly = unittest.TestCase.run
# Tests that freeze the clock replace the name, in every module that holds it.
_CLOCK = (time.perf_counter,)


def _run_case(case: unittest.TestCase, result: Any = None) -> Any:
    """Hits are attributed here, not by the result, which under Django's --parallel is in another process."""
    if run.inside_a_test():
        return _run_plainly(case, result)
    run.hand_to(_identify(case))
    try:
        return _run_plainly(case, result)
    finally:
        run.hand_to(None)


def _can_run_alone(suite: Any) -> bool:
    """Under Django's --parallel, the suite is what gives each test its database."""
    return not hasattr(suite, "subsuites")


def _cases(suite: Any) -> Iterator[unittest.TestCase]:
    if isinstance(suite, unittest.TestCase):
        yield suite
    elif isinstance(suite, unittest.BaseTestSuite):
        for test in suite:
            yield from _cases(test)


def _file_of(module: str) -> str:
    file = getattr(sys.modules.get(module), "__file__", None)
    if file is None:
        paths = (os.path.join(folder, *module.split(".")) + ".py" for folder in sys.path)
        file = next(filter(os.path.exists, paths), module)
    return run.project_path(file)


def _identify(test: Any) -> dict[str, object]:
    module = type(test).__module__
    if module == "unittest.loader":
        # It stands for a module that failed to load, or that skipped itself.
        return {"file": _file_of(test._testMethodName), "name": ""}
    if module == "unittest.suite":
        # It stands for a class's or a module's set-up, and reads "setUpClass (tests.test_a.Case)".
        hook, _, place = str(test).rstrip(")").partition(" (")
        module, _, owner = (place, "", "") if place in sys.modules else place.rpartition(".")
        return {"file": _file_of(module), "name": owner or hook}
    name = test.id() if module == "doctest" else f"{type(test).__qualname__}::{test._testMethodName}"
    return {"file": _file_of(module), "name": name}


def _report_plan(cases: list[unittest.TestCase]) -> None:
    planned = [_identify(case) for case in cases]
    selection = [f"`{' '.join(sys.argv[1:])}` in the command"] if sys.argv[1:] else []
    run.emit("session", framework="unittest", selection=selection)
    run.emit("planned", tests=planned)
    for file in {test["file"] for test in planned}:
        run.emit("collected", file=file)

    kept = {(type(case), case._testMethodName) for case in cases}
    modules = {type(case).__module__ for case in cases} - {"unittest.loader", "doctest"}
    by = " or ".join(selection) or "`load_tests` or a suite built by hand"
    left_out = [
        {
            "file": _file_of(module),
            "name": f"{owner.__qualname__}::{name}",
            "markers": _tags(owner, name),
            "by": by,
        }
        for module in modules & sys.modules.keys()
        for owner in list(vars(sys.modules[module]).values())
        if isinstance(owner, type) and issubclass(owner, unittest.TestCase) and owner.__module__ == module
        for name in unittest.TestLoader().getTestCaseNames(owner)
        if (owner, name) not in kept
    ]
    functions = [
        {
            "file": _file_of(module),
            "name": name,
            "markers": [],
            "by": "unittest, which runs no plain function,",
        }
        for module in modules & sys.modules.keys()
        for name, value in list(vars(sys.modules[module]).items())
        if name.startswith("test_") and name != "test_suite" and isinstance(value, FunctionType)
        if value.__module__ == module and not value.__code__.co_argcount
    ]
    run.emit("left-out", tests=left_out + functions)
    if not cases:
        run.emit("nothing-to-run")


def _tags(owner: type, name: str) -> list[str]:
    """Django's markers."""
    return [
        str(tag) for holder in (owner, getattr(owner, name)) for tag in getattr(holder, "tags", None) or ()
    ]


class _Results:
    def __init__(self, result: Any) -> None:
        self.result = result
        self._outcome: dict[str, object] | None = None
        self._started = 0.0
        self._listen("startTest", self._start)
        self._listen("stopTest", self._stop)
        self._listen("addError", self._fail)
        self._listen("addFailure", self._fail)
        self._listen("addSubTest", lambda test, _subtest, error: self._fail(test, error) if error else None)
        self._listen("addSkip", lambda test, _reason: self._note(test, {"outcome": "skipped"}))
        self._listen(
            "addExpectedFailure", lambda test, _error: self._note(test, {"outcome": "expected-failure"})
        )
        self._listen(
            "addUnexpectedSuccess",
            lambda test: self._fail(test, (AssertionError, AssertionError("Unexpected success"), None)),
        )

    def _listen(self, name: str, listener: Callable[..., object]) -> None:
        original = getattr(self.result, name)

        def method(*arguments: Any) -> Any:
            listener(*arguments)
            return original(*arguments)

        setattr(self.result, name, method)

    def _start(self, test: Any) -> None:
        self._outcome, self._started = {"outcome": "passed"}, _CLOCK[0]()

    def _stop(self, test: Any) -> None:
        if self._outcome:
            duration_ms = round(1000 * (_CLOCK[0]() - self._started), 2)
            run.emit("result", **_identify(test), **self._outcome, durationMs=duration_ms)
        self._outcome = None

    def _note(self, test: Any, outcome: dict[str, object]) -> None:
        if self._outcome is None:
            run.emit("result", **_identify(test), **outcome)
        elif self._outcome["outcome"] != "failed" and type(test).__name__ != "_SubTest":
            self._outcome = outcome

    def _fail(self, test: Any, error: Any) -> None:
        file = _identify(test)["file"]
        lines = [
            frame.lineno
            for frame in traceback.extract_tb(error[2])
            if run.project_path(frame.filename) == file
        ]
        output = self.result._exc_info_to_string(error, test)
        failure = run.failure(output, lines[-1] if lines else None, issubclass(error[0], AssertionError))
        self._note(test, {"outcome": "failed", "failure": failure})
