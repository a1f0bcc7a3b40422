"""Detects, by profiling a call, whether its result may differ from run to run."""

from __future__ import annotations

import dis
import functools
import inspect
from types import CodeType
from typing import Any

from . import run_context

# Names of built-in functions.
_RANDOM_FUNCTIONS = {"random", "getrandbits", "urandom", "getpid", "getcwd", "gethostname"}
_CLOCK_FUNCTIONS = {"now", "utcnow", "today", "time", "time_ns", "localtime", "gmtime"}
_CLOCK_FUNCTIONS |= {"monotonic", "monotonic_ns", "perf_counter", "perf_counter_ns", "process_time"}
_SET_FUNCTIONS = {"set", "frozenset", "union", "intersection", "difference"}


@functools.cache
def _creates_sets(code: CodeType) -> bool:
    file = code.co_filename
    if file != "<string>" and not run_context.is_project_code(file):
        return False
    return bool(_SET_FUNCTIONS & set(code.co_names)) or dis.opmap["BUILD_SET"] in code.co_code[::2]


class NondeterminismDetector:
    def __init__(self) -> None:
        # Why the result may differ. Empty if no reason was found.
        self.cause = ""
        # The order of a set's items may differ between processes.
        self.uses_sets = False

    def profile(self, frame: Any, event: str, called: Any) -> None:
        """The callback for `sys.setprofile`."""
        name = getattr(called, "__name__", "") if event == "c_call" else ""
        # Log records and the event loop read the clock for their own purposes.
        if frame.f_globals.get("__name__", "").startswith(("logging", "asyncio")):
            return
        if event == "call" and not self.uses_sets:
            self.uses_sets = _creates_sets(frame.f_code)
        if name in _RANDOM_FUNCTIONS:
            self.cause = "depends on chance or on where it runs"
        elif name in _CLOCK_FUNCTIONS and (name != "time" or inspect.ismodule(called.__self__)):
            self.cause = "reads the clock"
