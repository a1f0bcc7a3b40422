"""Converts Python objects to the JSON form of values, from which Verdict writes literals in tests."""

from __future__ import annotations

import enum
import math
import os
import sys

from . import run_context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Value = dict[str, Any]

MAX_TEXT_LENGTH = 400
MAX_PARTS = 120
MAX_DEPTH = 6

# For classes of the standard library: the constructor arguments that create an equal object.
_CONSTRUCTOR_ARGUMENTS: dict[str, Callable[[Any], list[Any] | dict[str, Any]]] = {
    "builtins.frozenset": lambda value: [set(value)],
    "builtins.range": lambda value: [value.start, value.stop, *([value.step] * (value.step != 1))],
    "builtins.bytearray": lambda value: [bytes(value)],
    "builtins.complex": lambda value: [value.real, value.imag],
    "collections.OrderedDict": lambda value: [dict(value)],
    "collections.deque": lambda value: [list(value)],
    "datetime.date": lambda value: [value.year, value.month, value.day],
    "datetime.time": lambda value: _list_time_arguments(value, ""),
    "datetime.datetime": lambda value: _list_time_arguments(value, "year month day"),
    "datetime.timedelta": lambda value: {
        name: getattr(value, name) for name in ("days", "seconds", "microseconds") if getattr(value, name)
    },
    "datetime.timezone": lambda value: [value.utcoffset(None)],
    "decimal.Decimal": lambda value: [str(value)],
    "fractions.Fraction": lambda value: [value.numerator, value.denominator],
    "uuid.UUID": lambda value: [str(value)],
}


class Unserializable(Exception):
    pass


def _list_time_arguments(value: Any, date_fields: str) -> list[Any]:
    """Leaves out the optional arguments at the end that are zero or None."""
    parts = [getattr(value, name) for name in f"{date_fields} hour minute second microsecond tzinfo".split()]
    while not parts[-1] and len(parts) > max(len(date_fields.split()), 1):
        parts.pop()
    return parts


def _create_code(text: str) -> Value:
    return {"kind": "code", "text": text}


def serialize_name(target: Any) -> Value:
    """Serializes a class or a function, if a test can import it."""
    module = getattr(target, "__module__", None)
    name = getattr(target, "__qualname__", "<")
    found: Any = sys.modules.get(module or "")
    path = getattr(found, "__file__", None) or os.sep
    file = run_context.to_project_path(path) if run_context.is_project_code(path) else ""
    for part in name.split("."):
        found = getattr(found, part, None)
    is_in_test_file = any(
        part.startswith(("test_", "conftest")) or part == "tests" for part in file.split("/")
    )
    if found is not target or (is_in_test_file and file not in run_context.plan["probes"]):
        raise Unserializable
    return _create_code(name) if module == "builtins" else {"kind": "name", "module": module, "name": name}


def create_call(callee: Value, args: list[tuple[str | None, Value]]) -> Value:
    arguments = [{"name": name, "value": value} if name else {"value": value} for name, value in args]
    return {"kind": "call", "callee": callee, "args": arguments}


class ValueSerializer:
    """Serializes only what `==` finds equal to the original. It runs none of the project's code."""

    def __init__(self) -> None:
        self._part_count = 0
        self._depth = 0

    def serialize_part(self, value: Any) -> Value:
        self._part_count += 1
        self._depth += 1
        try:
            if self._part_count > MAX_PARTS or self._depth > MAX_DEPTH:
                raise Unserializable
            return (
                self._serialize_literal(value)
                or self._serialize_standard(value)
                or self.serialize_other(value)
            )
        finally:
            self._depth -= 1

    def serialize_other(self, value: Any) -> Value:
        """A subclass can serialize objects that are neither literals nor of the standard library."""
        raise Unserializable

    def _serialize_literal(self, value: Any) -> Value | None:
        cls = type(value)
        if value is None:
            return _create_code("None")
        if cls is bool:
            return {"kind": "boolean", "value": value}
        if (cls is int and abs(value) < 2**53) or (cls is float and math.isfinite(value)):
            return {"kind": "number", "value": value, "isFloat": cls is float}
        if cls is int and abs(value) < 10**MAX_PARTS:
            return _create_code(str(value))
        if cls is float and math.isinf(value):
            return create_call(_create_code("float"), [(None, self.serialize_part(str(value)))])
        if cls is str and len(value) <= MAX_TEXT_LENGTH:
            return {"kind": "text", "value": value}
        if cls is bytes and len(value) <= MAX_TEXT_LENGTH:
            return {"kind": "text", "value": value.decode("latin-1"), "isBytes": True}
        if cls is dict:
            return {
                "kind": "map",
                "entries": [[self.serialize_part(key), self.serialize_part(value[key])] for key in value],
            }
        if cls in (list, tuple, set):
            items = [self.serialize_part(item) for item in value]
            return {"kind": cls.__name__, "items": sorted(items, key=repr) if cls is set else items}
        return None

    def _serialize_standard(self, value: Any) -> Value | None:
        cls = type(value)
        if issubclass(cls, type) or cls.__name__ in ("function", "builtin_function_or_method"):
            return serialize_name(value)
        if issubclass(cls, enum.Enum) and (value.name or "").isidentifier():
            enum_class = serialize_name(cls)
            return {**enum_class, "name": f"{enum_class['name']}.{value.name}"}
        if cls.__module__.startswith("pathlib"):
            name = cls.__name__ if "Pure" in cls.__name__ else "Path"
            callee = {"kind": "name", "module": "pathlib", "name": name}
            return create_call(callee, [(None, self.serialize_part(value.as_posix()))])
        list_arguments = _CONSTRUCTOR_ARGUMENTS.get(f"{cls.__module__}.{cls.__qualname__}")
        if list_arguments is None:
            return None
        arguments = list_arguments(value)
        pairs = (
            arguments.items() if isinstance(arguments, dict) else [(None, argument) for argument in arguments]
        )
        return create_call(
            serialize_name(cls), [(name, self.serialize_part(argument)) for name, argument in pairs]
        )


def serialize(value: Any, serializer: ValueSerializer | None = None) -> Value:
    try:
        return (serializer or ValueSerializer()).serialize_part(value)
    except Exception:  # An unusual object may raise anything, and the tests must go on.
        return {"kind": "unknown"}
