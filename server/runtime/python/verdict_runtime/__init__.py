"""The part of Verdict that runs inside a project's tests. It needs nothing but the standard library.

Every Python process of a run calls `start`, so a module is imported only when the run's plan needs it.
"""

from __future__ import annotations

import os
import sys
from importlib import import_module

from . import bytecode_cache, child_processes, import_hooks, run_context, stdio


def start(folder: str) -> None:
    try:
        run_context.load(folder)
    except OSError:
        # A process that outlived its run has nobody to report to.
        return
    run_context.emit("started", language="python", version="{}.{}".format(*sys.version_info))
    stdio.use_utf8_for_verdict()
    bytecode_cache.install()
    if "writeGuard" in run_context.plan:
        from . import file_write_guard

        file_write_guard.watch()
    if not run_context.plan["testsOnly"] and not run_context.plan.get("unobserved"):
        from . import file_recorder

        file_recorder.watch()
    if "inputs" in run_context.plan:
        from . import input_recorder

        input_recorder.watch()
    import_hooks.install()
    if run_context.plan["probes"] or run_context.is_live() or "trials" in run_context.plan:
        from . import probe_loader

        probe_loader.install()
    if not run_context.plan.get("unobserved"):
        _watch_frameworks()
    import_hooks.when_imported("subprocess", child_processes.watch)
    if not run_context.is_inside_test() and not run_context.plan.get("unobserved"):
        import_hooks.when_imported("pytest", _report_pytest_launch)
        import_hooks.when_imported("_pytest.config", _add_pytest_plugin)
        import_hooks.when_imported("unittest", _watch_unittest)


def _watch_frameworks() -> None:
    def watch(target: str, module: str, function: str) -> None:
        def call(imported: object) -> None:
            getattr(import_module(f"{__name__}.{module}"), function)(imported)

        import_hooks.when_imported(target, call)

    watch("django", "django_setup", "watch")
    hooked = run_context.plan.get("hooked", {})
    if any(not file.endswith(".py") for file in hooked):
        watch("django.template.base", "django_templates", "watch")
        watch("jinja2", "jinja_templates", "watch")
    if any(file.endswith(".py") for file in hooked) or run_context.is_live():
        watch("django.db.migrations.migration", "migration_runs", "watch_django_migrations")
        watch("django.db.backends.utils", "migration_runs", "watch_django_queries")
        watch("django.db.backends.sqlite3.creation", "kept_database", "watch")
        watch("alembic.runtime.migration", "migration_runs", "watch_alembic")


def _report_pytest_launch(pytest: object) -> None:
    """Goes by the command line, so that the launch is reported even if Verdict's plugin is never loaded."""
    is_script = os.path.basename(sys.argv[0]).startswith(("pytest", "py.test"))
    is_module = sys.argv[0] == "-m" and "pytest" in getattr(sys, "orig_argv", ["pytest"])
    only_prints_info = {"--version", "-V", "--help", "-h"}.intersection(sys.argv)
    if (is_script or is_module) and not only_prints_info:
        run_context.emit("launched", runner="pytest", label=f"pytest {getattr(pytest, '__version__', '')}")


def _add_pytest_plugin(config: object) -> None:
    """Uses a private list: a child that inherited PYTEST_PLUGINS without the runtime's path would fail."""
    server = "pytest_trial_server" if run_context.serves_trials() else "pytest_fork_server"
    plugins = ["pytest_plugin", server] if "warm" in run_context.plan else ["pytest_plugin"]
    vars(config)["default_plugins"] += tuple(f"{__name__}.{plugin}" for plugin in plugins)


def _watch_unittest(_module: object) -> None:
    from . import unittest_results

    unittest_results.watch()
