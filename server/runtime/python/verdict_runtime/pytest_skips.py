"""Tells the skips and expected failures that a test declares from those that code decides while it runs."""

from __future__ import annotations

from typing import Any

import pytest


def _has_flag(item: pytest.Item, flag: str) -> bool:
    return any(getattr(getattr(item, name, None), flag, False) for name in ("obj", "cls"))


def _is_frame_of(entry: Any, module: str, function: str) -> bool:
    return bool(entry.name == function and entry.frame.f_globals.get("__name__") == module)


def _has_text_condition(item: pytest.Item) -> bool:
    """pytest evaluates such a condition only as the test starts."""
    markers = [*item.iter_markers("skipif"), *item.iter_markers("xfail")]
    return any(
        isinstance(condition, str)
        for marker in markers
        for condition in (*marker.args, marker.kwargs.get("condition"))
    )


def _lacks_named_module(frames: list[Any]) -> bool:
    """A failed import is not cached, so `importorskip("name")` runs the same code in each test."""
    return any(
        _is_frame_of(entry, "_pytest.outcomes", "importorskip")
        and entry.frame.f_locals.get("modname") in caller.frame.code.raw.co_consts
        for caller, entry in zip(frames, frames[1:])
    )


def expects_failure(item: pytest.Item) -> bool:
    """Ask before the test runs, since it may add a marker itself."""
    return item.get_closest_marker("xfail") is not None or _has_flag(item, "__unittest_expecting_failure__")


def is_declared(item: pytest.Item, report: pytest.TestReport, excinfo: Any, was_marked: bool) -> bool:
    """`was_marked` is the earlier answer of `expects_failure`."""
    if _has_text_condition(item):
        return False
    frames = list(excinfo.traceback) if excinfo else []
    if any(_is_frame_of(entry, "_pytest.skipping", "pytest_runtest_setup") for entry in frames):
        return True
    if hasattr(report, "wasxfail"):
        return was_marked and not any(_is_frame_of(entry, "_pytest.outcomes", "xfail") for entry in frames)
    return _has_flag(item, "__unittest_skip__") or _lacks_named_module(frames)
