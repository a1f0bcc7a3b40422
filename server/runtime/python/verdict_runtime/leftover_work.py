"""Follows threads, jobs and tasks back to the test that started them.

What a test leaves running proves nothing unless that test passed. A thread belongs to the test that started
it, but while it does a job from a pool or a queue, it belongs to the test that gave it the job.
"""

from __future__ import annotations

import atexit
import threading
from collections import deque
from contextlib import suppress
from contextvars import ContextVar
from functools import wraps
from weakref import WeakKeyDictionary

from . import run_context
from .import_hooks import when_imported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# The same text as `LEFTOVER_SERVER` in Verdict's model.
LEFTOVER_SERVER = "code that an earlier test left running"
# unittest and pytest leave the frames of a module that defines these names out of tracebacks.
__unittest = True
__tracebackhide__ = True


class StartedTest:
    def __init__(self, owner: dict[str, object]) -> None:
        self.owner = owner
        self.has_passed = False


class _Origin:
    """`test` is None for work that a fixture or an import started. A server may serve any later test."""

    def __init__(self, test: StartedTest | None, is_server: bool = False) -> None:
        self.test = test
        self.is_server = is_server


_NO_TEST = _Origin(None)
# Saved, since tests may mock it.
_current_thread = threading.current_thread

_running = _NO_TEST
_runner_thread: threading.Thread = threading.main_thread()
_job_origin: ContextVar[_Origin | None] = ContextVar("verdict", default=None)
_thread_origins: WeakKeyDictionary[object, _Origin] = WeakKeyDictionary()
# For each queue, by the id of an item, who put it there.
_item_origins: WeakKeyDictionary[object, dict[int, deque[_Origin]]] = WeakKeyDictionary()
_is_watching = False


def begin_test(owner: dict[str, object]) -> StartedTest:
    """The caller sets `has_passed` on the result, once that is known."""
    global _running, _runner_thread
    test = StartedTest(owner)
    _runner_thread = _current_thread()
    # A plugin may have copied it here from the task of an asynchronous fixture.
    if _job_origin.get():
        _job_origin.set(None)
    _running = _Origin(test)
    return test


def end_test() -> None:
    global _running
    _running = _NO_TEST


def watch() -> None:
    global _is_watching
    if _is_watching or not run_context.plan["probes"] or "warm" in run_context.plan:
        return
    _is_watching = True
    run_context.hits.find_leftover_owner = _find_leftover_owner
    _watch_threads()
    _watch_exit_handlers()
    when_imported("queue", lambda queue: _watch_queue(queue.Queue, "put", "get"))
    when_imported("asyncio.queues", lambda queues: _watch_queue(queues.Queue, "put_nowait", "get_nowait"))
    when_imported("asyncio.base_events", _watch_event_loops)
    when_imported("concurrent.futures.thread", _watch_executors)
    when_imported("multiprocessing.pool", _watch_thread_pools)
    when_imported("socket", _watch_servers)


def _find_origin() -> _Origin | None:
    """None for the runner's own thread, outside any task."""
    origin = _job_origin.get()
    thread = _current_thread()
    return origin or (None if thread is _runner_thread else _thread_origins.get(thread, _NO_TEST))


def _is_leftover(origin: _Origin) -> bool:
    return origin.test is not None and origin.test is not _running.test and not origin.test.has_passed


def _find_leftover_owner() -> dict[str, object] | None:
    origin = _find_origin()
    if origin is None or origin.test is None or not _is_leftover(origin):
        return None
    return {**origin.test.owner, "name": LEFTOVER_SERVER} if origin.is_server else origin.test.owner


def _find_starter() -> _Origin:
    """The origin of work that is started now."""
    origin = _find_origin()
    if origin is None:
        return _running
    # A server works for the running test, and a plugin may run every test in one long-lived task.
    may_serve_test = origin.is_server or _current_thread() is _runner_thread
    return _running if may_serve_test and not _is_leftover(origin) else origin


def _wrap(cls: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """`wrapper` gets the original method, and then the arguments."""
    original = getattr(cls, name)

    @wraps(original)
    def method(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    setattr(cls, name, method)


def _watch_exit_handlers() -> None:
    """`atexit.unregister` needs the handler itself, so it gets markers around it and no wrapper."""
    register: Callable[..., Any] = atexit.register

    @wraps(register)
    def register_with_origin(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        # Handlers run in reverse order.
        register(_job_origin.set, None)
        result = register(function, *args, **kwargs)
        register(_job_origin.set, _find_starter())
        return result

    atexit.register = register_with_origin


def _call_as(origin: _Origin, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    token = _job_origin.set(origin)
    try:
        return function(*args, **kwargs)
    finally:
        _job_origin.reset(token)


def _watch_threads() -> None:
    def start(original: Any, thread: threading.Thread, /) -> Any:
        _thread_origins.setdefault(thread, _find_starter())
        return original(thread)

    _wrap(threading.Thread, "start", start)


def _submit_job(original: Any, pool: object, /, *args: Any, **kwargs: Any) -> Any:
    """For a method whose first argument is the function to call in another thread."""
    # A pool of interpreters pickles the function, which a wrapper would prevent.
    if not args or any(cls.__module__ == "concurrent.futures.interpreter" for cls in type(pool).__mro__):
        return original(pool, *args, **kwargs)
    origin = _find_starter()
    function, *rest = args
    return original(pool, lambda *a, **k: _call_as(origin, function, *a, **k), *rest, **kwargs)


def _watch_executors(module: Any) -> None:
    _wrap(module.ThreadPoolExecutor, "submit", _submit_job)


def _watch_thread_pools(module: Any) -> None:
    for name in ("apply_async", "map", "map_async", "starmap", "starmap_async", "imap", "imap_unordered"):
        _wrap(module.ThreadPool, name, _submit_job)


def _watch_event_loops(module: Any) -> None:
    def schedule(original: Any, /, *args: Any, **kwargs: Any) -> Any:
        # A task or a callback keeps a copy of the context in which it was scheduled, unless it is given one.
        if kwargs.get("context") is not None:
            return original(*args, **kwargs)
        return _call_as(_find_starter(), original, *args, **kwargs)

    for name in ("create_task", "call_at", "call_soon", "call_soon_threadsafe"):
        _wrap(module.BaseEventLoop, name, schedule)


def _watch_queue(cls: type, put_name: str, get_name: str) -> None:
    def put(original: Any, queue: object, /, *args: Any, **kwargs: Any) -> Any:
        key = id(args[0] if args else kwargs.get("item"))
        origins: deque[_Origin] = deque()
        # A subclass may not be hashable.
        with suppress(TypeError):
            origins = _item_origins.setdefault(queue, {}).setdefault(key, origins)
        # Noted first, since another thread may take the item at once.
        origins.append(_find_starter())
        try:
            return original(queue, *args, **kwargs)
        except BaseException:
            with suppress(IndexError):
                origins.pop()
            raise

    def get(original: Any, queue: object, /, *args: Any, **kwargs: Any) -> Any:
        item = original(queue, *args, **kwargs)
        with suppress(TypeError, LookupError):
            items = _item_origins[queue]
            sender = items[id(item)].popleft()
            if not items[id(item)]:
                del items[id(item)]
            if _is_background_work():
                _job_origin.set(sender)
        return item

    _wrap(cls, put_name, put)
    _wrap(cls, get_name, get)


def _is_background_work() -> bool:
    """False for the running test itself, which stays its own whatever it receives."""
    origin = _find_origin()
    return origin is not None and (origin is not _running or _current_thread() is not _runner_thread)


def _watch_servers(module: Any) -> None:
    def accept(original: Any, server: object, /) -> Any:
        connection = original(server)
        origin = _find_origin()
        if origin and _is_background_work():
            _job_origin.set(_Origin(origin.test, is_server=True))
        return connection

    _wrap(module.socket, "accept", accept)
