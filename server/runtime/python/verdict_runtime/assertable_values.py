"""Collects the values that a test could assert about an object, keyed by the expression that reads each."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from keyword import iskeyword
from typing import Any

from .serialize_value import serialize

# Stands for the variable in an expression such as `len(\0.items)`.
VARIABLE_PLACEHOLDER = "\0"
MAX_VALUES = 40
MAX_DEPTH = 2
MAX_SEQUENCE_ITEMS = 3


def collect_assertable_values(value: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    pending = [(VARIABLE_PLACEHOLDER, value, 0)]
    for path, part, depth in pending:
        literal = serialize(part)
        if len(found) >= MAX_VALUES:
            break
        if literal["kind"] != "unknown":
            found[path] = literal
        elif depth <= MAX_DEPTH:
            # A property is the project's code, and may raise.
            with suppress(Exception):
                for child_path, child in _list_parts(path, part):
                    pending.append((child_path, child, depth + 1))
    return found


def _list_parts(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    """What can be read from a value that cannot be written as one literal."""
    cls: Any = type(value)
    if path == VARIABLE_PLACEHOLDER:
        yield f"type({path}).__name__", cls.__name__
    if isinstance(value, (str, bytes)) and cls in (str, bytes):
        yield f"len({path})", len(value)
    elif isinstance(value, float) or (cls.__str__ is not object.__str__ and not callable(value)):
        yield f"str({path})", str.__str__(str(value)) + ""
    elif isinstance(value, Mapping):
        yield f"len({path})", len(value)
        for key in [key for key in value if type(key) in (str, int)][:MAX_VALUES]:
            yield f"{path}[{key!a}]", value[key]
    elif isinstance(value, Sequence):
        yield f"len({path})", len(value)
        for index in range(min(len(value), MAX_SEQUENCE_ITEMS)):
            yield f"{path}[{index}]", value[index]
    if not callable(value) or path == VARIABLE_PLACEHOLDER:
        yield from ((f"{path}.{name}", part) for name, part in list_public_attributes(value))


def list_public_attributes(value: Any) -> Iterator[tuple[str, Any]]:
    cls = type(value)
    slots = [name for base in cls.__mro__ for name in vars(base).get("__slots__", ())]
    properties = [name for name, member in vars(cls).items() if isinstance(member, property)]
    for name in [*getattr(value, "__dict__", ()), *slots, *properties]:
        if name.isidentifier() and not name.startswith("_") and not iskeyword(name):
            with suppress(Exception):
                yield name, getattr(value, name)
