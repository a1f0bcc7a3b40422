"""Describes an error that the code under test raised, so that a written test can expect it."""

from __future__ import annotations

import dis
from typing import Any

from . import run_context
from .serialize_value import serialize


def serialize_class(cls: type) -> dict[str, Any]:
    """The class, or the nearest of its bases that a test can import."""
    return next(name for name in map(serialize, cls.__mro__) if name["kind"] != "unknown")


def _is_raised_on_purpose(error: BaseException) -> bool:
    """Whether the error comes from a `raise` in the project, and not from an operation that failed."""
    innermost = error.__traceback__
    while innermost and innermost.tb_next:
        innermost = innermost.tb_next
    if not innermost or isinstance(error, (AssertionError, RecursionError, MemoryError)):
        return False
    code = innermost.tb_frame.f_code
    is_raise = dis.opname[code.co_code[innermost.tb_lasti]] == "RAISE_VARARGS"
    return isinstance(error, SystemExit) or (is_raise and run_context.is_project_code(code.co_filename))


def describe_error(error: BaseException) -> dict[str, Any]:
    return {
        "type": serialize_class(type(error)),
        "message": str(error),
        "isMeant": _is_raised_on_purpose(error),
    }
