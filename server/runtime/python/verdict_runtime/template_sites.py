"""What the hooks in Django's and Jinja's compilers share: which file a source is, and the names of its sites.

model/runtime/framework-protocol.ts describes the sites.
"""

from __future__ import annotations

import os
from hashlib import sha1

from . import file_recorder, run_context

# Saved before a test can mock them.
_isfile = os.path.isfile
_realpath = os.path.realpath


def _hash(source: str) -> str:
    return sha1(source.lstrip("\ufeff").replace("\r\n", "\n").encode(errors="replace")).hexdigest()


def find_file(source: str, filename: object) -> str | None:
    """The project's file that an engine compiles. Without a filename, it is one that was read as text."""
    if filename and _isfile(str(filename)):
        path = _realpath(str(filename))
        return run_context.to_project_path(path) if run_context.is_project_code(path) else None
    hooked = run_context.plan["hooked"]
    read = file_recorder.read_files.intersection(hooked)
    digest = _hash(source) if read else None
    same = [file for file in read if hooked[file] == digest]
    return same[0] if len(same) == 1 else None


def needs_probes(file: str | None, source: str) -> bool:
    """False if a loader has rewritten the file, since its tags are then not those that Verdict numbered."""
    hooked = run_context.plan["hooked"]
    return file in hooked and hooked[file] == _hash(source)


_reported: set[str] = set()


def report(file: str, syntax: dict[str, object], **details: object) -> None:
    """An engine without a cache compiles a template for each use."""
    key = repr((file, syntax, details))
    if key not in _reported:
        _reported.add(key)
        run_context.emit("template", file=file, syntax=syntax, **details)


def report_refusal(file: str, syntax: dict[str, object], error: Exception) -> None:
    first_line = str(error).partition("\n")[0]
    report(file, syntax, error=first_line or type(error).__name__)
