"""Reports which of the project's files this process loads and reads, and for which test.

node/file-recorder.ts reports the same events.
"""

from __future__ import annotations

import os
import sys

from . import run_context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

# Saved before a test can mock them.
_getcwd = os.getcwd
_stat = os.stat
_isabs = os.path.isabs
_join = os.path.join
_normpath = os.path.normpath
_normcase = os.path.normcase

_EVENTS = frozenset(("open", "exec", "sqlite3.connect", "os.listdir", "os.scandir"))
_WRITE_ONLY_FLAGS = os.O_WRONLY | os.O_TRUNC
_NOT_PROJECT_FOLDERS = frozenset(("__pycache__", ".git", "node_modules", "site-packages", "dist-packages"))
_RUNTIME_FOLDER = os.path.dirname(os.path.abspath(__file__))

# The files of the copy that this process has read.
read_files: set[str] = set()


def watch() -> None:
    recorder = _FileRecorder()

    # This runs for every audit event, some of which are on hot paths, such as that of `id()`.
    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS:
            try:  # noqa: SIM105  # `contextlib` would be one more import in every process.
                recorder.record(event, arguments)
            except Exception:
                # An error here would be raised in the test. The call itself reports a bad argument.
                pass

    sys.addaudithook(audit)


def _exists(path: str) -> bool:
    try:
        _stat(path)
    except OSError:
        return False
    return True


def _to_relative_path(path: str, folder: str) -> str | None:
    is_inside = _normcase(path).startswith(_normcase(folder + os.sep))
    return path[len(folder) + 1 :].replace(os.sep, "/") if is_inside else None


def _locate_package(path: str) -> tuple[str, str] | None:
    _, separator, module = path.rpartition("-packages" + os.sep)
    return (module.split(os.sep)[0].partition(".")[0], "package") if separator else None


class _FileRecorder:
    def __init__(self) -> None:
        self._copy: str = run_context.plan["copy"]
        self._root: str = run_context.plan["root"]
        self._cache = _normpath(_join(self._copy, "..", "..", ".."))
        self._environments = tuple(
            prefix + os.sep
            for prefix in (sys.prefix, sys.base_prefix)
            if _to_relative_path(prefix, self._copy) or _to_relative_path(prefix, self._root)
        )
        self._reported: set[object] = set()

    def record(self, event: str, arguments: tuple[Any, ...]) -> None:
        target = getattr(arguments[0], "co_filename", None) if event == "exec" else arguments[0]
        if (
            target is None
            or isinstance(target, int)
            or (event == "open" and arguments[2] & _WRITE_ONLY_FLAGS)
        ):
            return
        name = os.fsdecode(target)
        # Such as "<string>" and ":memory:".
        if name.startswith(("<", ":")):
            return
        path = _normpath(name if _isabs(name) else _join(_getcwd(), name))
        location = self._locate(path, is_read=not event.startswith("os."))
        if location is None and event == "exec" and run_context.plan.get("recordsPackages"):
            location = _locate_package(path)
        if location is None:
            return
        how = "loaded" if event == "exec" else "read"
        reader = self._find_reader(sys._getframe(1), skips_imports=how == "read" and path.endswith(".py"))
        owner = run_context.get_owner_environment().get(run_context.TEST_VARIABLE)
        key = (location, how, reader, owner)
        if key not in self._reported:
            self._reported.add(key)
            file, place = location
            if place == "copy":
                read_files.add(file)
            run_context.emit_with_owner(
                "file", file=file, place=place, how=how, **({"reader": reader} if reader else {})
            )

    def _to_project_file(self, path: str, folder: str) -> str | None:
        file = _to_relative_path(path, folder)
        if file is None or path.startswith(self._environments):
            return None
        return file if _NOT_PROJECT_FOLDERS.isdisjoint(file.split("/")) else None

    def _locate(self, path: str, is_read: bool) -> tuple[str, str] | None:
        """The file's path relative to the project, and its `place`."""
        if path.startswith(self._copy + os.sep):
            file = self._to_project_file(path, self._copy)
            return (file, "copy") if file and is_read else None
        if path.startswith(self._cache) and not _exists(path):
            relative = os.path.relpath(path, self._copy)
            return (relative.replace(os.sep, "/"), "beside") if _exists(_join(self._root, relative)) else None
        file = self._to_project_file(path, self._root)
        return (file, "original") if file and is_read else None

    def _find_reader(self, frame: FrameType | None, skips_imports: bool) -> str | None:
        """The innermost project file on the stack. A module that is read for an import has no reader."""
        while frame is not None:
            path = frame.f_code.co_filename
            if skips_imports and path.startswith("<frozen importlib._bootstrap>"):
                return None
            file = None if path.startswith(_RUNTIME_FOLDER) else self._to_project_file(path, self._copy)
            if file:
                return file
            frame = frame.f_back
        return None
