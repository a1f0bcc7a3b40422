"""A pytest plugin that applies the plan of the run and reports each result. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
from collections.abc import Generator
from typing import Any

import pytest

from . import bytecode_cache, leftover_work, pytest_skips, run_context
from .pytest_collection import CollectionReporter, identify


def pytest_addoption() -> None:
    """Called before any conftest.py is loaded, so the session is reported even if a conftest.py crashes."""
    if not run_context.is_inside_test():
        run_context.emit("session", runner="pytest", selection=[])
        leftover_work.watch()


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if not run_context.is_inside_test():
        bytecode_cache.cache_rewritten_modules(pytest.__version__, early_config)


def pytest_configure(config: pytest.Config) -> None:
    if run_context.is_inside_test():
        return
    if run_context.plan["bail"]:
        config.option.maxfail = 1
    elif run_context.plan["testsOnly"]:
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
    config.pluginmanager.register(CollectionReporter(config))
    config.pluginmanager.register(_ResultReporter())
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_TotalsReporter())


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_sessionfinish(session: pytest.Session) -> Generator[None, Any, None]:
    """Runs last, since a plugin may still change the exit code."""
    yield
    is_step = not run_context.is_inside_test() and not hasattr(session.config, "workerinput")
    if is_step and run_context.defer_exit_code(session.exitstatus):
        session.exitstatus = 0


@pytest.hookimpl(tryfirst=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Any:
    """Keeps pytest from importing a test file whose results are not wanted."""
    wanted_files = (
        run_context.plan.get("only")
        if isinstance(collector, pytest.Module) and not run_context.is_inside_test()
        else None
    )
    file = identify(collector)["file"] if wanted_files else ""
    if wanted_files and file not in wanted_files and os.path.basename(str(file)) != "__init__.py":
        return pytest.CollectReport(collector.nodeid, "passed", None, [])
    return None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    if run_context.is_inside_test():
        return
    if "omit" in run_context.plan:
        omitted = {(test["file"], test["name"]) for test in run_context.plan["omit"]}
        items[:] = [item for item in items if tuple(identify(item).values()) not in omitted]
    if "pick" in run_context.plan:
        items[:] = [item for item in items if run_context.is_selected(identify(item))]


def _is_passed_call(report: pytest.TestReport) -> bool:
    """Subtests do not count. Their reports have a `context`."""
    return report.when == "call" and report.passed and not hasattr(report, "context")


class _TotalsReporter:
    """Counts the reports from which pytest prints its summary. Under xdist this runs in the controller."""

    def __init__(self) -> None:
        self._passed = 0

    def pytest_sessionstart(self) -> None:
        run_context.emit("runner-step")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._passed += _is_passed_call(report)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        run_context.emit("totals", runner="pytest", passed=self._passed, failed=session.testsfailed)


class _ResultReporter:
    """Reports each test's result and attributes hits to the test. Under xdist this runs in a worker."""

    def __init__(self) -> None:
        self._reports: list[pytest.TestReport] = []
        # The line of the test's first failure, and whether an assertion failed.
        self._first_failure: tuple[int | None, bool] | None = None
        self._started_test: leftover_work.StartedTest | None = None
        self._expects_failure = False
        self._skipped_itself = False

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        self._expects_failure = pytest_skips.expects_failure(item)
        self._skipped_itself = False
        self._reports = []
        self._first_failure = None
        self._started_test = None
        yield
        run_context.set_owner(None)
        # An interrupted test has no outcome, and so counts as planned but not run.
        if any(report.when == "call" or not report.passed for report in self._reports):
            duration_ms = round(1000 * sum(report.duration for report in self._reports), 2)
            summary = self._summarize_reports()
            if self._started_test:
                self._started_test.has_passed = summary["outcome"] == "passed"
            run_context.emit("result", **identify(item), **summary, durationMs=duration_ms)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, Any, None]:
        run_context.set_owner({**identify(item), "inFixture": True})
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, Any, None]:
        run_context.set_owner(identify(item))
        self._started_test = leftover_work.begin_test(identify(item))
        yield
        leftover_work.end_test()
        run_context.set_owner({**identify(item), "inFixture": True})

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if report.skipped and not pytest_skips.is_declared(item, report, call.excinfo, self._expects_failure):
            self._skipped_itself = True
        if report.failed and call.excinfo and not self._first_failure:
            file = identify(item)["file"]
            lines = [
                entry.lineno + 1
                for entry in call.excinfo.traceback
                if run_context.to_project_path(entry.path) == file
            ]
            is_assertion = call.excinfo.errisinstance((AssertionError, pytest.fail.Exception))
            self._first_failure = (lines[-1] if lines else (item.location[1] or 0) + 1, is_assertion)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not hasattr(report, "node"):
            self._reports.append(report)
        elif report.when not in ("setup", "call", "teardown"):
            # xdist sends such a report when a worker dies in a test.
            file, _, name = report.nodeid.partition("::")
            failure = run_context.create_failure(report.longreprtext, None, is_assertion=False)
            run_context.emit(
                "result",
                file=run_context.to_project_path(os.path.abspath(file)),
                name=name,
                outcome="failed",
                failure=failure,
            )

    def _summarize_reports(self) -> dict[str, object]:
        reports = self._reports
        setup_failed = any(
            report.when == "setup" and (report.failed or hasattr(report, "wasxfail")) for report in reports
        )
        failed = next((report for report in reports if report.failed), None)
        if failed:
            line, is_assertion = self._first_failure or (None, False)
            failure = run_context.create_failure(failed.longreprtext, line, is_assertion)
            return {"outcome": "failed", "failure": failure, "setupFailed": setup_failed}
        skip = {"skippedItself": self._skipped_itself}
        if any(hasattr(report, "wasxfail") for report in reports):
            return {"outcome": "expected-failure", "setupFailed": setup_failed, **skip}
        if not any(map(_is_passed_call, reports)):
            return {"outcome": "skipped", **skip}
        skipped_subtests = [
            {"name": report.head_line, "index": index}
            for index, report in enumerate(reports)
            if report.skipped
        ]
        subtests = {"skippedItself": True, "skippedSubtests": skipped_subtests} if skipped_subtests else {}
        # If a failure was seen but no report has it, a plugin retried the test.
        return {"outcome": "passed", "retried": self._first_failure is not None, **subtests}
