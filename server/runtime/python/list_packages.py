"""Prints the installed packages, and the markers that are false here, as JSON. It imports no package."""

from __future__ import annotations

import ast
import json
import operator
import os
import platform
import re
import sys
from importlib import metadata
from typing import Any, Callable

ENVIRONMENT = {
    "os_name": os.name,
    "sys_platform": sys.platform,
    "platform_machine": platform.machine(),
    "platform_system": platform.system(),
    "platform_python_implementation": platform.python_implementation(),
    "implementation_name": sys.implementation.name,
    "python_version": ".".join(platform.python_version_tuple()[:2]),
    "python_full_version": platform.python_version(),
}
OPERATORS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda left, right: left in right,
    ast.NotIn: lambda left, right: left not in right,
}


def normalize(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def compare(left: str, comparison: ast.cmpop, right: str) -> bool:
    test = OPERATORS[type(comparison)]
    if isinstance(comparison, (ast.In, ast.NotIn)) or not (left[:1].isdigit() and right[:1].isdigit()):
        return test(normalize(left), normalize(right))
    length = right.count(".") if right.endswith(".*") else 3
    first, second = ([int(part) for part in re.findall(r"\d+", text)] + [0, 0] for text in (left, right))
    return test(first[:length], second[:length])


def evaluate(node: ast.expr, variables: dict[str, str]) -> bool:
    """A comparison that is not understood holds, so that its package is still asked for."""
    if isinstance(node, ast.BoolOp):
        combine = all if isinstance(node.op, ast.And) else any
        return combine(evaluate(value, variables) for value in node.values)
    if not isinstance(node, ast.Compare):
        return True
    left, right = (
        side.value if isinstance(side, ast.Constant) else variables.get(getattr(side, "id", ""))
        for side in (node.left, node.comparators[0])
    )
    return not (isinstance(left, str) and isinstance(right, str)) or compare(left, node.ops[0], right)


def holds(marker: str, **variables: str) -> bool:
    """A marker of PEP 508 has the syntax of a Python expression, but for `~=` and `===`."""
    try:
        return evaluate(ast.parse(marker.strip(), mode="eval").body, {**ENVIRONMENT, **variables})
    except (SyntaxError, KeyError):
        return True


def list_modules(package: metadata.Distribution) -> list[str]:
    names = {file.parts[0].partition(".")[0] for file in package.files or []}
    return sorted(name for name in names if name.isidentifier() and name != "__pycache__")


def list_extras(package: metadata.Distribution) -> dict[str, list[str]]:
    """For each extra, the requirements that it adds on this machine."""
    requirements = [requirement.partition(";") for requirement in package.requires or []]
    optional = [(text, marker) for text, _, marker in requirements if marker and not holds(marker, extra="")]
    return {
        normalize(extra): [text for text, marker in optional if holds(marker, extra=extra)]
        for extra in package.metadata.get_all("Provides-Extra") or []
    }


def main() -> None:
    request = json.load(sys.stdin)
    packages: dict[str, dict[str, object]] = {}
    for package in metadata.distributions():
        name = normalize(package.metadata["Name"] or "")
        # Of two copies, Python loads the one that is first on its path.
        if name in packages:
            continue
        packages[name] = {"version": package.version}
        if name in request["names"]:
            packages[name].update(modules=list_modules(package), extras=list_extras(package))
    false_markers = [marker for marker in request["markers"] if not holds(marker)]
    # The response starts a new line, since a .pth file may have printed something first.
    print("\n" + json.dumps({"packages": packages, "falseMarkers": false_markers}))


if __name__ == "__main__":
    main()
