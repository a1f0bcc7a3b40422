"""Keeps a mutant from changing files outside the isolated copy, unless the unmutated tests do so too.

node/guards/file-write-guard.ts has the same rules.
"""

from __future__ import annotations

import os
import sys
from stat import S_ISBLK, S_ISREG

from . import run_context, side_effects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SEP = os.sep
_MAX_LINKS = 40
# These operations act on a symbolic link itself, and not on its target.
_LINK_OPERATIONS = {"delete", "delete all of", "rename", "replace", "create"}
_OPEN_OPERATIONS = {"overwrite", "append to", "open the database"}


def _is_within(path: str, folder: str) -> bool:
    return (path + _SEP).startswith(folder.rstrip(_SEP) + _SEP)


class _FileSystem:
    """Resolves paths with saved functions, since `os.path.realpath` would call those that tests mock."""

    def __init__(self) -> None:
        self._readlink = os.readlink
        self._getcwd = os.getcwd
        self._stat = os.stat
        self._windows_path = os.path if os.name == "nt" else None

    def read_mode(self, path: str, follows_last_link: bool) -> int | None:
        try:
            return self._stat(path, follow_symlinks=follows_last_link).st_mode
        except (OSError, ValueError):
            return None

    def resolve(self, path: str, follows_last_link: bool) -> str:
        if self._windows_path:
            folder, name = self._windows_path.split(self._windows_path.abspath(path))
            realpath = self._windows_path.realpath
            return str(
                realpath(path) if follows_last_link else self._windows_path.join(realpath(folder), name)
            )
        remaining = (path if path[:1] == "/" else f"{self._getcwd()}/{path}").split("/")
        resolved = ""
        link_count = 0
        while remaining:
            name = remaining.pop(0)
            if name == "..":
                resolved = resolved.rpartition("/")[0]
            elif name not in ("", "."):
                should_follow = (remaining or follows_last_link) and link_count < _MAX_LINKS
                target = self._read_link(f"{resolved}/{name}") if should_follow else ""
                if target:
                    resolved = "" if target[0] == "/" else resolved
                    link_count += 1
                    remaining[:0] = target.split("/")
                else:
                    resolved = f"{resolved}/{name}"
        return resolved or "/"

    def _read_link(self, path: str) -> str:
        try:
            return self._readlink(path)
        except (OSError, ValueError):
            return ""


class _FileWriteGuard:
    def __init__(self) -> None:
        self._file_system = _FileSystem()
        # The parent of the run's folder also holds the isolated copy.
        self._run_parent = os.path.dirname(run_context.get_folder())
        # None until a mutant runs. Until then writes are reported, and none is refused.
        self._allowed_writes: list[dict[str, str]] | None = None
        self._created_paths: set[str] = set()
        self.is_in_trial = False

    def set_allowed_writes(self, allowed_writes: list[dict[str, str]] | None) -> None:
        self._allowed_writes = allowed_writes

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in side_effects.FILE_EVENTS:
            for operation, path in side_effects.list_writes(event, arguments):
                self._check(operation, path)

    def _check(self, operation: str, raw_path: str) -> None:
        follows_last_link = operation not in _LINK_OPERATIONS
        path = self._file_system.resolve(raw_path, follows_last_link)
        if self._is_own(path):
            return
        is_disposable = self._is_disposable(path)
        if is_disposable and "trials" not in run_context.plan:
            return
        mode = self._file_system.read_mode(raw_path, follows_last_link)
        if mode is None:
            operation = "create" if operation in _OPEN_OPERATIONS else operation
            if operation not in ("create", "replace"):
                return
        # Nothing is lost by creating what exists, or by opening a terminal, a pipe or /dev/null.
        elif operation == "create" or (
            operation in _OPEN_OPERATIONS and not (S_ISREG(mode) or S_ISBLK(mode))
        ):
            return
        # A trial becomes a test that runs in the user's folder, so it may only add temporary files.
        adds_temporary_file = mode is None and not _is_within(path, run_context.plan["copy"])
        if is_disposable and (adds_temporary_file or not self.is_in_trial):
            pass
        elif self._allowed_writes is None:
            run_context.emit("write", operation=operation, file=path)
        elif not any(_permits(allowed, operation, path) for allowed in self._allowed_writes):
            run_context.emit("refused-write", operation=operation, file=path)
            raise side_effects.ForbiddenSideEffect(f"A mutant may not {operation} {path}")
        if operation == "create":
            self._created_paths.add(path)

    def _is_own(self, path: str) -> bool:
        if _is_within(path, run_context.get_folder()) or "__pycache__" in path.split(_SEP):
            return True
        return any(_is_within(path, created) for created in self._created_paths.copy())

    def _is_disposable(self, path: str) -> bool:
        if _is_within(path, self._run_parent):
            return True
        # The user's project is protected even inside a temporary folder.
        root = run_context.plan["root"]
        if _is_within(path, root) or _is_within(root, path):
            return False
        temporary_folders = run_context.plan["writeGuard"]["temporary"]
        return any(path != folder and _is_within(path, folder) for folder in temporary_folders)


def _permits(allowed: dict[str, str], operation: str, path: str) -> bool:
    if allowed["operation"] != "create":
        return allowed["operation"] == operation and allowed["file"] == path
    # The tests may change whatever they create, and its name may differ from run to run.
    is_sibling = operation == "create" and path.rpartition(_SEP)[0] == allowed["file"].rpartition(_SEP)[0]
    return is_sibling or _is_within(path, allowed["file"])


_guard = _FileWriteGuard()


def begin(request: dict[str, Any]) -> None:
    if request["on"]:
        _guard.set_allowed_writes(request.get("allowedWrites", []))


def set_in_trial(is_in_trial: bool) -> None:
    _guard.is_in_trial = is_in_trial


def watch() -> None:
    _guard.set_allowed_writes(run_context.plan["writeGuard"].get("allowedWrites"))
    if run_context.has_switches():
        from . import run_request

        begin(run_request.read())
    sys.addaudithook(_guard.audit)
