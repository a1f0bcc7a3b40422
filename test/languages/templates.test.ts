import { describe, expect, test } from 'vitest';
import { analyzeTemplate } from '../../server/src/features/verify/templates/find-templates';
import { isNeverRendered, outlineTemplate } from '../../server/src/languages/templates/outline-template';
import { LineIndex } from '../../server/src/model/positions';
import type { TemplateSyntax } from '../../server/src/model/runtime/framework-protocol';
import { flattenStatements, type Statement } from '../../server/src/model/statement';

const DJANGO: TemplateSyntax = {
  engine: 'Django',
  block: ['{%', '%}'],
  variable: ['{{', '}}'],
  comment: ['{#', '#}'],
};
const JINJA: TemplateSyntax = { ...DJANGO, engine: 'Jinja' };
const LATEX: TemplateSyntax = {
  engine: 'Jinja',
  block: ['\\BLOCK{', '}'],
  variable: ['\\VAR{', '}'],
  comment: ['\\#{', '}'],
  lineStatement: '%%',
  lineComment: '%#',
};

const quote = (text: string, { head }: Statement) => text.slice(head.start, head.end);
const outline = (text: string, syntax: TemplateSyntax) =>
  outlineTemplate('page.html', new LineIndex(text), syntax);

/** Each changed statement with the branches that it needs, then each removed one. */
function compare(before: string, after: string, syntax = JINJA, path = 'page.html'): string[] {
  const file = { path, basePath: path, before: undefined, after: undefined, kind: 'unmeasured' as const };
  const { changed, removed } = analyzeTemplate(file, before, after, syntax);
  return [
    ...changed.map(({ statement, branches }) =>
      [quote(after, statement), ...branches.map(({ name }) => name)].join(' / '),
    ),
    ...removed.flat().map((statement) => `removed ${quote(before, statement)}`),
  ];
}

test.for<[string, TemplateSyntax, string, string[]]>([
  ['Django reads no tag across lines', DJANGO, '{{ a\n}}{# b\n#}', ['{{ a', '}}{# b', '#}']],
  ['Jinja does', JINJA, '{{ a\n}}{# b\n#}', ['{{ a\n}}']],
  ['a delimiter in a string or brackets', JINJA, '{{ {1: {2: "}}"}} }}x', ['{{ {1: {2: "}}"}} }}', 'x']],
  ['raw text', JINJA, '{%- raw %}{{ a }}{% endraw -%}{{ b }}', ['{{ a }}', '{{ b }}']],
  ['a comment block', DJANGO, '{% comment "why" %}{% if %}{% endcomment %}a', ['a']],
  [
    'named verbatim text',
    DJANGO,
    '{% verbatim a %}{% endverbatim %}{% endverbatim a %}',
    ['{% verbatim a %}', '{% endverbatim %}'],
  ],
  [
    'a message',
    DJANGO,
    '{% blocktrans %}a {{ b }}{% endblocktrans %}',
    ['{% blocktrans %}a {{ b }}{% endblocktrans %}'],
  ],
  [
    'other delimiters',
    LATEX,
    '%% if a\n\\VAR{b}{{ c }} %# d\n%% endif\n\\#{ e }',
    ['%% if a', '\\VAR{b}', '{{ c }}'],
  ],
])('statements: %s', ([, syntax, text, expected]) => {
  const { statements, unparsedSpans } = outline(text, syntax);
  expect(flattenStatements(statements).map((statement) => quote(text, statement))).toEqual(expected);
  expect(unparsedSpans).toEqual([]);
});

test('a `set` that assigns opens no block', () => {
  const [block, ...rest] = outline('{% set a %}{% set b = 1 %}c{% endset %}', JINJA).statements;
  expect([block.children.length, rest.length]).toEqual([2, 0]);
});

test.for(['{% if a %}b', 'a{% endfor %}', '{{ a', '{# a', '{% if a %}{% extends "b" %}{% endif %}c'])(
  'what is not understood is unparsed: %s',
  (text) => expect(outline(text, JINJA).unparsedSpans).toHaveLength(1),
);

test('a block without its end is a fault of the template', () => {
  expect(outline('a\n{% if a %}b', JINJA).syntaxFault).toContain('`{% if a %}` on line 2 is not closed');
});

test.for<[TemplateSyntax, string[]]>([
  [DJANGO, ['b', '{{ c }}', '{% include "d" %}']],
  [JINJA, ['b', '{{ c }}']],
])('output outside the blocks of a child template is never rendered', ([syntax, expected]) => {
  const text = '{% extends "a" %}{% load x %}b{{ c }}{% include "d" %}{% block e %}f{% endblock %}';
  const statements = flattenStatements(outline(text, syntax).statements);
  expect(statements.filter(isNeverRendered).map((statement) => quote(text, statement))).toEqual(expected);
});

describe('a change', () => {
  const LIST = '{% for a in b %}\n<li>{{ a }}</li>\n{% else %}\nnone\n{% endfor %}\n';

  test.for<[string, string, string]>([
    ['a comment', 'none', '{# why #}\nnone {# not #}'],
    ['an HTML comment', 'none', '<!-- why\nnot -->\nnone'],
    ['indentation', '<li>', '\n    <li>'],
    ['spaces in a tag', '{{ a }}', '{{a}}'],
  ])('of %s is inert', ([, from, to]) => {
    expect(compare(LIST, LIST.replace(from, to))).toEqual([]);
  });

  test.for<[string, string, string[]]>([
    ['{{ a }}', '{{ a|e }}', ['{{ a|e }}']],
    ['{{ a }}', '{{- a }}', ['{{- a }}']],
    ['{{ a }}', '{{ a }} ', ['</li>']],
    ['none', 'nothing', ['nothing']],
    ['in b', 'in c', ['{% for a in c %} / loop body / empty / loop end']],
    ['in b', 'in b if a', ['{% for a in b if a %} / loop body / empty / loop end / true / false']],
    ['none', '{% if c %}none{% endif %}', ['{% if c %} / true / false', 'none']],
    ['none', '{% if true %}none{% endif %}', ['{% if true %} / true', 'none']],
    ['{{ a }}', '<!-- {{ a }} -->', ['<li><!--', '--></li>']],
    ['{{ a }}', '{# a #}', ['removed {{ a }}']],
    ['{% else %}\nnone\n', '', ['removed {% else %}', 'removed none']],
  ])('from %s to %s', ([from, to, expected]) => {
    expect(compare(LIST, LIST.replace(from, to))).toEqual(expected);
  });

  test('asks only for the branches of an inline `if` that changed', () => {
    expect(compare('{{ f(a if b else c, d) }}', '{{ f(a if b else c, e) }}')).toEqual([
      '{{ f(a if b else c, e) }}',
    ]);
    expect(compare('{{ f(a if b else c) }}', '{{ f(a if b else e) }}')).toEqual([
      '{{ f(a if b else e) }} / true / false',
    ]);
  });

  test('of indentation counts where the output keeps it', () => {
    expect(compare('a:\n  b: 1\n', 'a:\nb: 1\n', JINJA, 'values.yaml.j2')).toEqual(['b: 1']);
    expect(compare('<pre>\na\n</pre>', '<pre>\n a\n</pre>')).toEqual(['a']);
  });
});
