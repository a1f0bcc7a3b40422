"""Runs trials: varied copies of a test, which report what they reach and what they could assert.

A trial's code finds this module as `__verdict_trial__`. PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import functools
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from . import file_write_guard, run_context, side_effects
from .raised_errors import describe_error
from .run_context import LOOP_GUARD
from .trial_observations import Observer
from .trial_routes import list_routes

MAX_HITS = 200_000
MAX_ROUTE_SEARCHES = 8
_TRIAL_NAME = re.compile(r"verdict_trial_(\d+)_(\d+)")
_LOCAL_HOST = re.compile(r"(localhost|127\.[\d.]+|::1|0\.0\.0\.0|)$")


class EndlessLoop(BaseException):
    """Derives from `BaseException`, so that the loop is unlikely to catch it."""


class _Trial:
    def __init__(self, number: int, switch: int) -> None:
        self.number = number
        self.switch = switch
        self.hits: set[int] = set()
        self.counted_hits = 0
        self.step = 0
        self.is_in_body = False
        self.has_ended = False
        self.record: dict[str, Any] = {"id": number, "observations": [], "objects": [], "controls": []}


_trials = [_Trial(0, 0)]
_route_searches: list[list[dict[str, Any]]] = []


def _enter(number: int, switch: int) -> _Trial:
    if _trials[0].number != number:
        _trials[0] = _Trial(number, switch)
    return _trials[0]


def _find_trial() -> _Trial | None:
    """Before its body begins, a trial is known by the name of the running test."""
    name = None if _trials[0].is_in_body else _TRIAL_NAME.search(run_context.get_owner_name())
    trial = _enter(int(name[1]), int(name[2])) if name else _trials[0]
    return trial if trial.number and not trial.has_ended else None


class _Switches(dict):  # type: ignore[type-arg]  # A subscripted base needs Python 3.9.
    """Probes and mutated code evaluate `switches[id]`. What need not be counted is stored as a key."""

    def __missing__(self, switch: int) -> bool:
        trial = _find_trial()
        if trial is None:
            return False
        trial.hits.add(switch)
        if switch not in (trial.switch, LOOP_GUARD):
            self[switch] = False
            return False
        trial.counted_hits += 1
        if trial.counted_hits > MAX_HITS:
            raise EndlessLoop
        return switch != LOOP_GUARD


switches = _Switches()


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    """A trial may take a path on which nothing is mocked."""
    trial = _trials[0]
    if not trial.is_in_body:
        return
    address = arguments[1] if event in ("socket.connect", "socket.sendto") else None
    host = arguments[0] if event == "socket.getaddrinfo" else address[0] if type(address) is tuple else ""
    if event in side_effects.PROCESS_EVENTS:
        trial.record["refused"] = "start a process"
    elif not _LOCAL_HOST.match(host.decode() if isinstance(host, bytes) else host or ""):
        trial.record["refused"] = "use the network"
    else:
        return
    raise side_effects.ForbiddenSideEffect(trial.record["refused"])


sys.addaudithook(_audit)


@contextmanager
def _record(number: int, switch: int) -> Iterator[None]:
    trial = _enter(number, switch)
    trial.is_in_body = True
    file_write_guard.set_in_trial(True)
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        trial.record.update(hits=list(trial.hits), error={"step": trial.step, **describe_error(error)})
    file_write_guard.set_in_trial(False)
    trial.is_in_body = False
    trial.has_ended = True
    switches.clear()
    run_context.emit("trial", **trial.record)


def run_as_trial(number: int, switch: int) -> Callable[[Any], Any]:
    """Decorates a test, which then passes whatever it raises."""

    def decorate(test: Any) -> Any:
        def run(*arguments: Any, **keywords: Any) -> None:
            with _record(number, switch):
                test(*arguments, **keywords)

        async def run_async(*arguments: Any, **keywords: Any) -> None:
            with _record(number, switch):
                await test(*arguments, **keywords)

        return functools.wraps(test)(run_async if inspect.iscoroutinefunction(test) else run)

    return decorate


def begin_step(step: int) -> None:
    _trials[0].step = step


def observe(readings: dict[str, Callable[[], Any]], quote: str) -> None:
    """Reports the caller's variables, and the `readings` that the copied test asserts on."""
    trial = _trials[0]
    # Reading runs code that the written test may not run.
    trial.record["hits"] = list(trial.hits)
    observer = Observer(quote)
    observer.observe_test(sys._getframe(1), readings)
    trial.record.update(observations=list(observer.observations.values()), objects=observer.objects)
    if len(_route_searches) < MAX_ROUTE_SEARCHES and not any(_route_searches):
        _route_searches.append(list_routes())
        trial.record["routes"] = _route_searches[-1]
