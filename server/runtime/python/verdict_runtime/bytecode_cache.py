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

from . import run_context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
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
        original: Any = super(SourceFileLoader, cls if loader is None else loader).source_to_code
        # A subclass, or a patch of the base class, may transform the code.
        is_standard = (
            type(loader) is SourceFileLoader and getattr(original, "__func__", None) is self._standard
        )
        if not is_standard or not _is_lasting(getattr(loader, "path", "")):
            return original

        def load_or_compile(data: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
            if type(data) is not bytes:
                return original(data, path, *args, **kwargs)
            return _get_code(str(path), data, (args, kwargs), lambda: original(data, path, *args, **kwargs))

        return load_or_compile


def cache_rewritten_modules(pytest_version: str) -> None:
    """pytest compiles test files itself, to rewrite their assertions."""
    rewrite: Any = sys.modules.get("_pytest.assertion.rewrite")
    rewrite_test: Any = getattr(rewrite, "_rewrite_test", None)
    if rewrite_test is None or not _is_enabled():
        return
    rewrite_asserts = getattr(rewrite, "rewrite_asserts", None)

    def load_or_rewrite(path: Any, config: Any, *args: Any, **kwargs: Any) -> Any:
        has_probes = any(file.endswith(os.path.basename(path)) for file in run_context.plan["probes"])
        is_standard = getattr(rewrite, "rewrite_asserts", None) is rewrite_asserts and not args and not kwargs
        if has_probes or not is_standard or not _is_lasting(path):
            return rewrite_test(path, config, *args, **kwargs)
        stat = os.stat(path)
        options = (pytest_version, config is not None and config.getini("enable_assertion_pass_hook"))
        source = _disk.get_data(str(path))
        return stat, _get_code(str(path), source, options, lambda: rewrite_test(path, config)[1])

    rewrite._rewrite_test = load_or_rewrite


def _get_code(path: str, source: bytes, options: object, compile_source: Callable[[], CodeType]) -> CodeType:
    compiler = ascii((path, options, sys.version, sys.flags.optimize)).encode()
    version = source_hash(0, source) + source_hash(1, source)
    name = f"{source_hash(0, compiler).hex()}-{version[0] % ENTRIES_PER_FILE}"
    entry = os.path.join(os.path.dirname(run_context.get_folder()), "__pycache__", name)
    try:
        stored = _disk.get_data(entry)
        if stored.startswith(version):
            code: CodeType = marshal.loads(stored[len(version) :])
            return code
    except (OSError, EOFError, ValueError):
        pass
    compiled = _compile_unless_warned(compile_source)
    if compiled is None:
        return compile_source()
    _disk.set_data(entry, version + marshal.dumps(compiled))
    return compiled


def _compile_unless_warned(compile_source: Callable[[], CodeType]) -> CodeType | None:
    """Stored code would not warn again, and a suite may turn the warning into an error."""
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
