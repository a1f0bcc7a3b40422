"""Lists the routes of Django, Flask and Starlette applications that lead to the views of the probed files."""

from __future__ import annotations

import gc
import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from . import run_context
from .serialize_value import serialize

METHODS = ("get", "post", "put", "patch", "delete")
MAX_DEPTH = 4
_EXAMPLES_BY_TYPE = {"string": "", "integer": 3, "number": 3, "boolean": True, "array": []}


def _list_handlers(view: Any, depth: int = 0) -> Iterator[Any]:
    """The view, its classes, and the functions that its decorators hide."""
    admin = getattr(view, "model_admin", None)
    owner = getattr(view, "view_class", None) or getattr(view, "cls", None) or (admin and type(admin))
    if isinstance(owner, type):
        yield from owner.__mro__
        return
    yield inspect.unwrap(view)
    for cell in getattr(view, "__closure__", None) or ():
        if depth < MAX_DEPTH and inspect.isfunction(cell.cell_contents):
            yield from _list_handlers(cell.cell_contents, depth + 1)


def _create_route(path: str, view: Any, methods: Any) -> Iterator[dict[str, Any]]:
    """Yields nothing for a view of another file."""
    with suppress(Exception):
        handlers = list(_list_handlers(view))
        names = [
            handler.__name__
            for handler in handlers
            if run_context.to_project_path(getattr(sys.modules.get(handler.__module__), "__file__", ""))
            in run_context.plan["probes"]
        ]
        own = [
            name for name in METHODS if (name.upper() in methods if methods else hasattr(handlers[0], name))
        ]
        if names:
            yield {"path": path, "handlers": names, "methods": own or ["get", "post"]}


def _list_django_routes(patterns: Any, prefix: str) -> Iterator[dict[str, Any]]:
    normalize = sys.modules["django.utils.regex_helper"].normalize
    for pattern in patterns:
        path = prefix + re.sub(r"%\((\w+)\)s", r"{\1}", normalize(pattern.pattern.regex.pattern)[0][0])
        if hasattr(pattern, "url_patterns"):
            yield from _list_django_routes(pattern.url_patterns, path)
        else:
            yield from _create_route(path, pattern.callback, None)


def _list_flask_routes(app: Any) -> Iterator[dict[str, Any]]:
    for rule in app.url_map.iter_rules():
        path = re.sub(r"<(?:[^<>]*:)?(\w+)>", r"{\1}", rule.rule)
        yield from _create_route(path, app.view_functions.get(rule.endpoint), rule.methods)


def _create_example(schema: dict[str, Any], definitions: dict[str, Any], depth: int = 0) -> Any:
    """A value with the required parts of an OpenAPI schema."""
    schema = definitions.get(schema.get("$ref", "").rpartition("/")[2]) or schema.get("anyOf", [schema])[0]
    if "properties" in schema and depth < MAX_DEPTH:
        required = schema.get("required", ())
        return {
            name: _create_example(schema["properties"][name], definitions, depth + 1) for name in required
        }
    if schema.get("format") == "email":
        return "user@example.com"
    return schema.get("enum", [_EXAMPLES_BY_TYPE.get(schema.get("type", ""), {})])[0]


def _add_required_inputs(route: dict[str, Any], description: dict[str, Any]) -> None:
    operation = description["paths"][route["path"]][route["methods"][0]]
    definitions = description.get("components", {}).get("schemas", {})
    query = "&".join(
        f"{parameter['name']}={_create_example(parameter['schema'], definitions) or 'test'}"
        for parameter in operation.get("parameters", ())
        if parameter["in"] == "query" and parameter.get("required")
    )
    route["path"] += query and f"?{query}"
    body = operation.get("requestBody", {}).get("content", {}).get("application/json")
    if body:
        route["body"] = serialize(_create_example(body["schema"], definitions))


def _list_starlette_routes(app: Any) -> Iterator[dict[str, Any]]:
    # Newer versions of FastAPI keep an included router as one entry.
    flatten = getattr(sys.modules.get("fastapi.routing"), "iter_route_contexts", iter)
    for entry in flatten(app.routes):
        path = getattr(entry, "path_format", "")
        for route in _create_route(path, getattr(entry, "endpoint", None), getattr(entry, "methods", None)):
            with suppress(Exception):
                _add_required_inputs(route, app.openapi())
            yield route


def list_routes() -> list[dict[str, Any]]:
    routes: list[dict[str, Any]] = []
    with suppress(Exception):
        routes += _list_django_routes(sys.modules["django.urls"].get_resolver().url_patterns, "/")
    for module, name, list_own in (
        ("flask", "Flask", _list_flask_routes),
        ("starlette.applications", "Starlette", _list_starlette_routes),
    ):
        # A test seldom names the application, but only its client.
        base = getattr(sys.modules.get(module), name, None)
        for app in [each for each in gc.get_objects() if base in type(each).__mro__] if base else ():
            with suppress(Exception):
                routes += [route for route in list_own(app) if route not in routes]
    return routes
