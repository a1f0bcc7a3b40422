"""Prints the name, version and top-level modules of each installed package as JSON, without importing any."""

from __future__ import annotations

import json
import sys
from importlib import metadata


def list_modules(package: metadata.Distribution) -> list[str]:
    names = {file.parts[0].partition(".")[0] for file in package.files or []}
    return sorted(name for name in names if name.isidentifier() and name != "__pycache__")


def main() -> None:
    with_modules = json.load(sys.stdin)["withModules"]
    packages = [
        {
            "name": package.metadata["Name"],
            "version": package.version,
            "modules": list_modules(package) if with_modules else [],
        }
        for package in metadata.distributions()
    ]
    # The response starts a new line, since a .pth file may have printed something first.
    print("\n" + json.dumps(packages))


if __name__ == "__main__":
    main()
