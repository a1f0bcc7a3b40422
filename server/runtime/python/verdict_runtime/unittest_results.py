"""Reports what unittest's runner loads and runs. Django's runner is built on it.

unittest has no plugins, so its methods are wrapped. The private `_testMethodName` gives a test's name, and
`_exc_info_to_string` gives its traceback without unittest's own frames.
"""

from __future__ import annotations

import os
import sys
import time
import traceback
import unittest
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from . import leftover_work, run_context

# Set for the descendants of a runner that is being watched, such as the workers of Django's --parallel.
WATCHED_VARIABLE = "VERDICT_UNITTEST"
# unittest and pytest leave the frames of a module that defines this name out of tracebacks.
__unittest = True


def watch() -> None:
    leftover_work.watch()
    original = unittest.TextTestRunner.run

    def run_watched(self: unittest.TextTestRunner, test: Any) -> Any:
        if run_context.is_inside_test():
            return original(self, test)
        if {"only", "pick"} & run_context.plan.keys() and _can_run_alone(test):
            test = unittest.TestSuite(case for case in _list_cases(test) if _is_wanted(_identify(case)))
        _report_plan(list(_list_cases(test)))
        os.environ[WATCHED_VARIABLE] = "1"
        if run_context.plan["testsOnly"]:
            self.failfast = run_context.plan["bail"]
        make_result = self._makeResult
        started: set[str] = set()
        vars(self)["_makeResult"] = lambda: _ResultReporter(make_result(), started).result
        if run_context.serves_trials() and _can_run_alone(test):
            from .trial_server import load_unittest_suites

            modules = {str(_identify(case)["file"]): type(case).__module__ for case in _list_cases(test)}
            for suite in load_unittest_suites(modules):
                original(self, suite)
            test = unittest.TestSuite()
        result: unittest.TestResult = original(self, test)
        _report_totals(result, started)
        # The caller derives its exit code from the result. From Python 3.12, a run without tests fails too.
        if run_context.defer_exit_code(not (result.wasSuccessful() and result.testsRun)):
            result = unittest.TestResult()
            result.testsRun = 1
        return result

    # `TestCase.run` is wrapped in every process, since a spawned worker runs tests without a runner.
    unittest.TestCase.run = _run_case  # type: ignore[method-assign, assignment]
    unittest.TextTestRunner.run = run_watched  # type: ignore[method-assign]


_original_run_case = unittest.TestCase.run
# Tools that freeze the clock replace the function in every module's globals, but not inside a tuple.
_CLOCK = (time.perf_counter,)


def _run_case(case: unittest.TestCase, result: Any = None) -> Any:
    """Attributes hits to the test. The result object cannot: under --parallel it is in another process."""
    # Without a watched runner no pass is reported, so hits get no owner and count as coverage.
    # The hits of an expected failure must not count, so they always get an owner.
    if run_context.is_inside_test() or not (WATCHED_VARIABLE in os.environ or _expects_failure(case)):
        return _original_run_case(case, result)
    run_context.set_owner(_identify(case))
    test = leftover_work.begin_test(_identify(case))
    problems = _count_problems(case, result)
    try:
        returned = _original_run_case(case, result)
        test.has_passed = not _expects_failure(case) and _count_problems(case, result) == problems
        return returned
    finally:
        leftover_work.end_test()
        run_context.set_owner(None)


def _count_problems(case: unittest.TestCase, result: Any) -> int:
    """A skipped subtest does not keep its test from passing."""
    if not isinstance(getattr(result, "failures", []), list):
        # In a worker of Django's --parallel, the lists keep nothing, and calls are recorded for the parent.
        problems = ("addFailure", "addError", "addSkip", "addSubTest")
        return sum(event[0] in problems for event in getattr(result, "events", ()))
    is_skipped = any(test is case for test, _ in getattr(result, "skipped", [])[-1:])
    return len(getattr(result, "failures", ())) + len(getattr(result, "errors", ())) + is_skipped


def _has_flag(test: Any, flag: str) -> bool:
    """A decorator sets its flag on the method or on the class. The placeholder for a set-up has no method."""
    method = getattr(test, getattr(test, "_testMethodName", ""), None)
    return any(getattr(target, flag, False) for target in (test, method))


def _expects_failure(case: unittest.TestCase) -> bool:
    return _has_flag(case, "__unittest_expecting_failure__")


def _report_totals(result: unittest.TestResult, started: set[str]) -> None:
    """`testsRun` counts the tests that were started. A skipped class or subtest is not among them."""
    failed = len(result.failures) + len(result.errors) + len(result.unexpectedSuccesses)
    not_passed = sum(test.id() in started for test, _ in [*result.skipped, *result.expectedFailures])
    run_context.emit(
        "totals", runner="unittest", passed=max(result.testsRun - not_passed - failed, 0), failed=failed
    )


def _is_wanted(test: dict[str, object]) -> bool:
    """A test without a name stands for a file that failed to load, and so for each of its tests."""
    is_in_file = test["file"] in run_context.plan.get("only", [test["file"]])
    return is_in_file and (not test["name"] or run_context.is_selected(test))


def _can_run_alone(suite: Any) -> bool:
    """Under Django's --parallel, the suite is what gives each test its database."""
    return not hasattr(suite, "subsuites")


def _list_cases(suite: Any) -> Iterator[unittest.TestCase]:
    if isinstance(suite, unittest.TestCase):
        yield suite
    elif isinstance(suite, unittest.BaseTestSuite):
        for test in suite:
            yield from _list_cases(test)


def _find_module_file(module: str) -> str:
    file = getattr(sys.modules.get(module), "__file__", None)
    if file is None:
        paths = (os.path.join(folder, *module.split(".")) + ".py" for folder in sys.path)
        file = next(filter(os.path.exists, paths), module)
    return run_context.to_project_path(file)


def _identify(test: Any) -> dict[str, object]:
    module = type(test).__module__
    if module == "unittest.loader":
        # This placeholder test represents a module that failed to load, or that skipped itself.
        return {"file": _find_module_file(test._testMethodName), "name": ""}
    if module == "unittest.suite":
        # This placeholder represents a class's or a module's set-up: "setUpClass (tests.test_a.Case)".
        hook, _, place = str(test).rstrip(")").partition(" (")
        module, _, class_name = (place, "", "") if place in sys.modules else place.rpartition(".")
        return {"file": _find_module_file(module), "name": class_name or hook}
    name = test.id() if module == "doctest" else f"{type(test).__qualname__}::{test._testMethodName}"
    return {"file": _find_module_file(module), "name": name}


def _report_plan(cases: list[unittest.TestCase]) -> None:
    planned = [_identify(case) for case in cases]
    selection = [f"`{' '.join(sys.argv[1:])}` in the command"] if sys.argv[1:] else []
    run_context.emit("launched", runner="unittest", label=f"unittest on Python {sys.version.split()[0]}")
    run_context.emit("runner-step")
    run_context.emit("session", runner="unittest", selection=selection)
    run_context.emit("planned", tests=planned)
    for file in {test["file"] for test in planned}:
        run_context.emit("collected", file=file)
    run_context.emit("left-out", tests=_list_left_out(cases, selection))
    if not cases:
        run_context.emit("nothing-to-run")


def _list_left_out(cases: list[unittest.TestCase], selection: list[str]) -> list[dict[str, Any]]:
    """The tests that the loaded modules define, and that will not run."""
    kept = {(type(case), case._testMethodName) for case in cases}
    modules = {type(case).__module__ for case in cases} - {"unittest.loader", "doctest"}
    by = " or ".join(selection) or "`load_tests` or a suite built by hand"
    methods = [
        {
            "file": _find_module_file(module),
            "name": f"{cls.__qualname__}::{name}",
            "markers": _list_tags(cls, name),
            "by": by,
        }
        for module in modules & sys.modules.keys()
        for cls in list(vars(sys.modules[module]).values())
        if isinstance(cls, type) and issubclass(cls, unittest.TestCase) and cls.__module__ == module
        for name in unittest.TestLoader().getTestCaseNames(cls)
        if (cls, name) not in kept
    ]
    functions = [
        {
            "file": _find_module_file(module),
            "name": name,
            "markers": [],
            "by": "unittest, which runs no plain function,",
        }
        for module in modules & sys.modules.keys()
        for name, value in list(vars(sys.modules[module]).items())
        if name.startswith("test_") and name != "test_suite" and isinstance(value, FunctionType)
        if value.__module__ == module and not value.__code__.co_argcount
    ]
    return methods + functions


def _list_tags(cls: type, name: str) -> list[str]:
    """Django's tags, which serve as markers."""
    return [str(tag) for target in (cls, getattr(cls, name)) for tag in getattr(target, "tags", None) or ()]


class _ResultReporter:
    """Wraps the methods of a `TestResult`, to report each test's outcome."""

    def __init__(self, result: Any, started_ids: set[str]) -> None:
        self.result = result
        self._started_ids = started_ids
        # None between tests.
        self._outcome: dict[str, object] | None = None
        self._start_time = 0.0
        self._subtest_count = 0
        self._skipped_subtests: list[dict[str, object]] = []
        self._listen("startTest", self._start)
        self._listen("stopTest", self._stop)
        self._listen("addError", self._fail)
        self._listen("addFailure", self._fail)
        self._listen("addSubTest", self._end_subtest)
        self._listen("addSkip", lambda test, _reason: self._skip(test))
        self._listen(
            "addExpectedFailure",
            lambda test, _error: self._record_outcome(test, {"outcome": "expected-failure"}),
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
        self._started_ids.add(test.id())
        self._outcome = {"outcome": "passed"}
        self._subtest_count = 0
        self._skipped_subtests = []
        self._start_time = _CLOCK[0]()

    def _stop(self, test: Any) -> None:
        if self._outcome:
            if self._skipped_subtests:
                self._outcome.update(skippedItself=True, skippedSubtests=self._skipped_subtests)
            duration_ms = round(1000 * (_CLOCK[0]() - self._start_time), 2)
            run_context.emit("result", **_identify(test), **self._outcome, durationMs=duration_ms)
        self._outcome = None

    def _end_subtest(self, test: Any, _subtest: Any, error: Any) -> None:
        self._subtest_count += 1
        if error:
            self._fail(test, error)

    def _skip(self, test: Any) -> None:
        if type(test).__name__ == "_SubTest":
            self._skipped_subtests.append({"name": test.id(), "index": self._subtest_count})
            self._subtest_count += 1
        else:
            is_declared = _has_flag(test, "__unittest_skip__")
            self._record_outcome(test, {"outcome": "skipped", "skippedItself": not is_declared})

    def _record_outcome(self, test: Any, outcome: dict[str, object]) -> None:
        if self._outcome is None:
            run_context.emit("result", **_identify(test), **outcome)
        elif self._outcome["outcome"] != "failed":
            self._outcome = outcome

    def _fail(self, test: Any, error: Any) -> None:
        file = _identify(test)["file"]
        lines = [
            frame.lineno
            for frame in traceback.extract_tb(error[2])
            if run_context.to_project_path(frame.filename) == file
        ]
        output = self.result._exc_info_to_string(error, test)
        failure = run_context.create_failure(
            output, lines[-1] if lines else None, issubclass(error[0], AssertionError)
        )
        self._record_outcome(test, {"outcome": "failed", "failure": failure})
