"""Collects what a test could assert at its end: values, responses, rows of a database and calls of mocks."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from types import FrameType
from typing import Any

from . import run_context
from .assertable_values import list_public_attributes
from .serialize_value import serialize

MAX_OBSERVATIONS = 500
MAX_TEXT_LENGTH = 200_000
MAX_ITEMS = 3
MAX_KEYS = 30
MAX_CALLS = 20
# The ranks at which the search begins. Each attribute or item adds one.
ASSERTED, LOCAL, FIXTURE = 0, 1, 2
MAX_RANK = 5
_MAIL = {"kind": "name", "module": "django.core", "name": "mail"}


def _is_project_class(cls: type) -> bool:
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    return isinstance(file, str) and run_context.is_project_code(file)


def _is_mock(value: Any) -> bool:
    return any(base.__name__ == "NonCallableMock" for base in type(value).__mro__)


def _is_django_model(cls: Any) -> bool:
    return isinstance(cls, type) and hasattr(cls, "refresh_from_db") and hasattr(cls, "_meta")


def _is_query_set(value: Any) -> bool:
    return any(base.__name__ == "QuerySet" for base in type(value).__mro__)


def _list_named_objects(case: Any, variables: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    attributes = {f"self.{name}": value for name, value in getattr(case, "__dict__", {}).items()}
    for name, value in {**attributes, **variables}.items():
        if name.startswith(("self._", "result", "actual")):
            continue
        items = list(enumerate(value)) if type(value) in (list, tuple) else []
        for expression, item in [(name, value), *((f"{name}[{index}]", item) for index, item in items)]:
            if _is_django_model(type(item)) or _is_project_class(type(item)):
                yield expression, item


class Observer:
    def __init__(self, quote: str) -> None:
        self.observations: dict[str, dict[str, Any]] = {}
        self.objects: list[dict[str, Any]] = []
        self._quote = quote
        self._has_response_assertions = False
        # The objects are kept, so that no other gets the same id.
        self._visited: dict[int, Any] = {}
        # The project's objects that the test has a name for, those that it made first at the start.
        self._named: list[tuple[str, Any]] = []

    def observe_test(self, frame: FrameType, readings: dict[str, Callable[[], Any]]) -> None:
        variables = dict(frame.f_locals)
        parameters = frame.f_code.co_varnames[: frame.f_code.co_argcount]
        case = variables.pop("self", None)
        self._has_response_assertions = hasattr(case, "assertContains")
        self._named = list(_list_named_objects(case, variables))
        for expression, read in readings.items():
            with suppress(Exception):
                self._visit(expression, read(), ASSERTED)
        for name in sorted(variables, key=lambda name: name in parameters):
            self._visit(name, variables[name], FIXTURE if name in parameters else LOCAL)
        for name in dict.fromkeys([*getattr(case, "__dict__", ()), *vars(type(case))]):
            if not name.startswith(("_", "test")):
                with suppress(Exception):
                    self._visit(f"self.{name}", getattr(case, name), FIXTURE)
        with suppress(Exception):
            self._observe_shared_state(variables, frame.f_globals)

    def _observe_shared_state(self, variables: dict[str, Any], module: dict[str, Any]) -> None:
        if "capsys" in variables:
            self._visit("capsys.readouterr().out", variables["capsys"].readouterr().out, LOCAL)
        if "caplog" in variables:
            self._visit("caplog.messages", variables["caplog"].messages, FIXTURE)
        outbox = getattr(sys.modules.get("django.core.mail"), "outbox", None)
        if outbox is not None:
            self._visit("len(mail.outbox)", len(outbox), FIXTURE, needs=_MAIL)
            for name in ("subject", "to", "body") if outbox else ():
                self._visit(f"mail.outbox[0].{name}", getattr(outbox[0], name), FIXTURE + 1, needs=_MAIL)
        for name, model in module.items():
            if _is_django_model(model) and hasattr(model, "objects"):
                self._visit(f"{name}.objects.count()", model.objects.count(), FIXTURE + 1)

    def _add(self, expression: str, rank: int, **fields: Any) -> None:
        """An expression that the test asserts on keeps that rank, and gains what else is known of it."""
        known = self.observations.get(expression, {})
        if known.get("prepare") == fields.get("prepare"):
            rank = known.get("rank", rank)
        self.observations[expression] = {"expression": expression, "rank": rank, **fields}

    def _visit(self, expression: str, value: Any, rank: int, **reading: Any) -> None:
        """`reading` holds the keys that the value's parts have too."""
        if rank > MAX_RANK or len(self.observations) >= MAX_OBSERVATIONS:
            return
        if isinstance(value, str):
            self._add(expression, rank, type="text", text=str.__str__(value)[:MAX_TEXT_LENGTH], **reading)
            return
        if _is_query_set(value):
            with suppress(Exception):
                self._visit(f"list({expression})", list(value), rank, **reading)
            return
        literal = serialize(value)
        written = literal if literal["kind"] != "unknown" else self._write_by_names(expression, value)
        if written:
            self._add(expression, rank, type="value", value=written, **reading)
        if literal["kind"] not in ("unknown", "map", "list", "tuple") or id(value) in self._visited:
            return
        self._visited[id(value)] = value
        reading.pop("afterAssignment", None)
        # A property is the project's code, and may raise.
        with suppress(Exception):
            self._visit_parts(expression, value, rank, reading)

    def _write_by_names(self, expression: str, value: Any) -> dict[str, Any] | None:
        """An object that the test has made, or a list of such, as `[first, second]`."""
        if type(value) is list:
            items = [self._write_by_names(expression, item) for item in value[: MAX_KEYS + 1]]
            return {"kind": "list", "items": items} if all(items) else None
        own_words = re.findall(r"(?:self\.)?\w+", expression)
        for name, other in self._named:
            # A row that was read again is another object, and equal.
            is_same = other is value or (_is_django_model(type(value)) and other == value)
            if name.partition("[")[0] in own_words:
                if is_same:
                    return None
            elif is_same:
                return {"kind": "code", "text": name}
        return None

    def _visit_parts(self, expression: str, value: Any, rank: int, reading: dict[str, Any]) -> None:
        cls = type(value)
        if _is_mock(value):
            self._visit_mock(expression, value, rank)
        elif isinstance(value, (Mapping, list, tuple)):
            for part, item in self._list_items(expression, value):
                self._visit(part, item, rank + 1, **reading)
        elif isinstance(getattr(value, "status_code", None), int) and not isinstance(value, Exception):
            self._visit_response(expression, value, rank)
        else:
            self.objects.append(
                {"expression": expression, "classNames": [base.__name__ for base in cls.__mro__]}
            )
            if _is_django_model(cls):
                self._visit_row(expression, value, rank)
            # A library's object is looked into only if the test made it.
            elif rank < FIXTURE or _is_project_class(cls):
                for name, part in list_public_attributes(value):
                    assignable: dict[str, Any] = (
                        {"afterAssignment": []} if name in getattr(value, "__dict__", ()) else {}
                    )
                    self._visit(f"{expression}.{name}", part, rank + 1, **reading, **assignable)

    def _list_items(self, expression: str, collection: Any) -> Iterator[tuple[str, Any]]:
        yield f"len({expression})", len(collection)
        if not isinstance(collection, Mapping):
            yield from ((f"{expression}[{index}]", item) for index, item in enumerate(collection[:MAX_ITEMS]))
            return
        for key in [key for key in collection if type(key) in (str, int)][:MAX_KEYS]:
            yield f"{expression}[{self._write_key(key)}]", collection[key]

    def _write_key(self, key: str | int) -> str:
        code = ascii(key)
        return code if '"' in code else code.replace("'", self._quote)

    def _visit_mock(self, expression: str, mock: Any, rank: int) -> None:
        calls = [
            [
                *({"value": serialize(value)} for value in call[0]),
                *({"name": name, "value": serialize(value)} for name, value in call[1].items()),
            ]
            for call in mock.call_args_list[:MAX_CALLS]
        ]
        self._add(expression, min(rank, FIXTURE), type="calls", calls=calls, afterAssignment=[])
        # The other arguments may hold what cannot be asserted, such as a token. `args` is new in Python 3.8.
        if calls and sys.version_info >= (3, 8):
            for name in ("args", "kwargs"):
                arguments = f"{expression}.call_args.{name}"
                for part, item in list(self._list_items(arguments, getattr(mock.call_args, name)))[1:]:
                    self._visit(part, item, FIXTURE + 1)
        children = {**mock._mock_children, "return_value": mock._mock_return_value}
        for name, child in children.items():
            if _is_mock(child) and not name.startswith("_"):
                self._visit(f"{expression}.{name}", child, min(rank, FIXTURE))

    def _visit_row(self, expression: str, row: Any, rank: int) -> None:
        stored = {}
        if not row._state.adding:
            row.refresh_from_db()
            stored = {
                "prepare": f"{expression}.refresh_from_db()",
                "afterAssignment": [f"{expression}.save()"],
            }
        for field in row._meta.concrete_fields:
            if not field.primary_key and not field.is_relation:
                reading = {"afterAssignment": [], **stored}
                self._visit(f"{expression}.{field.name}", getattr(row, field.name), rank + 1, **reading)

    def _visit_response(self, expression: str, response: Any, rank: int) -> None:
        """For the clients of Django, Flask, httpx and requests."""
        status_code = int(response.status_code)
        self._add(
            f"{expression}.status_code", rank, type="value", value=serialize(status_code), isStatusCode=True
        )
        is_django = hasattr(response, "has_header")
        headers = dict(response.items() if is_django else response.headers.items())
        for name, value in headers.items():
            if name.lower() not in ("date", "content-length", "set-cookie", "expires", "etag"):
                read = f"{expression}{'' if is_django else '.headers'}[{self._write_key(name)}]"
                self._visit(read, value, rank + (1 if name.lower() == "location" else 3))
        if any(name.lower() == "content-type" and "json" in value for name, value in headers.items()):
            is_method = callable(response.json)
            body = response.json() if is_method else response.json
            self._visit(f"{expression}.json{'()' if is_method else ''}", body, rank + 1)
        elif is_django:
            own = {"response": {"expression": expression, "statusCode": status_code}}
            reading = own if self._has_response_assertions else {}
            self._visit(f"{expression}.content.decode()", response.content.decode(), rank + 1, **reading)
        elif hasattr(response, "text"):
            self._visit(f"{expression}.text", response.text, rank + 1)
        else:
            self._visit(f"{expression}.get_data(as_text=True)", response.get_data(as_text=True), rank + 1)
