"""Adds probes and mutant switches to the project's modules as they load. Files on disk stay as they are."""

from __future__ import annotations

import builtins
import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader

from . import run_context
from .import_hooks import when_imported

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from types import CodeType, ModuleType
    from typing import Any

_compiled: dict[str, CodeType] = {}


def install() -> None:
    vars(builtins)["__verdict_hits__"] = _get_probe_target()
    if run_context.plan.get("traces"):
        from . import call_recorder

        vars(builtins)["__verdict_call__"] = call_recorder.record
    _probe_modules()
    _probe_script()
    when_imported("_pytest.assertion.rewrite", _probe_rewritten_modules)


def _get_probe_target() -> object:
    """The dictionary in which probes and switches look up their ids."""
    if run_context.plan.get("trials"):
        from . import trial_recorder

        vars(builtins)["__verdict_trial__"] = trial_recorder
        return trial_recorder.switches
    if not run_context.has_switches():
        return run_context.hits
    from . import run_request

    return run_request.switches


def _find_probes(path: object) -> list[dict[str, Any]]:
    name = os.path.basename(str(path))
    if not any(file.endswith(name) for file in run_context.plan["probes"]):
        return []
    file = run_context.to_project_path(os.path.realpath(str(path)))
    planned = run_context.plan["probes"].get(file)
    if planned is None:
        return []
    from hashlib import sha1

    if sha1(SourceFileLoader("", str(path)).get_data(str(path))).hexdigest() != planned["sha1"]:
        run_context.emit("other-copy", file=file, copy="what the run wrote over it")
        return []
    probes: list[dict[str, Any]] = planned["probes"]
    return probes


def _instrument(tree: ast.Module, source: bytes, path: object) -> None:
    from . import probe_placer

    planned = _find_probes(path)
    # The placer must find its nodes before switches add copies of those nodes.
    placer = probe_placer.ProbePlacer(tree, [probe for probe in planned if probe["kind"] != "switch"])
    if run_context.has_switches() or {"evaluator", "trials"} & run_context.plan.keys():
        from . import mutant_switches

        mutant_switches.add(tree, source, [probe for probe in planned if probe["kind"] == "switch"])
    placer.place()


def _compile_probed(source: bytes, path: str) -> CodeType:
    import ast

    if path not in _compiled:
        tree = ast.parse(source, path)
        _instrument(tree, source, path)
        _compiled[path] = compile(tree, path, "exec", dont_inherit=True)
    return _compiled[path]


def compile_ahead() -> None:
    """Compiles the probed modules in the fork server, so that each fork need not."""
    for file in run_context.plan["probes"]:
        path = os.path.join(run_context.plan["copy"], *file.split("/"))
        _compile_probed(SourceFileLoader("", path).get_data(path), path)


def _probe_modules() -> None:
    """Wraps `get_code`, so that a probed module is neither read from the bytecode cache nor written to it."""
    get_code = SourceFileLoader.get_code

    def get_probed_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
        if _find_probes(self.path):
            return _compile_probed(self.get_data(self.path), self.path)
        return get_code(self, fullname)

    SourceFileLoader.get_code = get_probed_code  # type: ignore[method-assign, assignment]
    when_imported("runpy", _probe_run_path)


def _probe_run_path(runpy: Any) -> None:
    read_code = runpy._get_code_from_file

    def read_probed(*arguments: Any) -> Any:
        found = read_code(*arguments)
        path = arguments[-1]
        if not _find_probes(path):
            return found
        code = _compile_probed(SourceFileLoader("", path).get_data(path), path)
        return (code, *found[1:]) if isinstance(found, tuple) else code

    runpy._get_code_from_file = read_probed


def _probe_rewritten_modules(rewrite: Any) -> None:
    """pytest compiles and caches plugins and conftest files itself, without `get_code`."""
    rewrite_asserts = rewrite.rewrite_asserts
    read_cache = rewrite._read_pyc
    write_cache = rewrite._write_pyc
    probed: set[str] = set()

    def probe_then_rewrite(tree: ast.Module, source: bytes, path: str | None = None, *rest: Any) -> None:
        if _find_probes(path):
            _instrument(tree, source, path)
            probed.add(str(path))
        rewrite_asserts(tree, source, path, *rest)

    rewrite.rewrite_asserts = probe_then_rewrite
    rewrite._read_pyc = lambda path, *rest: None if _find_probes(path) else read_cache(path, *rest)
    rewrite._write_pyc = lambda state, code, *rest: (
        code.co_filename in probed or write_cache(state, code, *rest)
    )


def _probe_script() -> None:
    """Makes `python script.py` go through a loader, by a path hook that finds `__main__` in the script."""
    script = os.path.abspath(sys.argv[0]) if getattr(sys, "argv", None) else ""
    if not os.path.isfile(script) or not _find_probes(script):
        return

    class ScriptFinder:
        def find_spec(self, name: str, _target: ModuleType | None = None) -> ModuleSpec | None:
            if name != "__main__":
                return None
            sys.path[0] = os.path.dirname(os.path.realpath(script))
            spec = ModuleSpec(name, SourceFileLoader(name, script), origin=script)
            spec.has_location = True
            return spec

    def path_hook(path: str) -> Any:
        if os.path.abspath(path) != script:
            raise ImportError(path)
        return ScriptFinder()

    sys.path_hooks.insert(0, path_hook)
