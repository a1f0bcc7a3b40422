// The text of a scaffolded test for vitest, jest, mocha or node:test.
import type { Node } from 'web-tree-sitter';
import type { Framework } from '../../model/test';
import {
  type Draft,
  indentationOf,
  indented,
  linesAfter,
  type Parameter,
  TODO,
  unique,
  type Written,
} from '../draft';
import { field, partsOf } from '../nodes';
import { isTypeScript } from '../parser';
import { type Style, TestImports } from './test-imports';

interface Assertions {
  name: 'expect' | 'assert';
  equal: (expected: string) => string;
  throws: (call: string) => string;
  rejects?: (call: string) => string;
}

const JEST: Assertions = {
  name: 'expect',
  equal: (expected) => `expect(result).toEqual(${expected})`,
  throws: (call) => `expect(() => ${call}).toThrow()`,
  rejects: (call) => `await expect(${call}).rejects.toThrow()`,
};

const CHAI: Assertions = {
  name: 'expect',
  equal: (expected) => `expect(result).to.deep.equal(${expected})`,
  throws: (call) => `expect(() => ${call}).to.throw()`,
};

/** Only what Node's `assert` and chai's have in common. */
const ASSERT: Assertions = {
  name: 'assert',
  equal: (expected) => `assert.deepStrictEqual(result, ${expected})`,
  throws: (call) => `assert.throws(() => ${call})`,
};

const PACKAGES: Partial<Record<Framework, string>> = {
  vitest: 'vitest',
  jest: '@jest/globals',
  mocha: 'mocha',
  'node:test': 'node:test',
};

export function writeTest(root: Node, text: string, draft: Draft): Written {
  const example = draft.model?.text ?? draft.project.text(draft.source) ?? '';
  const style = styleOf(example, draft.file);
  const step = indentationOf(example, '  ');
  const imports = new TestImports(root, text, draft, style);
  const { define, assertions } = frameworkNames(draft, imports);

  const { steps, action } = exercise(draft, imports.subject(), style);
  const { async, generator } = draft.subject;
  const refusal =
    draft.throws === undefined ? undefined : async ? !generator && assertions.rejects : assertions.throws;
  const collected =
    async && generator
      ? ['const result = []', `for await (const item of ${action}) result.push(item)`]
      : undefined;
  const checks = refusal
    ? [refusal(action)]
    : [
        ...(collected ?? [`const result = ${async ? 'await ' : ''}${action}`]),
        assertions.equal(style.quote('TODO')),
      ];
  const code = [...imports.local, ...[...steps, ...checks].map((line) => line + style.end)];

  const title = unique(draft.title, (each) => text.includes(style.quote(each)), ' ');
  const awaits = code.some((line) => /\bawait /.test(line));
  const test = [
    `${define}.skip(${style.quote(title)}, ${awaits ? 'async ' : ''}() => {`,
    ...indented(
      [...[`${TODO}, then remove \`.skip\`.`, ...draft.comments].map((line) => `// ${line}`), ...code],
      step,
    ),
    `})${style.end}`,
  ];
  const last = lastInGroup(root, [draft.subject.member, draft.subject.name]);
  const top = imports.finish();
  return {
    imports: top,
    test: last
      ? linesAfter(text, last.endIndex, indented(test, step), 1)
      : linesAfter(text, text.trimEnd().length, test, text.trim() === '' && top.length === 0 ? 0 : 1),
  };
}

function styleOf(example: string, file: string): Style {
  const mark = /(?:\bfrom |\b(?:require|describe|test|it)\()(['"])/.exec(example)?.[1] ?? "'";
  const hasModuleSyntax = /^(import|export)\b[^(]/m.test(example);
  return {
    quote: (text) => quoted(text, mark),
    end: example === '' || /;\r?$/m.test(example) ? ';' : '',
    esm: isTypeScript(file) || file.endsWith('.mjs') || (hasModuleSyntax && !file.endsWith('.cjs')),
  };
}

/** As formatters do, it takes the other quotes where they need fewer escapes. */
function quoted(text: string, preferred: string): string {
  const other = preferred === '"' ? "'" : '"';
  const mark = text.split(preferred).length > text.split(other).length ? other : preferred;
  return mark + text.replaceAll('\\', '\\\\').replaceAll(mark, `\\${mark}`) + mark;
}

/** `test` or `it`, and the assertions, imported where the project's tests import them. */
function frameworkNames(
  { model, framework: seen }: Draft,
  imports: TestImports,
): { define: string; assertions: Assertions } {
  const example = model?.text ?? '';
  const calls = (name: string): boolean => new RegExp(`^\\s*(await )?${name}[.(]`, 'm').test(example);
  const imported = Object.values(PACKAGES).find(
    (name) => example.includes(`'${name}'`) || example.includes(`"${name}"`),
  );
  const framework =
    seen ?? (imported === 'node:test' || !model ? 'node:test' : calls('expect') ? 'jest' : 'mocha');
  const define = calls('it') || (framework === 'mocha' && !calls('test')) ? 'it' : 'test';
  const hasExpect = framework === 'vitest' || framework === 'jest';
  const assertions = hasExpect ? JEST : calls('expect') && /\)\s*\.to\./.test(example) ? CHAI : ASSERT;

  const hasGlobals = framework === 'vitest' ? calls(define) : framework !== 'node:test';
  const from = imported ?? (hasGlobals ? undefined : PACKAGES[framework]);
  if (from) imports.library(define, from);
  if (from && assertions === JEST) imports.library('expect', from);
  if (assertions !== JEST) imports.library(assertions.name, assertions === CHAI ? 'chai' : 'node:assert');
  return { define, assertions };
}

/** The statements that prepare the subject, and the expression that uses it. */
function exercise(
  { subject, file }: Draft,
  reference: string,
  { quote }: Style,
): { steps: string[]; action: string } {
  const typed = isTypeScript(file);
  const steps: string[] = [];
  const taken = new Set([reference.split('.')[0], 'result', 'expect', 'assert']);
  const variable = (wanted: string, value: string): string => {
    const name = unique(wanted, (each) => taken.has(each));
    taken.add(name);
    steps.push(`const ${name} = ${value}`);
    return name;
  };
  // `never` fits every parameter, so the skipped test passes a type check.
  const blank = typed ? `${quote('TODO')} as never` : quote('TODO');
  const argumentsOf = (parameters: Parameter[]): string =>
    parameters.map(({ name }) => variable(name, blank)).join(', ');

  let owner = typed && subject.doubtful ? `(${reference} as any)` : reference;
  if (subject.constructorParameters) {
    const made = `new ${owner}(${argumentsOf(subject.constructorParameters)})`;
    if (!subject.member) return { steps, action: made };
    owner = variable('instance', made);
  }
  const target = subject.member ? `${owner}.${subject.member}` : owner;
  if (subject.use === 'read') return { steps, action: target };
  const given = argumentsOf(subject.parameters);
  if (subject.use === 'assign') return { steps, action: `(${target} = ${given})` };
  return {
    steps,
    action: subject.generator && !subject.async ? `Array.from(${target}(${given}))` : `${target}(${given})`,
  };
}

/** The last statement of the `describe` that is named after the subject, if a line can be added below it. */
function lastInGroup(root: Node, names: (string | undefined)[]): Node | undefined {
  for (const statement of partsOf(root)) {
    const [call] = partsOf(statement);
    const [title, callback] = partsOf(field(call, 'arguments'));
    if (field(call, 'function')?.text !== 'describe' || !title || !names.includes(title.text.slice(1, -1)))
      continue;
    const body = field(callback, 'body');
    const last = body?.type === 'statement_block' ? body.lastNamedChild : null;
    if (body && last && last.endPosition.row < body.endPosition.row) return last;
  }
  return undefined;
}
