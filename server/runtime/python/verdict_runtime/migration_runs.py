"""Reports that a changed migration was applied, and whether the tables that its queries named held rows."""

from __future__ import annotations

import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import wraps
from types import FrameType
from typing import Any

from . import run_context

_COMMENT_OR_STRING = re.compile(r"--[^\n]*|/\*.*?\*/|'[^']*'", re.S)
_NAME = r"""((?:(?:"[^"]+"|`[^`]+`|\w+)\.?)+)"""
_VERB = re.compile(r"[\s(]*(SELECT|INSERT|UPDATE|DELETE|WITH|MERGE|REPLACE)\b", re.I)
_TABLE = re.compile(rf"\b(FROM|JOIN|UPDATE|INTO)\s+(?:ONLY\s+)?{_NAME}", re.I)


class _MigrationRun:
    """One application of one migration."""

    def __init__(self, file: str, frame: FrameType) -> None:
        self.file = file
        self.frame = frame
        self._is_checking = False
        self._changed_while_empty: set[str] = set()

    def before_query(self, sql: str, list_tables: Callable[[str | None], list[str]], connection: Any) -> None:
        if self._is_checking:
            return
        self._is_checking = True
        # If the database refuses these queries, the migration's own query raises the error that counts.
        with suppress(Exception):
            for statement in _COMMENT_OR_STRING.sub(" ", sql).split(";"):
                verb = _VERB.match(statement)
                for keyword, written in _TABLE.findall(statement) if verb else ():
                    schema, _, table = re.sub('["`]', "", written).rpartition(".")
                    if verb and table.lower() in map(str.lower, list_tables(schema or None)):
                        self._check_table(table, written, keyword.upper(), verb[1].upper(), connection)
        self._is_checking = False

    def _check_table(self, table: str, written: str, keyword: str, verb: str, connection: Any) -> None:
        """To look into a table and then fill it, as `get_or_create` does, needs no rows."""
        if keyword == "INTO" or _has_rows(written, connection):
            if table not in self._changed_while_empty:
                run_context.hits[run_context.format_site_hit(self.file, f"rows {table}")]
            return
        run_context.emit("empty-table", file=self.file, table=table)
        if verb != "SELECT":
            self._changed_while_empty.add(table)


def _has_rows(table: str, connection: Any) -> bool:
    with closing(connection.cursor()) as cursor:
        cursor.execute(f"SELECT COUNT(*) FROM {table}")
        return bool(cursor.fetchone()[0])


def _find_hooked_file(path: str) -> str | None:
    file = run_context.to_project_path(os.path.realpath(path))
    return file if file in run_context.plan["hooked"] else None


def _list_frames(until: FrameType | None = None) -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame is not until:
        yield frame
        frame = frame.f_back


_current = threading.local()


def watch_django_migrations(migration: Any) -> None:
    apply = migration.Migration.apply

    @wraps(apply)
    def apply_watched(self: Any, project_state: Any, schema_editor: Any, collect_sql: bool = False) -> Any:
        file = _find_hooked_file(getattr(sys.modules.get(type(self).__module__), "__file__", None) or "")
        if file is None or collect_sql:
            return apply(self, project_state, schema_editor, collect_sql)
        run_context.hits[run_context.format_site_hit(file, "applied")]
        _current.run = _MigrationRun(file, sys._getframe())
        try:
            return apply(self, project_state, schema_editor, collect_sql)
        finally:
            _current.run = None

    migration.Migration.apply = apply_watched


def _is_data_query(run: _MigrationRun) -> bool:
    """Django has queries of its own: it copies a table to alter it, and tries to update a new row."""
    codes = [frame.f_code for frame in _list_frames(until=run.frame)]
    if any(code.co_name in ("_do_update", "_remake_table") for code in codes):
        return False
    return any(
        code.co_filename.endswith("special.py") or run_context.is_project_code(code.co_filename)
        for code in codes
    )


def watch_django_queries(utils: Any) -> None:
    def wrap(execute: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(execute)
        def execute_watched(cursor: Any, sql: Any, *rest: Any, **options: Any) -> Any:
            run = getattr(_current, "run", None)
            if run and _is_data_query(run):
                run.before_query(str(sql), lambda _schema: cursor.db.introspection.table_names(), cursor.db)
            return execute(cursor, sql, *rest, **options)

        return execute_watched

    utils.CursorWrapper.execute = wrap(utils.CursorWrapper.execute)
    utils.CursorWrapper.executemany = wrap(utils.CursorWrapper.executemany)


def watch_alembic(_module: object) -> None:
    """Goes by the call stack, since a test may call a revision's `upgrade` itself."""
    sqlalchemy = sys.modules["sqlalchemy"]

    def before_execute(connection: Any, _cursor: Any, sql: str, *_rest: Any) -> None:
        # Alembic copies a table to alter it in SQLite.
        for frame in () if "_alembic_tmp_" in sql else _list_frames():
            file = frame.f_code.co_name == "upgrade" and _find_hooked_file(frame.f_code.co_filename)
            if not file:
                continue
            run = getattr(_current, "revision", None)
            if run is None or run.frame is not frame:
                run = _current.revision = _MigrationRun(file, frame)
            run.before_query(
                sql,
                lambda schema: sqlalchemy.inspect(connection).get_table_names(schema),
                connection.connection,
            )

    sqlalchemy.event.listen(sqlalchemy.engine.Engine, "before_cursor_execute", before_execute)
