"""Keeps the call evaluator from changing anything outside its own process. The guard is never removed."""

from __future__ import annotations

import atexit
import os
import socket
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from . import import_hooks, side_effects

_EVENTS_BY_OPERATION = {
    "write a file": "winreg.SetValue winreg.CreateKey winreg.DeleteKey winreg.DeleteValue",
    "open a socket": "socket.bind socket.connect socket.sendto socket.sendmsg socket.getaddrinfo"
    " socket.gethostbyname syslog.syslog",
    "start a process": " ".join(side_effects.PROCESS_EVENTS),
    "signal a process": "os.kill os.killpg",
    "change the working folder": "os.chdir",
}
_OPERATION_BY_EVENT = {
    **{event: operation for operation, events in _EVENTS_BY_OPERATION.items() for event in events.split()},
    **{
        event: "delete a file" if operations[0][0].startswith("delete") else "write a file"
        for event, operations in side_effects.OPERATIONS.items()
    },
}
# The refused side effects. They are recorded because the project's code may catch the error.
attempts: list[str] = []
# While libraries are imported, they may load native code and register clean-ups.
is_importing = True


def _refuse(operation: str) -> NoReturn:
    attempts.append(f"tries to {operation}")
    raise side_effects.ForbiddenSideEffect(operation)


def _create_refusal(operation: str) -> Callable[..., NoReturn]:
    return lambda *_arguments, **_keywords: _refuse(operation)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _OPERATION_BY_EVENT:
        _refuse(_OPERATION_BY_EVENT[event])
    elif event == "open" and arguments[2] & side_effects.WRITE_FLAGS and arguments[0] != os.devnull:
        _refuse("write a file")
    elif event == "sqlite3.connect" and arguments[0] != ":memory:":
        _refuse("open a database")
    elif event in ("ctypes.dlsym", "ctypes.call_function") and not is_importing:
        _refuse("call native code")


def _refuse_function(module: str, class_name: str | None, name: str, operation: str) -> None:
    import_hooks.when_imported(
        module,
        lambda loaded: setattr(
            getattr(loaded, class_name) if class_name else loaded, name, _create_refusal(operation)
        ),
    )


def install() -> None:
    sys.dont_write_bytecode = True
    for module in side_effects.NATIVE_DATABASE_MODULES:
        _refuse_function(module, None, "connect", "open a database")
    # Django's runner imports tests before it has swapped the real database for a test database.
    _refuse_function("django.db.backends.base.base", "BaseDatabaseWrapper", "_cursor", "use the database")
    _refuse_function("_posixsubprocess", None, "fork_exec", "start a process")
    for name in ("mkfifo", "mknod"):
        _refuse_function("os", None, name, "write a file")
    # A connection may be open already, so sending is refused too. asyncio sends b"\0" to wake its own loop.
    send = socket.socket.send
    vars(socket)["socket"].sendall = _create_refusal("use a socket")
    vars(socket)["socket"].send = lambda self, data, *rest: (
        send(self, data, *rest) if data == b"\0" else _refuse("use a socket")
    )
    vars(atexit)["register"] = lambda task, *_arguments, **_keywords: (
        task if is_importing else _refuse("run code at exit")
    )
    sys.addaudithook(_audit)
