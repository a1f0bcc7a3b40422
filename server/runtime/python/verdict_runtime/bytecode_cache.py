"""Keeps compiled modules beside the isolated copy, by their source text.

Python's own cache holds one version of a file, while a verification goes back and forth between two. It
holds none under PYTHONDONTWRITEBYTECODE, and tests may rely on finding no `__pycache__` then.
"""

from __future__ import annotations

import marshal
import os
import sys
import warnings
from _imp import source_hash
from _thread import _count as count_other_threads
from importlib.machinery import SourceFileLoader
from types import CodeType

from . import run_context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# A version's hash chooses among this many entries for its file, which bounds the cache.
ENTRIES_PER_FILE = 16
# These runs keep their modules in memory, or allow no write.
_UNCACHED_RUNS = ("warm", "evaluator", "trials", "unobserved")
_RUNTIME_FOLDER = os.path.dirname(os.path.abspath(__file__))
# unittest and pytest leave the frames of a module that defines these names out of tracebacks.
__unittest = True
__tracebackhide__ = True

# It reads and writes below the functions that tests may mock.
_disk = SourceFileLoader("", "")


def install() -> None:
    if _is_enabled():
        SourceFileLoader.source_to_code = _CachedCompile()  # type: ignore[method-assign, assignment]


def get_folder() -> str:
    return os.path.join(os.path.dirname(run_context.get_folder()), "__pycache__")


def _is_enabled() -> bool:
    return not any(run_context.plan.get(key) for key in _UNCACHED_RUNS)


def _is_lasting(path: object) -> bool:
    """Other files, such as those in a test's temporary folder, are not compiled twice."""
    folders = (run_context.plan["copy"], sys.prefix, sys.base_prefix, _RUNTIME_FOLDER)
    return str(path).startswith(tuple(folder + os.sep for folder in folders))


class _CachedCompile:
    """Stands for `source_to_code`. As a descriptor, it adds no frame to the tracebacks of other files."""

    def __init__(self) -> None:
        self._standard: Any = SourceFileLoader.source_to_code

    def __get__(self, loader: Any, cls: Any = None) -> Any:
        owner: Any = cls if loader is None else loader
        original: Any = super(SourceFileLoader, owner).source_to_code  # type: ignore[misc]
        # A subclass, or a patch of the base class, may transform the code.
        is_standard = (
            type(loader) is SourceFileLoader and getattr(original, "__func__", None) is self._standard
        )
        if not is_standard or not _is_lasting(getattr(loader, "path", "")):
            return original

        def load_or_compile(data: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
            if type(data) is not bytes:
                return original(data, path, *args, **kwargs)
            entry = _Entry(str(path), data, (args, kwargs))
            return entry.read() or entry.fill(lambda: original(data, path, *args, **kwargs))

        return load_or_compile


def cache_rewritten_modules(pytest_version: str, config: Any) -> None:
    """pytest compiles test files itself, to rewrite their assertions. All that is used here is private."""
    rewrite: Any = sys.modules.get("_pytest.assertion.rewrite")
    names = ("_read_pyc", "_rewrite_test", "rewrite_asserts")
    if not _is_enabled() or not all(hasattr(rewrite, name) for name in names):
        return
    read_pyc, rewrite_test, rewrite_asserts = (getattr(rewrite, name) for name in names)
    options = (pytest_version, config.getini("enable_assertion_pass_hook"))

    def find_entry(path: Any) -> _Entry | None:
        has_probes = any(file.endswith(os.path.basename(path)) for file in run_context.plan["probes"])
        # A plugin may have replaced the rewriter, and a test may run pytest with other settings.
        is_standard = rewrite.rewrite_asserts is rewrite_asserts and not run_context.is_inside_test()
        if has_probes or not is_standard or not _is_lasting(path):
            return None
        return _Entry(str(path), _disk.get_data(str(path)), options)

    def read(path: Any, *args: Any, **kwargs: Any) -> Any:
        code = read_pyc(path, *args, **kwargs)
        entry = None if code else find_entry(path)
        return entry.read() if entry else code

    def rewrite_and_store(path: Any, *args: Any, **kwargs: Any) -> Any:
        entry = find_entry(path)
        if entry is None:
            return rewrite_test(path, *args, **kwargs)
        return entry.fill(lambda: rewrite_test(path, *args, **kwargs))

    rewrite._read_pyc = read
    rewrite._rewrite_test = rewrite_and_store


class _Entry:
    """The place for the code of one version of a file."""

    def __init__(self, path: str, source: bytes, options: object) -> None:
        compiler = ascii((path, options, sys.version, sys.flags.optimize)).encode()
        self._version = source_hash(0, source) + source_hash(1, source)
        name = f"{source_hash(0, compiler).hex()}-{self._version[0] % ENTRIES_PER_FILE}"
        self._file = os.path.join(get_folder(), name)

    def read(self) -> Any:
        try:
            stored = _disk.get_data(self._file)
            return marshal.loads(stored[len(self._version) :]) if stored.startswith(self._version) else None
        except (OSError, EOFError, ValueError):
            return None

    def fill(self, compile_source: Callable[[], Any]) -> Any:
        """Returns what `compile_source` does: the code, or a tuple that ends with it."""
        result = _compile_unless_warned(compile_source)
        if result is None:
            return compile_source()
        code = result[-1] if isinstance(result, tuple) else result
        if isinstance(code, CodeType):
            _disk.set_data(self._file, self._version + marshal.dumps(code))
        return result


def _compile_unless_warned(compile_source: Callable[[], Any]) -> Any:
    """None if it warns: stored code would not warn again, and a suite may turn the warning into an error."""
    # The filters are shared by all threads.
    if count_other_threads():
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("error", SyntaxWarning)
        warnings.filterwarnings("error", "invalid ", DeprecationWarning)
        warnings.filterwarnings("error", "assert", UserWarning)
        try:
            return compile_source()
        except (SyntaxError, Warning):
            return None
