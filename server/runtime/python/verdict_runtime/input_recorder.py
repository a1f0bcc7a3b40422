"""Reports what the results of this process depend on: files, programs, connections and databases.

node/inputs/ reports the same events.
"""

from __future__ import annotations

import os
import sys

from . import run_context, side_effects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Saved before they are wrapped, and before a test can mock them.
_getcwd = os.getcwd
_stat = os.stat
_isabs = os.path.isabs
_join = os.path.join
_normpath = os.path.normpath

_NETWORK_EVENTS = ("socket.connect", "socket.sendto", "socket.sendmsg")
_NAME_EVENTS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
_PROGRAM_EVENTS = ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.spawn", "os.system", "os.startfile")
_LOCAL_NAMES = (None, "", "localhost", "127.0.0.1", "::1")
_NEW_FILE_FLAGS = os.O_TRUNC | os.O_EXCL
_BYTECODE_FOLDER = f"{os.sep}__pycache__"
# No audit event tells of these. On Windows, those of `os.path` are native and do not call `os.stat`.
_LOOKUPS = (
    (os, ("stat", "lstat", "access", "readlink")),
    (os.path, ("exists", "lexists", "isfile", "isdir", "islink")),
)


def watch() -> None:
    recorder = _InputRecorder()
    handlers = recorder.create_handlers()

    # This runs for every audit event, some of which are on hot paths.
    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in handlers:
            try:  # noqa: SIM105  # `contextlib` would be one more import in every process.
                handlers[event](event, arguments)
            except Exception:
                # An error here would be raised in the test. The call itself reports a bad argument.
                pass

    run_context.emit("input", kind="process", names=[os.path.basename(name) for name in sys.argv[:1]])
    recorder.record_path(sys.executable, "read")
    sys.addaudithook(audit)
    for module, names in _LOOKUPS:
        for name in names:
            function = getattr(module, name)
            if isinstance(function, type(_stat)):
                setattr(module, name, _RecordedLookup(function, module.__name__, recorder))


class _RecordedLookup:
    """Wraps a built-in function. Like one, and unlike a Python function, it never becomes a method."""

    def __init__(self, function: Callable[..., object], module: str, recorder: _InputRecorder) -> None:
        self.__wrapped__ = function
        self.__module__ = module
        self.__doc__ = function.__doc__
        self.__name__ = self.__qualname__ = function.__name__
        self._recorder = recorder
        for supported in (
            os.supports_dir_fd,
            os.supports_fd,
            os.supports_follow_symlinks,
            os.supports_effective_ids,
        ):
            if function in supported:
                supported.add(self)

    def __call__(self, *arguments: Any, **options: Any) -> object:
        # A test may want the size. A runner that collects tests only asks whether the file is there.
        use = "read" if run_context.is_inside_test() else "checked"
        try:  # noqa: SIM105
            self._recorder.record_path(arguments[0] if arguments else options["path"], use)
        except Exception:
            pass
        return self.__wrapped__(*arguments, **options)

    def __get__(self, _instance: object, _owner: object = None) -> _RecordedLookup:
        """With this, `inspect` takes it for a routine."""
        return self

    def __reduce__(self) -> str:
        return self.__name__


class _InputRecorder:
    def __init__(self) -> None:
        self._copy_prefix: str = run_context.plan["copy"] + os.sep
        self._ignored_prefixes = tuple(run_context.plan["inputs"]["ignoredPrefixes"])
        self._started_at = _stat(_join(run_context.get_folder(), "plan.json")).st_mtime
        self._reported: set[object] = set()

    def create_handlers(self) -> dict[str, Callable[[str, tuple[Any, ...]], None]]:
        return {
            "open": self._on_open,
            "exec": lambda _, arguments: self.record_path(arguments[0].co_filename, "read"),
            "import": self._on_import,
            "os.listdir": lambda _, arguments: self.record_path(arguments[0] or ".", "listed"),
            "os.scandir": lambda _, arguments: self.record_path(arguments[0] or ".", "listed"),
            "os.rename": lambda _, arguments: self.record_path(arguments[1], "written"),
            "sqlite3.connect": self._on_sqlite,
            **dict.fromkeys((*_NETWORK_EVENTS, *_NAME_EVENTS), self._on_network),
            **dict.fromkeys(_PROGRAM_EVENTS, self._on_program),
        }

    def record_path(self, target: Any, use: str) -> None:
        if isinstance(target, int):
            return
        name = target if isinstance(target, str) else os.fsdecode(target)
        # The first test is for speed, and the second for names such as "<string>".
        if (name, use) in self._reported or name.startswith("<"):
            return
        path = _normpath(name if _isabs(name) else _join(_getcwd(), name))
        is_first_use = self._is_new(path)
        if not self._is_new((path, use)) or _BYTECODE_FOLDER in path:
            return
        if path.startswith(self._copy_prefix):
            # Installed packages are compared as a whole.
            if not run_context.is_in_package_folder(path[len(self._copy_prefix) :]):
                run_context.emit("input", kind="path", path=path, use=use)
        elif not path.startswith(self._ignored_prefixes) and (is_first_use or use != "written"):
            run_context.emit("input", kind="path", path=path, use=use, isOld=self._is_old(path))

    def _on_open(self, _event: str, arguments: tuple[Any, ...]) -> None:
        file, _mode, flags = arguments
        if flags & _NEW_FILE_FLAGS:
            self.record_path(file, "written")
        elif not flags & os.O_WRONLY:
            self.record_path(file, "read")

    def _on_import(self, _event: str, arguments: tuple[Any, ...]) -> None:
        """Only the import of a native module names its file."""
        module, file = arguments[:2]
        if file:
            self.record_path(file, "read")
        package = module.partition(".")[0]
        # Unlike a failed import, this has loaded some part of the package.
        if package in side_effects.NATIVE_CLIENT_MODULES and (file or package in sys.modules):
            self._report_unobservable(package)

    def _on_sqlite(self, _event: str, arguments: tuple[Any, ...]) -> None:
        name = os.fsdecode(arguments[0])
        if name and ":memory:" not in name and "mode=memory" not in name:
            self._report_unobservable("a database")

    def _on_network(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _NETWORK_EVENTS:
            # A runner that stays alive connects to Verdict.
            is_external = not (
                isinstance(arguments[1], str) and arguments[1].startswith(self._ignored_prefixes)
            )
        else:
            is_external = arguments[0] not in _LOCAL_NAMES
        if is_external:
            self._report_unobservable("the network")

    def _on_program(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "subprocess.Popen":
            file, words, _folder, environment = arguments
        elif event in ("os.exec", "os.posix_spawn"):
            file, words, environment = arguments
        else:
            self._report_unobservable(f"a program started by {event}")
            return
        # On Windows the words have been joined already.
        words = [words] if isinstance(words, str) else [os.fsdecode(word) for word in words]
        run_context.emit(
            "input",
            kind="program",
            file=os.fsdecode(file or words[0]),
            args=words[1:],
            keepsRuntime="VERDICT_RUN" in (os.environ if environment is None else environment),
        )

    def _report_unobservable(self, what: str) -> None:
        if self._is_new(what):
            run_context.emit("input", kind="unobservable", what=what)

    def _is_old(self, path: str) -> bool:
        try:
            stats = _stat(path)
        except OSError:
            return False
        return max(stats.st_mtime, stats.st_ctime) < self._started_at

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._reported
        self._reported.add(key)
        return is_new
