"""Reports which parts of a Jinja template are rendered.

Probes go into the finished syntax tree, as statements that output nothing. So the lexer, with its
whitespace control, and the extensions see the template as it is.
"""

from __future__ import annotations

import builtins
from collections import Counter
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from . import run_context, template_sites


def _describe_syntax(environment: Any) -> dict[str, object]:
    delimiters = {
        kind: [getattr(environment, f"{kind}_start_string"), getattr(environment, f"{kind}_end_string")]
        for kind in ("block", "variable", "comment")
    }
    return {
        "engine": "Jinja",
        **delimiters,
        "lineStatement": environment.line_statement_prefix,
        "lineComment": environment.line_comment_prefix,
    }


def watch(jinja2: Any) -> None:
    vars(builtins)["__verdict_sites__"] = run_context.hits
    _watch_compiler(jinja2)
    _bypass_bytecode_cache(jinja2)


def _watch_compiler(jinja2: Any) -> None:
    compile_plain = jinja2.Environment.compile
    parse_plain = jinja2.Environment._parse

    @wraps(compile_plain)
    def compile_watched(
        environment: Any,
        source: Any,
        name: Any = None,
        filename: Any = None,
        raw: Any = False,
        defer_init: Any = False,
    ) -> Any:
        # Raw code is written to a file, and may outlive the run.
        file = template_sites.find_file(source, filename) if isinstance(source, str) and not raw else None
        if file is None:
            return compile_plain(environment, source, name, filename, raw, defer_init)
        syntax = _describe_syntax(environment)
        is_watched = template_sites.needs_probes(file, source)
        if is_watched and type(environment)._parse is parse_plain:
            try:
                placer = _ProbePlacer(jinja2, jinja2.parser.Parser(environment, source, name, filename), file)
                tree = placer.parse()
                sites = placer.list_sites(tree)
                code = compile_plain(environment, tree, name, filename, raw, defer_init)
            except Exception:
                # If the fault is the template's, Jinja raises it below, with its usual traceback.
                pass
            else:
                template_sites.report(file, syntax, tagLines=placer.tag_lines, sites=sites)
                return code
        try:
            code = compile_plain(environment, source, name, filename, raw, defer_init)
        except Exception as error:
            if is_watched:
                template_sites.report_refusal(file, syntax, error)
            raise
        template_sites.report(file, syntax)
        return code

    jinja2.Environment.compile = compile_watched


def _bypass_bytecode_cache(jinja2: Any) -> None:
    """Code with probes must not be stored in the cache, where the user's own runs would find it."""
    get_bucket, set_bucket = jinja2.BytecodeCache.get_bucket, jinja2.BytecodeCache.set_bucket

    def get_watched_bucket(cache: Any, environment: Any, name: Any, filename: Any, source: str) -> Any:
        bucket = get_bucket(cache, environment, name, filename, source)
        file = template_sites.find_file(source, filename)
        if file is not None and template_sites.needs_probes(file, source):
            bucket.reset()
            bucket.has_probes = True
        elif file is not None:
            template_sites.report(file, _describe_syntax(environment))
        return bucket

    def set_unwatched_bucket(cache: Any, bucket: Any) -> None:
        if not hasattr(bucket, "has_probes"):
            set_bucket(cache, bucket)

    jinja2.BytecodeCache.get_bucket = get_watched_bucket
    jinja2.BytecodeCache.set_bucket = set_unwatched_bucket


class _ProbePlacer:
    """Notes the tag of each node while the parser runs, and adds the probes afterwards."""

    def __init__(self, jinja2: Any, parser: Any, file: str) -> None:
        self._nodes = jinja2.nodes
        self._parser = parser
        self._file = file
        self.tag_lines: list[int] = []
        # Each is keyed by the id of a token or a node, and holds that object, so that the id stays its own.
        self._tokens: dict[int, tuple[Any, int, Any]] = {}
        self._before: dict[int, tuple[Any, str]] = {}
        self._after: dict[int, tuple[Any, str]] = {}
        self._conditions: dict[int, tuple[Any, str]] = {}
        self._bodies: list[tuple[list[Any], str]] = []
        self._conditions_in_tag: Counter[int] = Counter()
        self._sites_by_code: dict[str, str] = {}

        tokens = list(parser.stream)
        for previous, token in zip([None, *tokens], tokens):
            # With whitespace control, the line of the delimiter itself differs between versions.
            if previous is not None and previous.type in ("block_begin", "variable_begin"):
                self.tag_lines.append(token.lineno)
            self._tokens[id(token)] = (token, len(self.tag_lines), previous)
        parser.stream = jinja2.lexer.TokenStream(iter(tokens), parser.name, parser.filename)

    def parse(self) -> Any:
        for method in ("subparse", "parse_statement", "parse_tuple", "parse_or"):
            setattr(self._parser, method, partial(getattr(self, f"_{method}"), getattr(self._parser, method)))
        tree = self._parser.parse()
        for body, site in self._bodies:
            probed = [self._create_probe(site), *(each for node in body for each in self._add_probes(node))]
            body[:] = filter(None, probed)
        for node in list(tree.find_all((self._nodes.If, self._nodes.CondExpr, self._nodes.For))):
            if id(node.test) in self._conditions:
                node.test = self._watch_outcome(node.test)
        tree.set_environment(self._parser.environment)
        return tree

    def list_sites(self, tree: Any) -> list[str]:
        """An extension may have dropped or copied a body, and its probes are then not in the tree."""
        names = {node.name for node in tree.find_all(self._nodes.InternalName)}
        return sorted(site for code, site in self._sites_by_code.items() if code in names)

    def _get_position(self) -> tuple[int, Any]:
        """The number of the last tag that was begun, and the token before the current one."""
        current = self._parser.stream.current
        if current.type == "eof":
            return len(self.tag_lines), None
        _, tag, previous = self._tokens[id(current)]
        return tag, previous

    def _subparse(self, parse: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        tag, _ = self._get_position()
        body = parse(*arguments, **options)
        self._bodies.append((body, f"after {tag}"))
        return body

    def _parse_statement(self, parse: Callable[..., Any]) -> Any:
        tag, _ = self._get_position()
        result = parse()
        nodes = result if isinstance(result, list) else [result]
        if nodes:
            self._note_tags(nodes[0], tag, nodes[-1])
        return result

    def _parse_tuple(self, parse: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        tag, previous = self._get_position()
        node = parse(*arguments, **options)
        if previous is not None and previous.type == "variable_begin":
            self._note_tags(node, tag, node)
        return node

    def _parse_or(self, parse: Callable[..., Any]) -> Any:
        """Every condition is read by this method, directly after its keyword."""
        tag, previous = self._get_position()
        if previous is None or not previous.test_any("name:if", "name:elif"):
            return parse()
        index = self._conditions_in_tag[tag]
        self._conditions_in_tag[tag] += 1
        node = parse()
        self._conditions[id(node)] = (node, f"{tag} {index}")
        return node

    def _note_tags(self, first: Any, tag: int, last: Any) -> None:
        self._before[id(first)] = (first, f"before {tag}")
        self._after[id(last)] = (last, f"after {self._get_position()[0]}")

    def _add_probes(self, node: Any) -> list[Any]:
        """Text and expressions that follow each other are one `Output`, which is split to make room."""
        is_run = (
            isinstance(node, self._nodes.Output)
            and id(node) not in self._before
            and id(node) not in self._after
        )
        probed = []
        for part in node.nodes if is_run else [node]:
            before, after = (sites.get(id(part), (None, None))[1] for sites in (self._before, self._after))
            statement = self._nodes.Output([part], lineno=part.lineno) if is_run else part
            probed += [self._create_probe(before), statement, self._create_probe(after)]
        return probed

    def _create_hit(self, site: str, operator: str = "") -> Any:
        """The compiler copies the name of an `InternalName` into its code, out of the reach of a sandbox."""
        code = f"({operator}__verdict_sites__[{run_context.format_site_hit(self._file, site)!r}])"
        self._sites_by_code[code] = site
        node = object.__new__(self._nodes.InternalName)
        self._nodes.Node.__init__(node, code)
        return node

    def _create_probe(self, site: str | None) -> Any:
        return site and self._nodes.ExprStmt(self._create_hit(site))

    def _watch_outcome(self, test: Any) -> Any:
        """A hit evaluates to None."""
        _, condition = self._conditions[id(test)]
        outcomes = self._create_hit(f"true {condition}", "not "), self._create_hit(f"false {condition}")
        return self._nodes.CondExpr(test, *outcomes, lineno=test.lineno)
