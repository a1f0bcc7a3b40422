"""Prints what only the project's interpreter knows, such as syntax errors and missing modules, as JSON.

The request comes from standard input. This script runs none of the project's code.
"""

from __future__ import annotations

import base64
import json
import os
import sys
import warnings
from importlib.util import find_spec


def find_syntax_error(name: str, source: bytes) -> dict[str, object] | None:
    try:
        compile(source, name, "exec", dont_inherit=True)
    except SyntaxError as error:
        return {"line": error.lineno or 1, "column": max((error.offset or 1) - 1, 0), "message": error.msg}
    except ValueError as error:
        return {"line": 1, "column": 0, "message": str(error)}
    except (RecursionError, MemoryError):
        pass
    return None


def is_installed(module: str, root: str) -> bool:
    """Standard modules of other platforms count as installed. The project's own modules never do."""
    standard_modules = getattr(
        sys, "stdlib_module_names", ("winreg", "winsound", "msvcrt", "fcntl", "termios", "pwd", "grp")
    )
    try:
        spec = find_spec(module)
    except (ImportError, ValueError):
        return module in sys.modules
    origin = os.path.realpath(spec.origin) if spec and spec.has_location and spec.origin else ""
    is_in_project = origin.startswith(root + os.sep) and "site-packages" not in origin[len(root) :]
    return module in standard_modules or (spec is not None and not is_in_project)


def main() -> None:
    warnings.simplefilter("ignore")
    runtime_folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if entry != runtime_folder]
    request = json.loads(sys.stdin.buffer.read())
    response = {
        "executable": sys.executable,
        "version": sys.version.split()[0],
        "hasPytest": find_spec("pytest") is not None,
        "hasPip": find_spec("pip") is not None,
        "isVirtual": sys.prefix != sys.base_prefix,
        "faults": [find_syntax_error(name, base64.b64decode(source)) for name, source in request["sources"]],
        "missing": [module for module in request["modules"] if not is_installed(module, request["root"])],
    }
    # The response starts a new line, since a .pth file may have printed something first.
    print("\n" + json.dumps(response))


if __name__ == "__main__":
    main()
