"""Probes that report the use of a value: a call through a table's entry, or a read of a class attribute."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    Hit = Callable[[], object]
    ClassDecorator = Callable[[Any], Any]


def watch_calls(value: Any, hit: Hit) -> Any:
    """Wraps a function. Any other value cannot be wrapped unnoticed, and counts as used at once."""
    import functools
    import inspect

    if not inspect.isroutine(value):
        hit()
        return value

    def call(*args: Any, **kwargs: Any) -> Any:
        hit()
        return value(*args, **kwargs)

    async def call_async(*args: Any, **kwargs: Any) -> Any:
        hit()
        return await value(*args, **kwargs)

    return functools.wraps(value)(call_async if inspect.iscoroutinefunction(value) else call)


class _WatchedAttribute:
    def __init__(self, value: Any, hit: Hit) -> None:
        self._value = value
        self._hit = hit

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        self._hit()
        bind = getattr(type(self._value), "__get__", None)
        return bind(self._value, instance, owner) if bind else self._value


def watch_attribute(name: str, hit: Hit) -> ClassDecorator:
    """An attribute that a metaclass took away, or that handles assignments, is not watched and never hits."""

    def decorate(cls: Any) -> Any:
        if isinstance(cls, type) and name in vars(cls) and not hasattr(type(vars(cls)[name]), "__set__"):
            try:
                type.__setattr__(cls, name, _WatchedAttribute(vars(cls)[name], hit))
            except (TypeError, AttributeError):
                return cls
        return cls

    return decorate


def report_not_inherited(name: str, hit: Hit) -> ClassDecorator:
    def decorate(cls: Any) -> Any:
        if isinstance(cls, type) and not any(name in vars(base) for base in cls.__mro__[1:]):
            hit()
        return cls

    return decorate
