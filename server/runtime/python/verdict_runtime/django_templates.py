"""Reports which parts of a Django template are rendered.

The compiled nodes stay as they are, and only get an attribute that lists the sites to hit. So tags that
inspect, copy or reorder their nodes see what they would see without probes.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from itertools import accumulate
from typing import Any

from . import run_context, template_sites

SYNTAX: dict[str, object] = {
    "engine": "Django",
    "block": ["{%", "%}"],
    "variable": ["{{", "}}"],
    "comment": ["{#", "#}"],
}
# The hits before and after a node or a list of nodes is rendered.
_HITS = "_verdict_hits"

# By the id of the template's origin, which is all that a parser knows of its template.
_compiling: dict[int, _ParserWatcher] = {}
_wrapped_methods: set[object] = set()


def watch(base: Any) -> None:
    compile_nodelist = base.Template.compile_nodelist
    create_parser = base.Parser.__init__

    @wraps(compile_nodelist)
    def compile_watched(template: Any) -> Any:
        file = template_sites.find_file(template.source, template.origin.name)
        if file is None:
            return compile_nodelist(template)
        if not template_sites.needs_probes(file, template.source):
            template_sites.report(file, SYNTAX)
            return compile_nodelist(template)
        watcher = _compiling[id(template.origin)] = _ParserWatcher(file)
        try:
            nodelist = compile_nodelist(template)
        except Exception as error:
            template_sites.report_refusal(file, SYNTAX, error)
            raise
        finally:
            _compiling.pop(id(template.origin), None)
        template_sites.report(file, SYNTAX, tagLines=watcher.tag_lines, sites=sorted(watcher.sites))
        return nodelist

    @wraps(create_parser)
    def create_watched_parser(parser: Any, tokens: Any, *rest: Any, **options: Any) -> None:
        in_order = list(tokens)
        create_parser(parser, tokens, *rest, **options)
        watcher = _compiling.pop(id(getattr(parser, "origin", None)), None)
        if watcher:
            watcher.attach(parser, in_order)

    base.Template.compile_nodelist = compile_watched
    base.Parser.__init__ = create_watched_parser


def _add_hits(target: Any, method: str, before: list[str], after: list[str]) -> None:
    earlier_before, earlier_after = vars(target).get(_HITS, ([], []))
    vars(target)[_HITS] = (earlier_before + before, earlier_after + after)
    owner = next(cls for cls in type(target).__mro__ if method in vars(cls))
    if vars(owner)[method] not in _wrapped_methods:
        setattr(owner, method, _wrap_render(vars(owner)[method]))
        _wrapped_methods.add(vars(owner)[method])


def _wrap_render(render: Callable[..., Any]) -> Callable[..., Any]:
    hits = run_context.hits

    @wraps(render)
    def render_with_hits(self: Any, *arguments: Any, **options: Any) -> Any:
        before, after = vars(self).get(_HITS, ((), ()))
        for hit in before:
            hits[hit]
        output = render(self, *arguments, **options)
        for hit in after:
            hits[hit]
        return output

    return render_with_hits


def _is_tag(token: Any) -> bool:
    return token.token_type.name in ("VAR", "BLOCK")


class _ParserWatcher:
    def __init__(self, file: str) -> None:
        self._file = file
        self.sites: set[str] = set()
        self.tag_lines: list[int] = []
        # By the id of a list of nodes, the number of the tag that opens it.
        self._opening_tags: dict[int, int] = {}

    def attach(self, parser: Any, tokens: list[Any]) -> None:
        self.tag_lines = [token.lineno for token in tokens if _is_tag(token)]
        tags_among_first = [0, *accumulate(int(_is_tag(token)) for token in tokens)]
        numbers = {id(token): number for token, number in zip(tokens, tags_among_first[1:]) if _is_tag(token)}
        parse, extend_nodelist = parser.parse, parser.extend_nodelist

        def get_last_tag() -> int:
            return tags_among_first[max(len(tokens) - len(parser.tokens), 0)]

        def parse_watched(*arguments: Any, **options: Any) -> Any:
            tag = get_last_tag()
            entered = self._claim(f"after {tag}")
            nodelist = parse(*arguments, **options)
            self._opening_tags[id(nodelist)] = tag
            _add_hits(nodelist, "render", entered, [])
            # A loop renders its nodes one by one.
            for first in nodelist[:1]:
                _add_hits(first, "render_annotated", entered, [])
            return nodelist

        def extend_watched(nodelist: Any, node: Any, token: Any) -> None:
            extend_nodelist(nodelist, node, token)
            if id(token) in numbers:
                before = self._claim(f"before {numbers[id(token)]}")
                _add_hits(node, "render_annotated", before, self._claim(f"after {get_last_tag()}"))
                if hasattr(node, "conditions_nodelists") and token.contents.startswith("if "):
                    self._watch_conditions(node.conditions_nodelists, type(nodelist))

        parser.parse, parser.extend_nodelist = parse_watched, extend_watched

    def _claim(self, site: str) -> list[str]:
        """A tag such as `extends` reads on to the end of the file. The last site there is not its own."""
        if site in self.sites:
            return []
        self.sites.add(site)
        return [run_context.format_site_hit(self._file, site)]

    def _watch_conditions(self, branches: list[tuple[Any, Any]], create_nodelist: Callable[[], Any]) -> None:
        """A branch is rendered when its condition is true and all before it were false."""
        if branches[-1][0] is not None:
            branches.append((None, create_nodelist()))
        were_false: list[str] = []
        for condition, nodelist in branches:
            _add_hits(nodelist, "render", were_false, [])
            if condition is not None:
                tag = self._opening_tags.get(id(nodelist))
                _add_hits(nodelist, "render", self._claim(f"true {tag} 0"), [])
                were_false = were_false + self._claim(f"false {tag} 0")
