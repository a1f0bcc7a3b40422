"""Keeps a runner alive between rounds of trials. Only the test files are imported anew."""

from __future__ import annotations

import importlib
import os
import sys
import unittest
from collections.abc import Iterator

from . import run_context, run_request
from .channel import connect


def receive_requests(module_names: dict[str, str]) -> Iterator[list[str]]:
    """Yields the files of each request, and replies when the caller asks for the next one."""
    channel = connect(run_context.plan["warm"]["address"])
    while os.read(channel, 1):
        files = [test["file"] for test in run_request.read()["tests"] if test["file"] in module_names]
        for file in files:
            sys.modules.pop(module_names[file], None)
        importlib.invalidate_caches()
        yield files
        os.write(channel, b"0\n")


def load_unittest_suites(module_names: dict[str, str]) -> Iterator[unittest.TestSuite]:
    for files in receive_requests(module_names):
        modules = [importlib.import_module(module_names[file]) for file in files]
        yield unittest.TestSuite(map(unittest.defaultTestLoader.loadTestsFromModule, modules))
