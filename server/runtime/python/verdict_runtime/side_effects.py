"""Translates Python's audit events into the file operations that a process is about to perform."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_APPEND_FLAG = os.O_APPEND
_TRUNCATE_FLAG = os.O_TRUNC
# Linux has a link for each descriptor here. On other systems such a path does not exist.
DESCRIPTOR_FOLDER = "/proc/self/fd/"
_CHANGE_ATTRIBUTES = "change the attributes of"

# The operations of each event, with the positions of the arguments that hold the path and its `dir_fd`.
OPERATIONS: dict[str, list[tuple[str, int, int | None]]] = {
    "os.remove": [("delete", 0, 1)],
    "os.rmdir": [("delete", 0, 1)],
    "shutil.rmtree": [("delete all of", 0, 1)],
    "os.mkdir": [("create", 0, 2)],
    "os.rename": [("rename", 0, 2), ("replace", 1, 3)],
    "os.link": [("link to", 0, 2), ("create", 1, 3)],
    "os.symlink": [("create", 1, 2)],
    "os.truncate": [("truncate", 0, None)],
    "os.chmod": [(_CHANGE_ATTRIBUTES, 0, 2)],
    "os.chown": [(_CHANGE_ATTRIBUTES, 0, 3)],
    "os.utime": [(_CHANGE_ATTRIBUTES, 0, 3)],
    "os.chflags": [(_CHANGE_ATTRIBUTES, 0, None)],
    "os.setxattr": [(_CHANGE_ATTRIBUTES, 0, None)],
    "os.removexattr": [(_CHANGE_ATTRIBUTES, 0, None)],
    "_winapi.CopyFile2": [("overwrite", 1, None)],
}
FILE_EVENTS = {*OPERATIONS, "open", "sqlite3.connect"}
PROCESS_EVENTS = {
    *("subprocess.Popen", "os.system", "os.exec", "os.fork", "os.forkpty", "os.spawn", "os.posix_spawn"),
    *("os.startfile", "_winapi.CreateProcess"),
}

# These modules connect from native code, which raises no audit event.
NATIVE_DATABASE_MODULES = [
    "psycopg",
    "psycopg2",
    "MySQLdb",
    "mariadb",
    "pyodbc",
    "pymssql",
    "oracledb",
    "cx_Oracle",
    "duckdb",
]
# These reach a server or a file in the same way.
NATIVE_CLIENT_MODULES = {
    *NATIVE_DATABASE_MODULES,
    *("grpc", "zmq", "uvloop", "pycurl", "confluent_kafka", "pylibmc", "lmdb", "h5py"),
}


class ForbiddenSideEffect(BaseException):
    """Derives from `BaseException`, so that the project's code is unlikely to catch it."""


def list_writes(event: str, arguments: tuple[Any, ...]) -> list[tuple[str, str]]:
    """The operations of one of `FILE_EVENTS`, each with its path. Links are not resolved."""
    if event == "open":
        file, _mode, flags = arguments
        if isinstance(file, int) or not flags & WRITE_FLAGS:
            return []
        appends = flags & _APPEND_FLAG and not flags & _TRUNCATE_FLAG
        return [("append to" if appends else "overwrite", _to_path(file))]
    if event == "sqlite3.connect":
        return _list_database_writes(_to_path(arguments[0]))
    # Older versions of Python pass no `dir_fd` with some events.
    by_index = dict(enumerate(arguments))
    return [
        (operation, _to_path(by_index[path_index], by_index.get(dir_fd_index or -1)))
        for operation, path_index, dir_fd_index in OPERATIONS[event]
    ]


def _list_database_writes(name: str) -> list[tuple[str, str]]:
    if name.startswith("file:"):
        from urllib.parse import unquote, urlsplit

        address = urlsplit(name)
        is_harmless = "mode=ro" in address.query or "mode=memory" in address.query
        name = "" if is_harmless else unquote(address.path)
    return [] if name in ("", ":memory:") else [("open the database", name)]


def _to_path(file: Any, dir_fd: int | None = None) -> str:
    if isinstance(file, int):
        return f"{DESCRIPTOR_FOLDER}{file}"
    name = file if isinstance(file, str) else os.fsdecode(file)
    if dir_fd is None or dir_fd < 0 or name[:1] == "/":
        return name
    return f"{DESCRIPTOR_FOLDER}{dir_fd}/{name}"
