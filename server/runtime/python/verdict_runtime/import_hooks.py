"""Makes imports load the isolated copy's files and never the user's own, and offers `when_imported`."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

from .run_context import emit, is_in_package_folder, plan, to_project_path, to_relative_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import ModuleType
    from typing import Any

_callbacks: dict[str, Callable[[Any], None]] = {}


def install() -> None:
    entries = [_map_to_copy(entry) or entry for entry in sys.path]
    # The project goes after the standard library, which it must not hide, and before installed packages.
    first_installed = next(
        (index for index, entry in enumerate(entries) if entry.endswith("-packages")), len(entries)
    )
    roots = [root for root in plan["importRoots"] if root not in entries[:first_installed]]
    sys.path[:] = entries[:first_installed] + roots + entries[first_installed:]
    sys.meta_path.insert(0, _RedirectingFinder())


def when_imported(name: str, callback: Callable[[Any], None]) -> None:
    if name in sys.modules:
        callback(sys.modules[name])
    else:
        _callbacks[name] = callback


def _map_to_copy(path: str) -> str | None:
    """Maps a path in the user's project to the isolated copy, unless it belongs to a Python environment."""
    if (
        not os.path.isabs(path)
        or to_relative_path(path, plan["copy"]) is not None
        or is_in_package_folder(path)
    ):
        return None
    real = os.path.realpath(path)
    relative = to_relative_path(real, plan["root"])
    prefixes_in_project = (
        prefix for prefix in (sys.prefix, sys.base_prefix) if to_relative_path(prefix, plan["root"])
    )
    if relative is None or any(to_relative_path(real, prefix) is not None for prefix in prefixes_in_project):
        return None
    return os.path.normpath(os.path.join(plan["copy"], relative))


class _RedirectingFinder:
    """Redirects what the other finders find, since an editable install points into the user's project."""

    def __init__(self) -> None:
        self._in_progress: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # Another finder that also delegates to all finders would call this finder again.
        if name in self._in_progress:
            return None
        self._in_progress.add(name)
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        finally:
            self._in_progress.discard(name)
        if spec is None:
            return None
        if name in _callbacks:
            vars(spec)["loader"] = _NotifyingLoader(spec)
        return _redirect(spec) if spec.has_location else spec


def _redirect(spec: ModuleSpec) -> ModuleSpec:
    origin = spec.origin or ""
    in_copy = _map_to_copy(origin)
    if in_copy:
        folder = os.path.dirname(
            in_copy if spec.submodule_search_locations is None else os.path.dirname(in_copy)
        )
        found = PathFinder.find_spec(spec.name, [folder])
        if found is None and os.path.exists(in_copy):
            from importlib.util import spec_from_file_location

            found = spec_from_file_location(spec.name, in_copy)
        if found is None:
            raise ModuleNotFoundError(f"No module named {spec.name!r}", name=spec.name)
        return found
    changed_file = plan["modules"].get(spec.name)
    if changed_file and _is_installed_or_built(origin):
        emit("other-copy", file=changed_file, copy=to_project_path(origin))
    return spec


def _is_installed_or_built(origin: str) -> bool:
    """An installed or built copy of a changed module has no probes, and may lack the change."""
    relative = to_relative_path(origin, plan["copy"])
    return is_in_package_folder(origin) or (relative is not None and "build/lib" in relative)


class _NotifyingLoader:
    """Wraps a module's loader, to call the `when_imported` callback after the module is executed."""

    def __init__(self, spec: ModuleSpec) -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = self._loader
        module.__loader__ = self._loader
        self._loader.exec_module(module)
        _callbacks[self._spec.name](module)
