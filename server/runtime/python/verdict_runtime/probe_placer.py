"""Adds the planned probes to a module's syntax tree."""

from __future__ import annotations

import ast
import builtins
from bisect import bisect_left

from . import run_context, use_probes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Probe = dict[str, Any]

# Underscores at both ends keep the name from being mangled inside a class.
HITS = "__verdict_hits__"
USE_PROBES = "__verdict_use_probes__"


def _get_start(node: Any) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _is_preamble(statement: ast.stmt, index: int) -> bool:
    """A docstring and `from __future__` must stay first."""
    if isinstance(statement, ast.ImportFrom):
        return statement.module == "__future__"
    value = statement.value if isinstance(statement, ast.Expr) else None
    return index == 0 and isinstance(value, ast.Constant) and isinstance(value.value, str)


def _list_branches(node: ast.AST) -> list[ast.expr]:
    """The parts of an expression that may not run, at which a probe may be planned."""
    if isinstance(node, ast.IfExp):
        return [node.body, node.orelse]
    if isinstance(node, ast.BoolOp):
        return node.values[1:]
    if isinstance(node, ast.Compare):
        return node.comparators[1:]
    if isinstance(node, ast.Lambda):
        return [node.body]
    if isinstance(node, ast.comprehension):
        return node.ifs
    if isinstance(node, ast.DictComp):
        return [node.key]
    return [node.elt] if isinstance(node, (ast.GeneratorExp, ast.ListComp, ast.SetComp)) else []


def _fill_positions(node: Any, source_node: ast.AST) -> Any:
    for part in ast.walk(node):
        if not hasattr(part, "lineno"):
            ast.copy_location(part, source_node)
    return node


class ProbePlacer(ast.NodeTransformer):
    """Finds each probe's node when it is created, and changes the tree only in `place`."""

    def __init__(self, tree: ast.Module, probes: list[Probe]) -> None:
        self._tree = tree
        self._unplaced = {probe["id"] for probe in probes}
        self._methods: set[ast.AST] = set()
        self._probes_by_node: dict[ast.AST, list[Probe]] = {}
        self._statements: dict[tuple[int, int], ast.AST] = {}
        self._expressions: dict[tuple[int, ...], ast.AST] = {}
        self._cases: list[Any] = []
        self._class_decorators: list[list[ast.expr]] = []
        self._f_strings: list[ast.JoinedStr] = []
        self._probed_lines = sorted(probe["start"][0] for probe in probes)
        self._index(tree)
        for probe in probes:
            node = self._find_node(probe)
            if node:
                self._probes_by_node.setdefault(node, []).append(probe)

    def place(self) -> None:
        self.visit(self._tree)
        if self._unplaced:
            run_context.emit("unplaced", probes=sorted(self._unplaced))

    def _has_no_probe(self, node: Any) -> bool:
        """Most statements hold no probe, and skipping them saves time."""
        if not isinstance(node, ast.stmt):
            return False
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
        following = bisect_left(self._probed_lines, first)
        return following == len(self._probed_lines) or self._probed_lines[following] > (node.end_lineno or 0)

    def _index(self, tree: ast.Module) -> None:
        nodes: list[ast.AST] = [tree]
        for node in nodes:
            nodes.extend(child for child in ast.iter_child_nodes(node) if not self._has_no_probe(child))
            if isinstance(node, (ast.stmt, ast.ExceptHandler)):
                self._statements[_get_start(node)] = node
                if isinstance(node, ast.ClassDef):
                    self._methods.update(node.body)
            elif isinstance(node, ast.expr):
                self._expressions.setdefault(
                    (*_get_start(node), node.end_lineno or 0, node.end_col_offset or 0), node
                )
                if isinstance(node, ast.JoinedStr):
                    self._f_strings.append(node)
            elif type(node).__name__ == "match_case":
                self._cases.append(node)

    def _find_node(self, probe: Probe) -> ast.AST | None:
        start = tuple(probe["start"])
        end = tuple(probe["end"])
        if "text" in probe:
            return self._expressions.get(start + end) or self._find_in_f_string(probe)
        # A `case` has no position of its own.
        cases = (
            case
            for case in self._cases
            if start <= _get_start(case.pattern) < end and probe["kind"] == "body"
        )
        return self._statements.get(start) or min(
            cases, key=lambda case: _get_start(case.pattern), default=None
        )

    def _find_in_f_string(self, probe: Probe) -> ast.AST | None:
        """Searches by text, since positions in an f-string are unreliable before Python 3.12."""
        try:
            wanted = ast.dump(ast.parse(f"({probe['text']})", mode="eval").body)
        except SyntaxError:
            return None
        enclosing = (
            f_string
            for f_string in self._f_strings
            if f_string.lineno <= probe["start"][0] <= (f_string.end_lineno or 0)
        )
        operands = {
            operand
            for f_string in enclosing
            for node in ast.walk(f_string)
            for operand in _list_branches(node)
            if ast.dump(operand) == wanted
        }
        return operands.pop() if len(operands) == 1 else None

    def _take_probes(self, node: ast.AST, kind: str) -> list[ast.expr]:
        """The code of the node's probes of this kind, which then count as placed."""
        ids = [probe["id"] for probe in self._probes_by_node.get(node, ()) if probe["kind"] == kind]
        self._unplaced.difference_update(ids)
        if kind == "call":
            return [
                _parse_unpositioned(_render_record_call(probe, node, node in self._methods)) for probe in ids
            ]
        return [_parse_unpositioned(f"{HITS}[{probe}]") for probe in ids]

    def _take_probe_statements(self, node: Any, kind: str) -> list[ast.stmt]:
        return [
            _fill_positions(ast.Expr(hit), getattr(node, "pattern", node))
            for hit in self._take_probes(node, kind)
        ]

    def visit(self, node: Any) -> Any:
        if self._has_no_probe(node):
            return node
        if isinstance(node, ast.ClassDef):
            self._class_decorators.append([])
        self.generic_visit(node)
        if isinstance(node, ast.ClassDef):
            node.decorator_list[:0] = [_fill_positions(added, node) for added in self._class_decorators.pop()]
        for name in ("body", "orelse", "finalbody"):
            block = getattr(node, name, None)
            if isinstance(block, list):
                block[:] = self._probe_block(self._create_entry_statements(node, name), block)
        for statement in self._take_probe_statements(node, "unmatched"):
            fallback: Any = ast.parse("match _:\n case _: pass").body[0]
            fallback.cases[0].body = [statement]
            ast.copy_location(fallback.cases[0].pattern, node)
            node.cases.append(fallback.cases[0])
        return self._probe_expression(node) if isinstance(node, ast.expr) else node

    def _create_entry_statements(self, node: Any, block: str) -> list[ast.stmt]:
        # A class body looks names up in its metaclass's namespace first, which may answer to any name.
        declared = [_fill_positions(ast.Global([HITS]), node)] if isinstance(node, ast.ClassDef) else []
        return (
            declared
            + self._take_probe_statements(node, block)
            + (self._take_probe_statements(node, "call") if block == "body" else [])
        )

    def _probe_block(self, on_entry: list[ast.stmt], block: list[ast.stmt]) -> list[ast.stmt]:
        probed: list[ast.stmt] = []
        pending = on_entry
        for index, statement in enumerate(block):
            pending += self._take_probe_statements(statement, "statement")
            if not _is_preamble(statement, index):
                probed += pending
                pending = []
            probed.append(statement)
        return probed + pending

    def _probe_expression(self, node: ast.expr) -> ast.expr:
        # A hit evaluates to None, so `hit or x` is x, and `x or hit` is falsy exactly when x is.
        probed = node
        if isinstance(node, ast.Name) and self._class_decorators:
            for kind, function in (
                ("not-inherited", "report_not_inherited"),
                ("attribute-read", "watch_attribute"),
            ):
                for hit in self._take_probes(node, kind):
                    self._class_decorators[-1].insert(
                        0, _call_use_probe(function, ast.Constant(node.id), hit)
                    )
        for hit in self._take_probes(node, "value-called"):
            probed = _call_use_probe("watch_calls", probed, hit)
        for hit in self._take_probes(node, "expression"):
            probed = ast.BoolOp(ast.Or(), [hit, probed])
        for hit in self._take_probes(node, "falsy"):
            probed = ast.BoolOp(ast.Or(), [probed, hit])
        for hit in self._take_probes(node, "truthy"):
            probed = ast.BoolOp(ast.And(), [probed, ast.UnaryOp(ast.Not(), hit)])
        return node if probed is node else _fill_positions(probed, node)


def _call_use_probe(function: str, argument: ast.expr, hit: ast.expr) -> ast.expr:
    """The call of a function of `use_probes`, which gets the hit as a function to call later."""
    vars(builtins)[USE_PROBES] = use_probes
    call: Any = _parse_unpositioned(f"{USE_PROBES}.{function}(None, lambda: None)")
    call.args[0] = argument
    call.args[1].body = hit
    expression: ast.expr = call
    return expression


def _render_record_call(probe: int, function: Any, is_method: bool) -> str:
    """The call that passes a function's arguments to `call_recorder.record`."""
    parameters = function.args
    names = [parameter.arg for parameter in [*parameters.posonlyargs, *parameters.args]]
    is_static = any(getattr(decorator, "id", "") == "staticmethod" for decorator in function.decorator_list)
    receiver = names.pop(0) if is_method and names and not is_static else None
    named = ", ".join(
        f"{name!r}: {name}" for name in [*names, *(parameter.arg for parameter in parameters.kwonlyargs)]
    )
    args = getattr(parameters.vararg, "arg", "()")
    kwargs = getattr(parameters.kwarg, "arg", "{}")
    return f"-{probe} in {HITS} or __verdict_call__({probe}, {receiver}, {{{named}}}, {args}, {kwargs})"


def _parse_unpositioned(source: str) -> ast.expr:
    """The expression has no position, so that it later gets the position of the code that it probes."""
    expression = ast.parse(source, mode="eval").body
    for part in ast.walk(expression):
        vars(part).pop("lineno", None)
    return expression
