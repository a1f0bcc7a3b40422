// Renders a variant of a JavaScript test: as a trial that reports what it could assert, and as the test that is written.
import { groupBy } from '../../../../model/group-by';
import type { Span } from '../../../../model/positions';
import { formatTrialName } from '../../../../model/runtime/trial-protocol';
import { isNullishValue, type NameValue, textValue, type Value } from '../../../../model/runtime/value';
import type {
  TestFileSyntax,
  TrialDraft,
  VariantDraft,
} from '../../../shared/test-writing/amplification/amplification-support';
import { mentionsName, replaceSpans } from '../../../shared/test-writing/amplification/seed-syntax';
import {
  type Assertion,
  listBoundNames,
  type SeedTest,
  sendsChange,
  type TestStep,
} from '../../../shared/test-writing/amplification/test-variant';
import {
  type CodeDialect,
  type CodeFragment,
  renderValue,
  renderWithinWidth,
  wrapFragment,
} from '../../../shared/test-writing/render-code';
import type { RenderedTest } from '../../../shared/test-writing/test-draft';
import { detectIndentUnit, insertLinesAfter } from '../../../shared/test-writing/text-insertion';
import { makeUniqueName } from '../../../shared/test-writing/unique-names';
import { disableTypeChecks } from '../../analysis/instrument';
import { findTests } from '../../analysis/declared-tests';
import { type AssertionStyle, JEST_STYLE } from '../assertion-styles';
import { createDialect } from '../dialect';
import { MAX_LINE_LENGTH } from '../pinned-body';
import { detectCodeStyle, importTestApi, insertIntoDescribe } from '../render-test';
import { JavaScriptTestImports } from '../test-imports';
import { renderStubRemoval } from './browser-apis';
import { SUBTEST_CALLEE } from './read-seeds';
import { findMockApi, findTestingLibrary, toLibraryName } from './testing-library';

function renderStep({ kind, binding, code }: TestStep, semicolon: string): string {
  return kind === 'expression' ? `${binding ? `const ${binding} = ` : ''}${code}${semicolon}` : code;
}

function importNames(imports: JavaScriptTestImports, names: NameValue[]): void {
  for (const name of new Map(names.map((each) => [each.name, each])).values()) {
    if (name.module) imports.importLibrary(name.name, name.module, name.exported);
    else imports.importReference(name);
  }
}

const listNeeds = (steps: TestStep[]): NameValue[] => steps.flatMap(({ needs = [] }) => needs);

export function renderTrials(file: TestFileSyntax, trials: TrialDraft[], limitMs: number): string {
  const { root, text, context } = file;
  const style = detectCodeStyle(context);
  const imports = new JavaScriptTestImports(root, text, context, style);
  importNames(
    imports,
    trials.flatMap(({ variant }) => listNeeds(variant.steps)),
  );
  if (trials.some(({ variant }) => variant.seed.isGenerated)) importTestApi(context, imports);
  // A runner that stays alive keeps Testing Library loaded, which then registers no clean-up of its own.
  const library = findTestingLibrary(file);
  if (library) imports.importLibrary('verdictCleanup', library, 'cleanup');
  // A mock that outlasts its test would show the calls of earlier trials too.
  const mockApi = findMockApi(context);
  const clearMocks = mockApi ? `if (typeof ${mockApi} === 'object') ${mockApi}.clearAllMocks();` : '';
  const options = `quote: ${JSON.stringify(style.quote('')[0])}, hasScreen: ${library !== undefined}, body: globalThis.document?.body`;
  const renderReaders = (expressions: string[]): string =>
    `{ ${expressions.map((code) => `${JSON.stringify(code)}: () => (${code})`).join(', ')} }`;
  const renderTrial = ({ id, mutantSwitch = 0, variant: { seed, steps, readings } }: TrialDraft): string => {
    const locals = [
      ...steps.flatMap(listBoundNames),
      ...steps.flatMap(({ code }) => /^(?:let|var) ([\w$]+)/.exec(code)?.[1] ?? []),
    ];
    return `${seed.prefix}('${formatTrialName(id, mutantSwitch)}', async (${seed.parameters.join(', ')}) => {
if (process.uptime() > (verdictDeadline = verdictDeadline || process.uptime() + ${limitMs / 1000})) return;
await process[Symbol.for('verdict')].beginTrial(${id}, ${mutantSwitch}).execute(console, async (verdictTrial) => {
${steps.map((step, index) => `verdictTrial.step = ${index};\n${renderStep(step, '')};`).join('\n')}
await verdictTrial.observe({ readings: ${renderReaders(readings)}, locals: ${renderReaders(locals)}, outer: ${renderReaders([...seed.outerNames, 'fetch'])}, ${options} });
});
${library ? 'verdictCleanup();' : ''}
${clearMocks}${renderStubRemoval(steps.filter(({ code }) => !text.includes(code)))}
});`;
  };
  const bySeed = groupBy(trials, ({ variant }) => variant.seed.span.start);
  const replacements = [...bySeed.values()].map((own): [Span, string] => [
    own[0].variant.seed.span,
    own.map(renderTrial).join('\n'),
  ]);
  // A group that is left without tests would be an error, so each other test leaves a skipped one.
  for (const { span } of findTests(root)) {
    if (replacements.some(([{ start, end }]) => start < span.end && span.start < end)) continue;
    replacements.push([
      span,
      `${/\w+/.exec(text.slice(span.start))?.[0].replace(/^[fx](?=it)/, '') ?? ''}.skip('', () => {})`,
    ]);
  }
  // A trial that waits in vain, as `waitFor` does, is slow. Fake timers leave the process's uptime alone.
  const code = `${replaceSpans(text, replacements, imports.buildInsertions())}\nvar verdictDeadline;\n`;
  return disableTypeChecks(context.file, code);
}

class JavaScriptAssertionRenderer {
  constructor(
    private readonly style: AssertionStyle,
    private readonly dialect: CodeDialect,
    /** The file uses the matchers of jest-dom. */
    private readonly hasDomMatchers: boolean,
  ) {}

  render(assertion: Assertion): CodeFragment[] {
    const { expression } = assertion;
    if (assertion.kind === 'equals') return [this.renderEquality(expression, assertion.value)];
    if (assertion.kind === 'called') return this.renderCalls(assertion);
    const { isNegated } = assertion;
    const text = renderValue(textValue(assertion.text), this.dialect);
    if (assertion.kind === 'contains') {
      const [before, after] = this.style.contains(expression, isNegated);
      return [wrapFragment(before, text, after)];
    }
    const query = wrapFragment(`screen.${isNegated ? 'query' : 'get'}ByText(`, text, ')');
    if (this.style !== JEST_STYLE)
      return [
        wrapFragment(
          this.style.name === 'assert' ? 'assert.ok(' : 'expect(',
          wrapFragment(isNegated ? '!' : '', query),
          this.style.name === 'assert' ? ')' : ').to.be.ok',
        ),
      ];
    const plain = isNegated ? 'toBeNull' : 'toBeTruthy';
    return [
      wrapFragment(
        'expect(',
        query,
        `).${this.hasDomMatchers ? `${isNegated ? 'not.' : ''}toBeInTheDocument` : plain}()`,
      ),
    ];
  }

  private renderEquality(actual: string, value: Value): CodeFragment {
    const isDeep = !['boolean', 'number', 'text'].includes(value.kind) && !isNullishValue(value);
    return wrapFragment(this.style.equal(actual, isDeep), renderValue(value, this.dialect), ')');
  }

  private renderCalls({
    expression,
    count,
    lastArguments,
    needsCount,
  }: Assertion & { kind: 'called' }): CodeFragment[] {
    const values = lastArguments?.map(({ value }) => value);
    if (this.style !== JEST_STYLE) {
      const counted = this.renderEquality(`${expression}.mock.calls.length`, {
        kind: 'number',
        value: count,
      });
      return values
        ? [
            counted,
            this.renderEquality(`${expression}.mock.calls[${count - 1}]?.arguments`, {
              kind: 'list',
              items: values,
            }),
          ]
        : [counted];
    }
    if (count === 0) return [`expect(${expression}).not.toHaveBeenCalled()`];
    const items = values?.map((value) => renderValue(value, this.dialect));
    const withArguments = items?.length
      ? [
          {
            open: `expect(${expression}).toHaveBeen${count === 1 ? '' : 'Last'}CalledWith(`,
            items,
            close: ')',
          },
        ]
      : [];
    const isCounted = needsCount === true || withArguments.length === 0;
    return [
      ...(isCounted ? [`expect(${expression}).toHaveBeenCalledTimes(${count})`] : []),
      ...withArguments,
    ];
  }
}

function createAssertionWriter(file: TestFileSyntax, indentation: string, withDescribe = false) {
  const { root, text, context } = file;
  const example = context.exampleTest?.text ?? text;
  const style = detectCodeStyle(context);
  const imports = new JavaScriptTestImports(root, text, context, style);
  const { assertions } = importTestApi(context, imports, withDescribe);
  const dialect = createDialect(style.quote, (name) => imports.importReference(name));
  // An example that imports the matchers itself shows that other files lack them.
  const hasDomMatchers =
    example.includes('toBeInTheDocument') && (example === text || !example.includes('/jest-dom'));
  const renderer = new JavaScriptAssertionRenderer(assertions, dialect, hasDomMatchers);
  const renderLines = (fragment: CodeFragment): string[] =>
    renderWithinWidth(
      wrapFragment('', fragment, style.semicolon),
      MAX_LINE_LENGTH - indentation.length,
      detectIndentUnit(example, '  '),
    ).map((line) => indentation + line);
  const renderAll = (all: Assertion[]): string[] =>
    all.flatMap((each) => renderer.render(each)).flatMap(renderLines);
  /** The imports that `code` and its steps need. */
  const buildImports = (code: string, steps: TestStep[] = []): RenderedTest['imports'] => {
    const library = findTestingLibrary(file);
    const screen = library && mentionsName(code, 'screen') ? [toLibraryName('screen', library)] : [];
    importNames(imports, [...listNeeds(steps), ...screen]);
    return imports.buildInsertions();
  };
  return { style, assertions, renderLines, renderAll, buildImports };
}

export function renderAssertions(
  file: TestFileSyntax,
  seed: SeedTest,
  span: Span,
  assertions: Assertion[],
): RenderedTest {
  const { renderAll, buildImports } = createAssertionWriter(file, seed.bodyIndentation);
  const lines = renderAll(assertions);
  return {
    name: seed.name,
    imports: buildImports(lines.join('\n')),
    test: insertLinesAfter(file.text, span.end - 1, lines),
  };
}

export function renderVariant(
  file: TestFileSyntax,
  { variant, expectation, title }: VariantDraft,
): RenderedTest {
  const { root, text, context } = file;
  const { seed, steps, indentation } = variant;
  // Only a generated test needs a `describe` block. A copy is already in that of its original.
  const group =
    seed.isGenerated && /^describe\(/m.test(context.exampleTest?.text ?? '')
      ? context.subject.name
      : undefined;
  const { style, assertions, renderLines, renderAll, buildImports } = createAssertionWriter(
    file,
    indentation,
    group !== undefined,
  );
  const body = steps.map((step) => step.indentation + renderStep(step, style.semicolon));

  if (expectation.kind === 'raises') {
    const { code = '' } = steps.at(-1) ?? {};
    const expected = assertions.toMessagePattern?.(expectation.message) ?? style.quote(expectation.message);
    const promise = /^await (.*)/s.exec(code)?.[1];
    body.splice(
      -1,
      1,
      ...renderLines(
        (promise && assertions.rejects?.(promise, expected)) ?? assertions.throws(code, expected),
      ),
    );
  } else {
    body.push(...renderAll(expectation.assertions));
  }
  const code = body.join('\n');

  const ownTitle = group && title.startsWith(`${group} `) ? title.slice(group.length + 1) : title;
  const name = makeUniqueName(
    `${ownTitle} (pinned)`,
    (candidate) => text.includes(style.quote(candidate)),
    ' ',
  );
  const parameters = seed.parameters.filter(
    (parameter) => !/^\w+$/.test(parameter) || mentionsName(code, parameter),
  );
  const lines = [
    `${seed.indentation}${seed.prefix}(${style.quote(name)}, ${/\bawait /.test(code) ? 'async ' : ''}(${parameters.join(', ')}) => {`,
    ...body,
    `${seed.indentation}}${seed.suffix})${style.semicolon}`,
  ];
  const imports = buildImports(code, steps);
  if (group)
    return {
      name,
      imports,
      test: insertIntoDescribe(root, text, group, lines, { ...style, indentUnit: indentation }),
    };
  // Subtests share their test's state. Trials see it as it is before the seed, which may change it.
  const goesAbove = seed.prefix.endsWith(SUBTEST_CALLEE) && !sendsChange(variant);
  const test = goesAbove
    ? { offset: text.lastIndexOf('\n', seed.span.start) + 1, text: `${lines.join('\n')}\n\n` }
    : insertLinesAfter(text, seed.span.end - 1, lines, 1);
  return { name, imports, test };
}
