"""Connects to the socket, or on Windows the named pipe, over which Verdict sends requests."""

from __future__ import annotations

import os
import socket
import sys


def connect(address: str) -> int:
    """Returns a file descriptor."""
    if sys.platform == "win32":
        return os.open(address, os.O_RDWR | os.O_BINARY)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(None)
        connection.connect(address)
        return connection.detach()
