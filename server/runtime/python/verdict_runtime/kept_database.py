"""Renews a SQLite test database that `--keepdb` has kept, if it already has a changed migration."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing
from typing import Any

from . import run_context


def _has_changed_migration(database: str) -> bool:
    try:
        with closing(sqlite3.connect(database)) as connection:
            applied = {f"{name}.py" for (name,) in connection.execute("SELECT name FROM django_migrations")}
    except sqlite3.Error:
        return False
    return any(file.rpartition("/")[2] in applied for file in run_context.plan.get("hooked", {}))


def watch(creation: Any) -> None:
    create = creation.DatabaseCreation._create_test_db

    def create_anew(self: Any, *arguments: Any, **options: Any) -> Any:
        database = os.path.realpath(self._get_test_db_name())
        is_in_copy = database.startswith(os.path.realpath(run_context.plan["copy"]) + os.sep)
        if is_in_copy and os.path.isfile(database) and _has_changed_migration(database):
            os.remove(database)
        return create(self, *arguments, **options)

    creation.DatabaseCreation._create_test_db = create_anew
