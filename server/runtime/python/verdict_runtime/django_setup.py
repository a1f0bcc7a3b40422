"""Reports that Django was set up. On request, then runs `makemigrations --check` and ends the process."""

from __future__ import annotations

import os
from functools import wraps
from hashlib import sha1
from importlib import import_module
from io import StringIO
from typing import Any

from . import run_context
from .import_hooks import when_imported

MAKEMIGRATIONS_VARIABLE = "VERDICT_MAKEMIGRATIONS"


def watch(django: Any) -> None:
    setup = getattr(django, "setup", None)
    if setup is None:
        return

    @wraps(setup)
    def setup_watched(*arguments: Any, **options: Any) -> None:
        setup(*arguments, **options)
        run_context.emit("django-setup", isInTest=run_context.is_inside_test())

    def setup_and_check(*arguments: Any, **options: Any) -> None:
        try:
            setup(*arguments, **options)
            run_context.emit("makemigrations", missing=_find_missing_migrations())
        except Exception as error:
            first_line = str(error).partition("\n")[0].rstrip(".")
            run_context.emit("makemigrations", missing=[], error=f"{type(error).__name__}: {first_line}")
        finally:
            os._exit(0)

    is_check = MAKEMIGRATIONS_VARIABLE in os.environ
    django.setup = setup_and_check if is_check else setup_watched
    if is_check:
        when_imported("django.db.backends.base.base", _refuse_connections)


def _refuse_connections(base: Any) -> None:
    """No test database exists yet, so the settings name the user's own."""

    def connect(_wrapper: Any) -> None:
        raise import_module("django.db").OperationalError("the project queries its database as it starts")

    base.BaseDatabaseWrapper.connect = connect


def _describe_operation(app: str, operation: Any) -> dict[str, str]:
    code, _ = import_module("django.db.migrations.writer").OperationWriter(operation).serialize()
    return {"description": f"{app}: {operation.describe()}", "id": sha1(f"{app} {code}".encode()).hexdigest()}


def _find_missing_migrations() -> list[dict[str, Any]]:
    """Calls the command itself, since projects override it to ignore some changes."""
    management = import_module("django.core.management")
    settings = import_module("django.conf").settings
    # Test settings often turn migrations off, with None for each app or with a stand-in for the dictionary.
    modules = settings.MIGRATION_MODULES if type(settings.MIGRATION_MODULES) is dict else {}
    settings.MIGRATION_MODULES = {app: module for app, module in modules.items() if module}
    loader = import_module("django.db.migrations.loader").MigrationLoader
    loader.check_consistent_history = lambda *_: None
    # Without this, the command exits at the first question, as for a new field that has no default.
    questioner = import_module("django.db.migrations.questioner").NonInteractiveMigrationQuestioner
    for question in ("not_null_addition", "not_null_alteration", "auto_now_add_addition"):
        setattr(questioner, f"ask_{question}", lambda *_: None)

    changes: dict[str, list[Any]] = {}
    autodetector = import_module("django.db.migrations.autodetector").MigrationAutodetector
    detect = autodetector.changes

    def detect_and_keep(*arguments: Any, **options: Any) -> Any:
        found = detect(*arguments, **options)
        changes.update(found)
        return found

    autodetector.changes = detect_and_keep
    output = StringIO()
    try:
        management.call_command(
            "makemigrations",
            check_changes=True,
            dry_run=True,
            interactive=False,
            stdout=output,
            stderr=output,
        )
    except management.CommandError as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        conflicts = loader(None, ignore_no_migrations=True).detect_conflicts()
        return [{"description": reason, "id": reason, "isConflict": bool(conflicts)}]
    except SystemExit as stop:
        if stop.code and not changes:
            raise RuntimeError(f"it exited with status {stop.code}") from stop
        return [
            _describe_operation(app, operation)
            for app, migrations in changes.items()
            for migration in migrations
            for operation in migration.operations
        ]
    return []
