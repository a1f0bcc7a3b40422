// The text of a scaffolded test for pytest or unittest.
import type { Node } from 'web-tree-sitter';
import {
  type Draft,
  indentationOf,
  indented,
  type Insertion,
  linesAfter,
  type Parameter,
  TODO,
  unique,
  usesName,
  type Written,
} from '../draft';
import { field, partsOf } from '../nodes';
import { TestImports } from './test-imports';

const MAX_LINE = 79;
const BUILT_IN_ERROR =
  /^(Arithmetic|Assertion|Attribute|FileNotFound|Import|Index|Key|Lookup|NotImplemented|OS|Overflow|Permission|Runtime|Timeout|Type|Value|ZeroDivision)Error$/;

const SPOKEN: Partial<Record<string, string>> = {
  ...{ '==': 'equals', '!=': 'is not', '<=': 'at most', '>=': 'at least', '<': 'below', '>': 'above' },
  ...{ '+': 'plus', '-': 'minus', '*': 'times', '/': 'over', '%': 'modulo' },
};

export function writeTest(root: Node, text: string, draft: Draft): Written {
  const style = draft.model?.text ?? '';
  const step = indentationOf(style, '    ');
  const quote = style.split("'").length > style.split('"').length ? "'" : '"';
  const inClass =
    draft.framework === 'unittest' || (/^class .*TestCase\b/m.test(style) && !/\bpytest\b/.test(style));
  const imports = new TestImports(root, text, draft);
  const library = imports.library(inClass ? 'unittest' : 'pytest');

  const { steps, action } = exercise(draft, imports, step);
  const error = BUILT_IN_ERROR.test(draft.throws ?? '') ? draft.throws : 'Exception';
  const raises = `with ${inClass ? 'self.assertRaises' : `${library}.raises`}(${error ?? ''}):`;
  const checks =
    draft.throws === undefined
      ? [...action('result = '), inClass ? 'self.assertEqual(result, ...)' : 'assert result == ...']
      : [raises, ...indented(action(''), step)];
  const name = unique(functionName(draft.title), (each) => usesName(root, each), '_');
  const reason = quote + TODO + quote;
  const test = [
    inClass ? `@${library}.skip(${reason})` : `@${library}.mark.skip(reason=${reason})`,
    `def ${name}(${inClass ? 'self' : ''}):`,
    ...indented([...draft.comments.map((line) => `# ${line}`), ...imports.local, ...steps, ...checks], step),
  ];
  if (!inClass) return { imports: imports.finish(), test: atTheEnd(root, text, test) };

  const cases = partsOf(root).filter((each) => field(each, 'superclasses')?.text.includes('TestCase'));
  const home = cases.findLast((each) => usesName(each, draft.subject.name ?? name)) ?? cases.at(-1);
  const member = partsOf(field(home, 'body'))[0];
  if (home && member && member.startPosition.row > home.startPosition.row) {
    const indentation = text.slice(member.startIndex - member.startPosition.column, member.startIndex);
    return {
      imports: imports.finish(),
      test: linesAfter(text, home.endIndex - 1, indented(test, indentation), 1),
    };
  }
  const words = wordsOf(draft.subject.name ?? 'module').map(
    (word) => word.charAt(0).toUpperCase() + word.slice(1),
  );
  const header = `class ${unique(`Test${words.join('')}`, (each) => usesName(root, each))}(${library}.TestCase):`;
  return { imports: imports.finish(), test: atTheEnd(root, text, [header, ...indented(test, step)]) };
}

/** The lines that prepare the subject, and those that use it, with a lead such as `result = `. */
function exercise(
  { subject }: Draft,
  imports: TestImports,
  step: string,
): { steps: string[]; action: (lead: string) => string[] } {
  const steps: string[] = [];
  const reference = imports.subject();
  const taken = new Set([reference.split('.')[0], 'self', 'result']);
  const variable = (wanted: string): string => {
    const name = unique(wanted, (each) => taken.has(each), '_');
    taken.add(name);
    return name;
  };
  const argumentsOf = (parameters: Parameter[]): string[] =>
    parameters.map(({ name, kind }) => {
      if (kind === 'keyword') return `${name}=...`;
      const given = variable(name);
      steps.push(kind === 'rest' ? `${given} = [...]` : `${given} = ...`);
      return kind === 'rest' ? `*${given}` : given;
    });
  const call = (open: string, given: string[], close = ''): string[] => {
    const line = `${open}(${given.join(', ')})${close}`;
    const fits = step.length + line.length <= MAX_LINE || given.length === 0;
    return fits ? [line] : [`${open}(`, ...given.map((each) => `${step}${each},`), `)${close}`];
  };

  let owner = reference;
  if (subject.constructorParameters) {
    owner = variable('instance');
    const given = argumentsOf(subject.constructorParameters);
    steps.push(...call(`${owner} = ${reference}`, given));
  }
  const target = subject.member ? `${owner}.${subject.member}` : owner;
  if (subject.use === 'read') return { steps, action: (lead) => [lead + target] };
  if (subject.use === 'assign')
    return { steps, action: (lead) => [`${target} = ...`, ...(lead ? [lead + target] : [])] };

  const given = argumentsOf(subject.parameters);
  const run = subject.async ? `${imports.library('asyncio')}.run` : undefined;
  if (run && subject.generator) {
    const collect = variable('collect');
    steps.push(
      `async def ${collect}():`,
      ...indented(call(`return [item async for item in ${target}`, given, ']'), step),
      '',
    );
    return { steps, action: (lead) => [`${lead}${run}(${collect}())`] };
  }
  const around = run ?? (subject.generator ? 'list' : undefined);
  return {
    steps,
    action: (lead) => (around ? call(`${lead}${around}(${target}`, given, ')') : call(lead + target, given)),
  };
}

function wordsOf(title: string): string[] {
  const spoken = title.replace(/[=!<>]=|[<>+*/%-]/g, (symbol) => ` ${SPOKEN[symbol] ?? ''} `);
  return (
    spoken
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? []
  );
}

function functionName(title: string): string {
  const name = ['test', ...wordsOf(title)].join('_');
  return name.length > 70 ? name.slice(0, 71).replace(/_[^_]*$/, '') : name;
}

/** Above a closing `if __name__ == "__main__":`, which runs only the tests that are defined by then. */
function atTheEnd(root: Node, text: string, lines: string[]): Insertion {
  const statements = partsOf(root);
  const guarded = field(statements.at(-1), 'condition')?.text.startsWith('__name__');
  const end = (guarded ? statements.at(-2)?.endIndex : undefined) ?? text.trimEnd().length;
  return linesAfter(text, end - 1, lines, 2);
}
