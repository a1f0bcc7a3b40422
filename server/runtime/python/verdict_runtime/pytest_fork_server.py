"""A pytest plugin that keeps pytest warm, and runs each request in a fork. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import gc
import importlib
import os
import socket
import sys
import threading
from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pytest

from . import file_write_guard, probe_loader, run_context, run_request, shared_resources
from .pytest_collection import identify

_request: dict[str, Any] = {}


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Generator[None, Any, None]:
    """Runs before the project is imported, so a fork made here imports the project again."""
    if not run_context.is_inside_test():
        early_config.known_args_namespace.no_cov = True
        early_config.pluginmanager.register(_ForkServer())
        if run_context.plan["warm"]["reloads"]:
            _serve()
            run_context.plan["only"] = [test["file"] for test in _request["tests"]]
    yield


class _ForkServer:
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, None]:
        fast_options = {"numprocesses": 0, "dist": "no", "tbstyle": "native", "verbose": -1}
        vars(config.option).update(fast_options, basetemp=os.path.join(run_context.get_folder(), "temporary"))
        shared_resources.watch()
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        # A request names one test, a whole file, or in a live run all parameter sets of a test.
        items: dict[tuple[object, object], list[pytest.Item]] = {}
        for item in session.items:
            file, name = identify(item).values()
            base_name = str(name).partition("[")[0] if run_context.is_live() else name
            for selector in {name, base_name, ""}:
                items.setdefault((file, selector), []).append(item)
        if not run_context.plan["warm"]["reloads"]:
            _serve()
        selected = [
            item for test in _request["tests"] for item in items.get((test["file"], test["name"]), ())
        ]
        _run_tests(selected, session)
        _report()
        os._exit(0)


def _run_tests(items: list[pytest.Item], session: pytest.Session) -> None:
    for item, next_item in zip(items, [*items[1:], None]):
        if session.testsfailed and run_context.plan["bail"]:
            break
        # A test that runs twice gets new function fixtures, and keeps its shared fixtures.
        item.ihook.pytest_runtest_protocol(
            item=item, nextitem=item.parent if next_item is item else next_item
        )
        run_request.switches.end_test()
    # This API is private, but no hook tears fixtures down early.
    # An error here follows a failure, which has been reported.
    with suppress(Exception):
        session._setupstate.teardown_exact(None)


def _report() -> None:
    run_request.switches.report()
    shared_resources.report()


def _has_imported_project() -> bool:
    """A plugin may import the project early, and forks would then not see edits to those modules."""
    files = (vars(module).get("__file__") for module in sys.modules.values() if type(module) is type(sys))
    return any(file and run_context.is_project_code(file) for file in files)


def _serve() -> None:
    """Forks for each request. Returns only in a fork, which must then run `_request`."""
    if threading.active_count() > 1:
        # A fork would lack the other threads.
        os._exit(0)
    if run_context.is_live() and _has_imported_project():
        os._exit(0)
    probe_loader.compile_ahead()
    _report()
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(None)
    connection.connect(run_context.plan["warm"]["address"])
    # Otherwise the garbage collector would touch, and so copy, every memory page in each fork.
    gc.freeze()
    while connection.recv(1):
        child = os.fork()
        if child == 0:
            connection.close()
            if run_context.is_live():
                run_context.load(run_context.get_folder())
                importlib.invalidate_caches()
            _request.update(run_request.read())
            file_write_guard.begin(_request)
            run_request.switches.begin(_request["on"], _request["maxHits"])
            return
        connection.sendall(b"%d\n" % os.waitpid(child, 0)[1])
    os._exit(0)
