"""Detects when tests use a socket, a process or a file that a concurrent run of them could use too."""

from __future__ import annotations

import os
import sys

from . import run_context, side_effects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SOCKET_AND_PROCESS_EVENTS = {
    "socket.bind",
    "socket.connect",
    "socket.sendto",
    "subprocess.Popen",
    "os.system",
    "os.posix_spawn",
}
# These raise no audit event for what they use.
_NATIVE_CLIENTS = {*side_effects.NATIVE_CLIENT_MODULES, "multiprocessing.process"}

_used_shared_resource = False


def watch() -> None:
    sys.addaudithook(_audit)


def report() -> None:
    if _used_shared_resource or _NATIVE_CLIENTS & sys.modules.keys():
        run_context.emit("shared-resource")


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    global _used_shared_resource
    if event in _SOCKET_AND_PROCESS_EVENTS:
        # The fork server's own connection to Verdict does not count.
        _used_shared_resource = _used_shared_resource or arguments[1:2] != (
            run_context.plan["warm"]["address"],
        )
    elif event in side_effects.FILE_EVENTS:
        _used_shared_resource = _used_shared_resource or any(
            _is_shared(path) for _operation, path in side_effects.list_writes(event, arguments)
        )


def _is_shared(path: str) -> bool:
    # A relative path is usually inside the isolated copy.
    is_relative = not os.path.isabs(path) or path.startswith(side_effects.DESCRIPTOR_FOLDER)
    # The parent of the run's folder also holds the isolated copy.
    is_private = (
        is_relative
        or run_context.to_relative_path(path, os.path.dirname(run_context.get_folder())) is not None
    )
    return not (is_private or path == os.devnull or "__pycache__" in path)
