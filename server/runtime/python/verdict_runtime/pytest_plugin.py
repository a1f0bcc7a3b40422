"""A pytest plugin that reports what pytest collects, leaves out and runs. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import inspect
import os
import shlex
from collections.abc import Generator
from types import FunctionType
from typing import Any

import pytest

from . import bytecode_cache, leftover_work, run_context

NO_TESTS_COLLECTED = 5
FILTERS = (
    "-k",
    "-m",
    "--deselect",
    "--ignore",
    "--lf",
    "--last-failed",
    "--sw",
    "--stepwise",
    "--collect-only",
    "--co",
)
FILTERS_WITH_VALUE = ("-k", "-m", "--deselect", "--ignore", "--ignore-glob")
FILTER_PREFIXES = ("-k", "-m", "--deselect=", "--ignore")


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
    config.pluginmanager.register(_CollectionReporter(config))
    config.pluginmanager.register(_ResultReporter())
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_TotalsReporter())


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
        items[:] = [item for item in items if identify(item) not in run_context.plan["omit"]]
    if "pick" in run_context.plan:
        items[:] = [item for item in items if run_context.is_selected(identify(item))]


def identify(node: Any) -> dict[str, object]:
    path = getattr(node, "path", None) or node.fspath
    return {"file": run_context.to_project_path(path), "name": node.nodeid.partition("::")[2]}


def _describe_selection(config: pytest.Config) -> list[str]:
    """The arguments and settings that choose tests, each with the place where it was given."""
    settings = os.path.basename(str(getattr(config, "inipath", None) or "the configuration"))
    places = {
        "the command": [str(word) for word in config.invocation_params.args],
        "PYTEST_ADDOPTS": shlex.split(os.environ.get("PYTEST_ADDOPTS", "")),
        f"addopts in {settings}": config.getini("addopts"),
    }
    found = []
    for place, words in places.items():
        for word, next_word in zip(words, [*words[1:], ""]):
            if word in FILTERS_WITH_VALUE:
                found.append(f"`{word} {next_word}` in {place}")
            elif word in FILTERS or word.startswith(FILTER_PREFIXES) or word in config.args:
                found.append(f"`{word}` in {place}")
    names_paths = any(word in config.args for words in places.values() for word in words)
    if config.getini("testpaths") and not names_paths:
        found.append(f"`testpaths` in {settings}")
    return found


def _is_test_function(name: str, value: object) -> bool:
    """Only the type of other values is read: a proxy, such as Flask's `request`, may raise on any use."""
    is_function = name.startswith("test_") and type(value) is FunctionType
    return is_function and not hasattr(value, "_pytestfixturefunction")


def _is_test_class(name: str, value: Any) -> bool:
    """pytest never collects a class with a constructor, and a base class's tests run in its subclasses."""
    if not issubclass(type(value), type) or inspect.isabstract(value) or type.__subclasses__(value):
        return False
    is_plain_test = name.startswith("Test") and not any(
        "__init__" in vars(base) for base in value.__mro__[:-1]
    )
    is_test_case = any(base.__module__ == "unittest.case" for base in value.__mro__)
    has_tests = any(_is_test_function(*member) for member in vars(value).items())
    return (is_plain_test or is_test_case) and has_tests


def _report_uncollected(collector: Any, nodes: list[Any]) -> None:
    """Reports the functions and classes that are written as tests, and that pytest did not collect."""
    # `_obj` is private, but the public `obj` would import a module that a plugin chose not to import.
    container = vars(collector).get("_obj")
    if container is None or not getattr(container, "__test__", True) or "Doctest" in type(collector).__name__:
        return
    collected = {node.name.partition("[")[0] for node in nodes}
    module = getattr(container, "__module__", container.__name__)
    names = [
        name
        for name, value in vars(container).items()
        if name not in collected and (_is_test_function(name, value) or _is_test_class(name, value))
        if value.__module__ == module and getattr(value, "__test__", True)
    ]
    place = identify(collector)
    by = "`python_functions`, `python_classes` or a hook"
    prefix = f"{place['name']}::" if place["name"] else ""
    if names:
        run_context.emit(
            "left-out", tests=[{**place, "name": prefix + name, "markers": [], "by": by} for name in names]
        )


class _CollectionReporter:
    def __init__(self, config: pytest.Config) -> None:
        self._selection = _describe_selection(config)
        self._found_nodes: dict[str, Any] = {}
        self._opened_collectors: set[str] = set()
        run_context.emit("session", runner="pytest", selection=self._selection)
        # Where tests have names of the project's own, Verdict cannot find them by parsing a file.
        has_own_names = [*config.getini("python_functions"), *config.getini("python_classes")] != [
            "test",
            "Test",
        ]
        default_globs = ("*.py",) if has_own_names else ("test_*.py", "*_test.py", "*.py")
        run_context.emit(
            "test-patterns",
            globs=[glob for glob in config.getini("python_files") if glob not in default_globs],
        )

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        report = (yield).get_result()
        self._opened_collectors.add(collector.nodeid)
        self._found_nodes.update({node.nodeid: node for node in report.result or () if "::" in node.nodeid})
        if isinstance(collector, pytest.File):
            run_context.emit("collected", file=identify(collector)["file"])
        if (
            report.passed
            and isinstance(collector, (pytest.Module, pytest.Class))
            and not run_context.plan.get("only")
        ):
            _report_uncollected(collector, report.result)
        if report.failed:
            failure = run_context.create_failure(report.longreprtext, None, is_assertion=False)
            run_context.emit("result", **identify(collector), outcome="failed", failure=failure)
        elif report.skipped:
            run_context.emit("result", **identify(collector), outcome="skipped")

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        kept = self._opened_collectors | {item.nodeid for item in session.items}
        filters = [description for description in self._selection if not description.startswith("`testpaths")]
        by = " or ".join(filters) or "a hook in conftest.py or a plugin"
        left_out = [
            {**identify(node), "markers": [marker.name for marker in node.iter_markers()], "by": by}
            for nodeid, node in self._found_nodes.items()
            if nodeid not in kept
        ]
        run_context.emit("left-out", tests=left_out)
        run_context.emit("planned", tests=[identify(item) for item in session.items])

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if exitstatus == NO_TESTS_COLLECTED:
            run_context.emit("nothing-to-run")


def _is_passed_call(report: pytest.TestReport) -> bool:
    """Subtests do not count. Their reports have a `context`."""
    return report.when == "call" and report.passed and not hasattr(report, "context")


class _TotalsReporter:
    """Counts the reports from which pytest prints its summary. Under xdist this runs in the controller."""

    def __init__(self) -> None:
        self._passed = 0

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

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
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
        if any(hasattr(report, "wasxfail") for report in reports):
            return {"outcome": "expected-failure", "setupFailed": setup_failed}
        if not any(map(_is_passed_call, reports)):
            return {"outcome": "skipped"}
        # If a failure was seen but no report has it, a plugin retried the test.
        return {"outcome": "passed", "retried": self._first_failure is not None}
