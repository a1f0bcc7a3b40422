"""Runs a Django command that prepares the tests, and stops it before it reaches outside the isolated copy.

    python -m verdict_runtime.confined manage.py migrate
    python -m verdict_runtime.confined django collectstatic

Only a process that has loaded the runtime finds this module, so the command never runs without the guard.
"""

from __future__ import annotations

import os
import runpy
import sys
import tempfile
from typing import Any, NoReturn

from . import bytecode_cache, import_hooks, run_context, side_effects
from .django_setup import MAKEMIGRATIONS_VARIABLE

_NETWORK_EVENTS = {"socket.connect", "socket.sendto", "socket.sendmsg", "socket.getaddrinfo"}
_PROGRAM_EVENTS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn"}

_program, _command, *_arguments = sys.argv[1:]


def _stop(reason: str) -> NoReturn:
    """Exits at once and with success: the project cannot catch this, and the tests still run."""
    run_context.emit("step-stopped", command=_command, reason=reason)
    os._exit(0)


def _is_writable(path: str) -> bool:
    real = os.path.realpath(path)
    folders = (run_context.plan["copy"], run_context.get_folder(), bytecode_cache.get_folder())
    return path == os.devnull or any(
        (real + os.sep).startswith(os.path.realpath(folder) + os.sep) for folder in folders
    )


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _NETWORK_EVENTS:
        _stop("it would use the network")
    elif event in _PROGRAM_EVENTS:
        _stop("it would start another program")
    elif event in side_effects.FILE_EVENTS:
        for operation, path in side_effects.list_writes(event, arguments):
            if not _is_writable(path) and not (operation == "create" and os.path.isdir(path)):
                _stop(f"it would {operation} {path}, outside the project")


def _allow_only_sqlite(base: Any) -> None:
    """Other drivers connect from native code, which raises no audit event."""
    connect = base.BaseDatabaseWrapper.connect

    def connect_to_sqlite(wrapper: Any) -> None:
        if wrapper.vendor != "sqlite":
            _stop(f"it would use a {wrapper.vendor} database")
        connect(wrapper)

    base.BaseDatabaseWrapper.connect = connect_to_sqlite


def _refuse_native_connections(driver: Any) -> None:
    driver.connect = lambda *_, **__: _stop(f"it would connect through {driver.__name__}")


def _run() -> None:
    sys.dont_write_bytecode = True
    tempfile.tempdir = tempfile.mkdtemp(dir=run_context.get_folder())
    import_hooks.when_imported("django.db.backends.base.base", _allow_only_sqlite)
    for driver in side_effects.NATIVE_DATABASE_MODULES:
        import_hooks.when_imported(driver, _refuse_native_connections)
    sys.addaudithook(_audit)
    sys.argv = [_program, _command, *_arguments]
    try:
        if _program.endswith(".py"):
            sys.path.insert(0, os.path.dirname(os.path.abspath(_program)))
            runpy.run_path(os.path.abspath(_program), run_name="__main__")
        else:
            runpy.run_module(_program, run_name="__main__", alter_sys=True)
    except Exception as error:
        # The tests may have settings of their own, and need none of this.
        if type(error).__name__ == "ImproperlyConfigured":
            _stop("Django is not configured for it")
        raise


# The check for missing migrations is made with the settings of the test step.
if MAKEMIGRATIONS_VARIABLE not in os.environ:
    _run()
