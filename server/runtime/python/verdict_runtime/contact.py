"""Notices when tests use something that a second run of them could be using too."""

from __future__ import annotations

import os
import sys

from . import run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_OUTSIDE = {
    "socket.bind",
    "socket.connect",
    "socket.sendto",
    "subprocess.Popen",
    "os.system",
    "os.posix_spawn",
}
# Each with the place of the path among its arguments.
_WRITES = {
    **dict.fromkeys(("open", "os.mkdir", "os.remove", "os.rmdir", "os.truncate", "sqlite3.connect"), 0),
    **dict.fromkeys(("os.rename", "os.link", "os.symlink"), 1),
}
# These reach a server or a file from native code, where no audit event is raised.
_NATIVE_CLIENTS = {
    *("psycopg", "psycopg2", "MySQLdb", "mariadb", "pyodbc", "pymssql", "oracledb", "cx_Oracle", "duckdb"),
    *(
        "grpc",
        "zmq",
        "uvloop",
        "pycurl",
        "confluent_kafka",
        "pylibmc",
        "lmdb",
        "h5py",
        "multiprocessing.process",
    ),
}

_seen = False


def watch() -> None:
    sys.addaudithook(_audit)


def report() -> None:
    if _seen or _NATIVE_CLIENTS & sys.modules.keys():
        run.emit("contact")


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    global _seen
    if event in _OUTSIDE:
        _seen = _seen or arguments[1:2] != (run.plan["warm"]["address"],)
    elif event in _WRITES and (event != "open" or arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        _seen = _seen or _is_shared(arguments[_WRITES[event]])


def _is_shared(file: Any) -> bool:
    if not isinstance(file, (str, bytes, os.PathLike)):
        return False
    path = os.fsdecode(file)
    # The run's folder and the shadow lie side by side. A relative path is as a rule in the shadow.
    is_own = not os.path.isabs(path) or run.below(path, os.path.dirname(run.folder())) is not None
    return not (is_own or path == os.devnull or "__pycache__" in path)
