"""Calls the project's functions for Verdict, with side effects blocked, and reports what each call did.

It runs inside the project's runner, so the project is set up as for any test. PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import asyncio
import builtins
import functools
import importlib
import inspect
import json
import os
import signal
import sys
import threading
import warnings
from collections.abc import AsyncIterator, Iterator
from itertools import islice
from typing import Any, NoReturn

from . import run_context, side_effect_guard
from .assertable_values import VARIABLE_PLACEHOLDER, collect_assertable_values
from .channel import connect
from .nondeterminism import NondeterminismDetector
from .raised_errors import describe_error, serialize_class
from .serialize_value import serialize

TIMEOUT_SECONDS = 0.5
MAX_TIMEOUTS = 2
MAX_ITEMS = 50
MAX_OPERANDS = 40


class CallTimeout(BaseException):
    """Derives from `BaseException`, so that the project's code is unlikely to catch it."""


class _Switches(dict):  # type: ignore[type-arg]  # A subscripted base needs Python 3.9.
    """Its keys are the probes and switches that have been reached."""

    on: frozenset[int] = frozenset()

    def __missing__(self, switch: int) -> bool:
        self[switch] = switch in self.on
        return switch in self.on


switches = _Switches()


def _raise_timeout(*_arguments: object) -> NoReturn:
    raise CallTimeout


def _set_time_limit(seconds: float) -> None:
    """Zero removes the limit. Without this timer, Verdict ends an evaluator that does not answer."""
    if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGALRM, _raise_timeout)
        signal.setitimer(signal.ITIMER_REAL, seconds, seconds / 5)


def _find_reference(module: str, name: str) -> Any:
    """Implements `_ref` in the code of a request."""
    return functools.reduce(getattr, name.split("."), sys.modules[module])


def _is_project_module(module: Any) -> bool:
    file = getattr(module, "__file__", None)
    return isinstance(file, str) and run_context.is_project_code(file)


class _CallEvaluator:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._switches_at_import: frozenset[int] = frozenset()
        self._caches: list[Any] = []
        self._operands: list[tuple[int, Any]] = []
        self._nondeterminism = NondeterminismDetector()
        # A conftest.py may have imported the project by now.
        switches.update(dict.fromkeys(run_context.hits, False))
        vars(builtins).update(__verdict_hits__=switches, __verdict_note__=self._record_operand)

    def run_batch(self, batch: dict[str, Any]) -> dict[str, Any]:
        side_effect_guard.attempts.clear()
        on_at_import = frozenset(batch["on"] if batch.get("reloads") else ())
        problem = self._import_modules(batch["needs"], on_at_import)
        hits_at_import = list(switches)
        observations = []
        switches.on = frozenset(batch["on"])
        timeouts = 0
        for call in batch["experiments"] if not problem else ():
            observation = self._observe(call, batch.get("careful", False))
            observations.append(observation)
            timeouts += observation["ending"].get("cause") == "does not end"
            if timeouts >= MAX_TIMEOUTS:
                break
        switches.clear()
        return {"obstacle": problem, "atImport": hits_at_import, "observations": observations}

    def _import_modules(self, modules: list[str], on: frozenset[int]) -> dict[str, Any] | None:
        """Returns the problem, if a module cannot be imported or has a side effect at import."""
        if on != self._switches_at_import:
            for name in [name for name, module in sys.modules.items() if _is_project_module(module)]:
                del sys.modules[name]
        switches.on = on
        self._switches_at_import = on
        module_count = len(sys.modules)
        side_effect_guard.is_importing = True
        try:
            for name in modules:
                importlib.import_module(name)
        except BaseException as error:
            if not side_effect_guard.attempts:
                return {"kind": "void", "cause": f"cannot be imported: {type(error).__name__}: {error}"}
        finally:
            side_effect_guard.is_importing = False
        if len(sys.modules) != module_count or not self._caches:
            self._caches = _find_caches()
        if side_effect_guard.attempts:
            return {"kind": "forbidden", "cause": f"{side_effect_guard.attempts[0]} at import"}
        return None

    def _record_operand(self, switch: int, operand: Any) -> Any:
        if len(self._operands) < MAX_OPERANDS:
            self._operands.append((switch, serialize(operand)))
        return operand

    def _observe(self, call: dict[str, Any], detects_nondeterminism: bool) -> dict[str, Any]:
        for cache in self._caches:
            cache.cache_clear()
        side_effect_guard.attempts.clear()
        switches.clear()
        self._operands = []
        self._nondeterminism = NondeterminismDetector()
        thread_count = threading.active_count()
        try:
            try:
                _set_time_limit(TIMEOUT_SECONDS)
                outcome = self._evaluate_call(call, detects_nondeterminism)
            finally:
                sys.setprofile(None)
                _set_time_limit(0)
        except CallTimeout:
            outcome = {"kind": "void", "cause": "does not end"}
        except BaseException as error:
            outcome = {"kind": "void", "cause": f"cannot be given its input: {type(error).__name__}: {error}"}
        if side_effect_guard.attempts:
            outcome = {"kind": "forbidden", "cause": side_effect_guard.attempts[0]}
        elif threading.active_count() > thread_count:
            outcome = {"kind": "forbidden", "cause": "leaves a thread running"}
        elif self._nondeterminism.cause:
            outcome = {"kind": "varies", "cause": self._nondeterminism.cause}
        return {
            "ending": outcome,
            "hits": list(switches),
            "notes": self._operands,
            "usesSets": self._nondeterminism.uses_sets,
        }

    def _evaluate_call(self, call: dict[str, Any], detects_nondeterminism: bool) -> dict[str, Any]:
        scope: dict[str, Any] = {"_ref": _find_reference}
        sys.setprofile(self._nondeterminism.profile if detects_nondeterminism else None)
        for name, code in call["prepare"]:
            scope[name] = eval(code, scope)
        for step in call["steps"]:
            eval(step, scope)
        before = self._observe_variables({name: scope[name] for name, _ in call["prepare"]})
        form = {"awaited": False, "iterated": False}
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                result = self._resolve_result(eval(call["action"], scope), form)
        except (Exception, SystemExit) as error:
            sys.setprofile(None)
            return {"kind": "raised", **form, **describe_error(error)}
        after = self._observe_variables({"result": result, **{name: scope[name] for name in before}})
        sys.setprofile(None)
        warned = [
            serialize_class(warning.category) for warning in caught if warning.category is not ResourceWarning
        ]
        observed = {
            "warning": {VARIABLE_PLACEHOLDER: warned[0]} if warned else {},
            **_keep_differences(after, before),
        }
        return {"kind": "returned", **form, "facts": observed, "before": _keep_differences(before, after)}

    def _observe_variables(self, variables: dict[str, Any]) -> dict[str, Any]:
        """Reading properties runs code that the written test will not run, so those hits are discarded."""
        hits = dict(switches)
        operands = list(self._operands)
        profiler = sys.getprofile()
        sys.setprofile(None)
        observed = {name: collect_assertable_values(value) for name, value in variables.items()}
        sys.setprofile(profiler)
        switches.clear()
        switches.update(hits)
        self._operands = operands
        return observed

    def _resolve_result(self, result: Any, form: dict[str, bool]) -> Any:
        """Awaits or iterates the result if it needs that, and records in `form` which was done."""
        form["awaited"] = inspect.iscoroutine(result) or isinstance(result, AsyncIterator)
        form["iterated"] = isinstance(result, (Iterator, AsyncIterator)) and not hasattr(result, "read")
        if form["awaited"]:
            result = self._loop.run_until_complete(_collect_items(result) if form["iterated"] else result)
        elif form["iterated"]:
            result = list(islice(result, MAX_ITEMS + 1))
        if form["iterated"] and len(result) > MAX_ITEMS:
            raise OverflowError("too many items")
        return result


async def _collect_items(items: AsyncIterator[Any]) -> list[Any]:
    collected = []
    async for item in items:
        collected.append(item)
        if len(collected) > MAX_ITEMS:
            break
    return collected


def _keep_differences(observed: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    """The part of `observed` that `other` lacks or has another value for."""
    return {
        name: {path: value for path, value in values.items() if other.get(name, {}).get(path) != value}
        for name, values in observed.items()
    }


def _find_caches() -> list[Any]:
    """The project's `functools` caches, which are cleared since a cached result would hide a mutant."""
    namespaces = [vars(module) for module in list(sys.modules.values()) if _is_project_module(module)]
    classes = [member for namespace in namespaces for member in namespace.values() if type(member) is type]
    namespaces += [dict(vars(cls)) for cls in classes]
    cache_type = type(functools.lru_cache(print))
    return [member for namespace in namespaces for member in namespace.values() if type(member) is cache_type]


def serve() -> NoReturn:
    """The evaluator's test file calls this at import. It ends the process when Verdict disconnects."""
    channel = connect(run_context.plan["evaluator"]["address"])
    requests = os.fdopen(channel, "rb")
    responses = os.fdopen(channel, "wb")
    evaluator = _CallEvaluator()
    side_effect_guard.install()
    for line in requests:
        results = [evaluator.run_batch(batch) for batch in json.loads(line)]
        responses.write(json.dumps(results).encode() + b"\n")
        responses.flush()
    os._exit(0)
