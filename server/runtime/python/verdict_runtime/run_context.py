"""Holds the plan of the run that this process belongs to, and writes the events that Verdict reads."""

from __future__ import annotations

import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Tells a child process which test started it.
TEST_VARIABLE = "VERDICT_TEST"
MAX_OUTPUT = 6000
# The id of the switch in the body of each `while` loop. It is never on, and only counts.
LOOP_GUARD = 0

plan: dict[str, Any] = {}
_picked: set[tuple[object, str]] = set()


class _EventLog:
    """Keeps no file open, since tests close descriptors, and saves the functions that tests may mock."""

    def __init__(self) -> None:
        self.folder = ""
        self._open = os.open
        self._write = os.write
        self._close = os.close
        self._getpid = os.getpid
        self.encode = json.JSONEncoder().encode
        self._file_prefix = os.urandom(4).hex()
        # The test that hits are attributed to.
        self.owner: dict[str, object] | None = None
        self._runner_pid: int | None = None
        self._buffered_hits: list[int | str] = []

    def write(self, text: str) -> None:
        name = f"{self.folder}/{self._file_prefix}-{self._getpid()}.events"
        try:
            descriptor = self._open(name, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        except OSError:
            return
        try:
            self._write(descriptor, f"{text}\n".encode())
        finally:
            self._close(descriptor)

    def record_hit(self, probe: int | str) -> None:
        # Only the runner may buffer hits: any other process may be killed before it writes them.
        if self._runner_pid == self._getpid():
            self._buffered_hits.append(probe)
        else:
            self.write_hits([probe], self.owner)

    def set_owner(self, owner: dict[str, object] | None) -> None:
        buffered, self._buffered_hits = self._buffered_hits, []
        if buffered:
            self.write_hits(buffered, self.owner)
        self.owner = owner
        self._runner_pid = self._getpid() if owner else None

    def write_hits(self, probes: list[int | str], owner: dict[str, object] | None) -> None:
        self.write("\n".join([self.encode({"event": "owner", "owner": owner}), *map(str, probes)]))


_log = _EventLog()


class _Hits(dict):  # type: ignore[type-arg]  # A subscripted base needs Python 3.9.
    """A probe evaluates `hits[id]`, which is a plain lookup after the first hit in each test."""

    def __init__(self) -> None:
        super().__init__()
        # Returns the owner of the code that is running, if a test that did not pass has left it behind.
        self.find_leftover_owner: Callable[[], dict[str, object] | None] = lambda: None
        self._leftover_hits: set[tuple[object, ...]] = set()

    def __missing__(self, probe: int | str) -> None:
        owner = self.find_leftover_owner()
        if owner is None:
            self[probe] = None
            _log.record_hit(probe)
        # Such a hit is not stored as a key, since the running test may yet reach the probe itself.
        elif (probe, *owner.values()) not in self._leftover_hits:
            self._leftover_hits.add((probe, *owner.values()))
            _log.write_hits([probe], owner)


hits = _Hits()


def format_site_hit(file: str, site: str) -> str:
    """The key in `hits` for a site of a template or a migration. Like a probe's id, it is a line of JSON."""
    return _log.encode(f"{file}#{site}")


def load(folder: str) -> None:
    with open(os.path.join(folder, "plan.json"), "rb") as file:
        plan.update(json.load(file))
    _picked.clear()
    _picked.update((test["file"], test["name"]) for test in plan.get("pick", ()))
    _log.folder = folder
    _log.owner = json.loads(os.environ.get(TEST_VARIABLE, "null"))


def is_live() -> bool:
    """Whether this is a warm runner whose files and plan change between requests."""
    return bool(plan.get("warm", {}).get("live"))


def serves_trials() -> bool:
    return "warm" in plan and "trials" in plan


def has_switches() -> bool:
    """Whether mutants are compiled into the project, for a warm runner to turn on and off."""
    return "warm" in plan and not is_live()


def is_selected(test: dict[str, object]) -> bool:
    """An entry of `pick` names one test, all parameter sets of a test, or a whole file."""
    if "pick" not in plan:
        return True
    name = str(test["name"])
    selectors = ("", name, name.partition("[")[0])
    return any((test["file"], selector) in _picked for selector in selectors)


def get_folder() -> str:
    return _log.folder


def emit(event: str, **fields: object) -> None:
    _log.write(_log.encode({"event": event, **fields}))


def defer_exit_code(code: int) -> bool:
    """Returns True if the runner must exit 0 in place of `code`, so that the command's next step starts."""
    is_deferred = bool(code and plan.get("runsAllSteps"))
    if is_deferred:
        emit("deferred-exit", code=int(code))
    return is_deferred


def emit_with_owner(event: str, **fields: object) -> None:
    """Emits an event that is attributed to the running test."""
    emit("owner", owner=_log.owner)
    emit(event, **fields)


def is_inside_test() -> bool:
    """A runner that a test starts must not report, since its failures are not the suite's."""
    return _log.owner is not None or "VERDICT_NESTED" in os.environ


def get_owner_name() -> str:
    return str(_log.owner["name"]) if _log.owner else ""


def get_owner_environment() -> dict[str, str]:
    return {TEST_VARIABLE: _log.encode(_log.owner)} if _log.owner else {}


def set_owner(owner: dict[str, object] | None) -> None:
    """Attributes the following hits to `owner`, in this process and in its children."""
    _log.set_owner(owner)
    hits.clear()
    if owner:
        os.environ[TEST_VARIABLE] = _log.encode(owner)
    else:
        os.environ.pop(TEST_VARIABLE, None)


def to_relative_path(path: str, root: str) -> str | None:
    """`path` relative to `root`, with forward slashes, or None if it is outside `root`."""
    absolute = os.path.abspath(path)
    if not os.path.normcase(absolute + os.sep).startswith(os.path.normcase(root + os.sep)):
        return None
    return absolute[len(root) + 1 :].replace(os.sep, "/")


def is_in_package_folder(path: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.replace(os.sep, "/").split("/"))


def is_project_code(path: str) -> bool:
    """The isolated copy may also hold an environment, with its packages and its standard library."""
    relative_path = to_relative_path(path, plan["copy"])
    if relative_path is None or is_in_package_folder(relative_path):
        return False
    return not (to_relative_path(sys.prefix, plan["copy"]) and to_relative_path(path, sys.prefix))


def to_project_path(path: object) -> str:
    return to_relative_path(str(path), plan["copy"]) or str(path)


def create_failure(output: str, line: int | None, is_assertion: bool) -> dict[str, object]:
    location = {"line": line} if line else {}
    return {"output": output[-MAX_OUTPUT:], "by": "assertion" if is_assertion else "crash", **location}
