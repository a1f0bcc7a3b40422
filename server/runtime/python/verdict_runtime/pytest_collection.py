"""Reports which tests pytest collects, and which it leaves out."""

from __future__ import annotations

import inspect
import os
import shlex
from collections.abc import Generator
from functools import lru_cache
from types import FunctionType
from typing import Any

import pytest

from . import run_context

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

# pytest's paths are absolute, so the answer does not depend on the current folder.
_to_project_path = lru_cache(maxsize=None)(run_context.to_project_path)


def identify(node: Any) -> dict[str, object]:
    path = getattr(node, "path", None) or node.fspath
    return {"file": _to_project_path(path), "name": node.nodeid.partition("::")[2]}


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


class CollectionReporter:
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
        run_context.emit("planned", tests=[identify(item) for item in session.items])
        # Where Verdict picks the tests, nobody asks which were left out.
        if "pick" in run_context.plan:
            return
        kept = self._opened_collectors | {item.nodeid for item in session.items}
        filters = [description for description in self._selection if not description.startswith("`testpaths")]
        by = " or ".join(filters) or "a hook in conftest.py or a plugin"
        left_out = [
            {**identify(node), "markers": [marker.name for marker in node.iter_markers()], "by": by}
            for nodeid, node in self._found_nodes.items()
            if nodeid not in kept
        ]
        run_context.emit("left-out", tests=left_out)

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if exitstatus == NO_TESTS_COLLECTED:
            run_context.emit("nothing-to-run")
            # The tests that Verdict chose may belong to a later step of the command.
            if "only" in run_context.plan:
                session.exitstatus = 0
