// Renders a variant of a Python test: as a trial that reports what it could assert, and as the test that is written.
import { groupBy } from '../../../../model/group-by';
import type { Span } from '../../../../model/positions';
import { formatTrialName } from '../../../../model/runtime/trial-protocol';
import { isNullishValue, textValue, type Value } from '../../../../model/runtime/value';
import type {
  TestFileSyntax,
  TrialDraft,
  VariantDraft,
} from '../../../shared/test-writing/amplification/amplification-support';
import {
  listBodySteps,
  reindent,
  replaceSpans,
} from '../../../shared/test-writing/amplification/seed-syntax';
import type {
  Assertion,
  SeedTest,
  TestStep,
  TestVariant,
} from '../../../shared/test-writing/amplification/test-variant';
import {
  type CodeFragment,
  renderOnOneLine,
  renderValue,
  renderWithinWidth,
  wrapFragment,
} from '../../../shared/test-writing/render-code';
import type { RenderedTest } from '../../../shared/test-writing/test-draft';
import { detectIndentUnit, insertLinesAfter } from '../../../shared/test-writing/text-insertion';
import { makeUniqueName, usesName } from '../../../shared/test-writing/unique-names';
import { findTests } from '../../analysis/declared-tests';
import { createDialect, detectQuote } from '../dialect';
import { MAX_LINE_LENGTH } from '../pinned-body';
import { toTestFunctionName } from '../render-test';
import { PythonTestImports } from '../test-imports';

const renderStep = ({ binding, code, indentation }: TestStep): string =>
  `${indentation}${binding ? `${binding} = ` : ''}${code}`;

function renderHeader({ seed, steps }: TestVariant, name: string, lastDecorator?: string): string {
  const listCode = (wanted: TestStep['kind']): string[] =>
    steps.filter(({ kind }) => kind === wanted).map(({ code }) => code);
  const decorators = [...listCode('decorator'), ...(lastDecorator ? [lastDecorator] : [])].map(
    (code) => `@${code}\n${seed.indentation}`,
  );
  const parameters = [...new Set([...seed.parameters, ...listCode('fixture')])].join(', ');
  return `${seed.prefix}${decorators.join('')}${seed.isAsync ? 'async ' : ''}def ${name}(${parameters})${seed.suffix}:`;
}

/** Returns the lines of the imports that must stand inside the test. */
function importNeeds(imports: PythonTestImports, { steps, seed }: TestVariant): string[] {
  for (const name of steps.flatMap(({ needs = [] }) => needs)) imports.importReference(name);
  return imports.inlineImports.filter(Boolean).map((line) => seed.bodyIndentation + line);
}

export function renderTrials({ root, text, context }: TestFileSyntax, trials: TrialDraft[]): string {
  const imports = new PythonTestImports(root, text, context);
  const quote = JSON.stringify(detectQuote(text));
  const renderTrial = ({ id, mutantSwitch = 0, variant }: TrialDraft): string => {
    const readings = variant.readings.map((reading) => `${JSON.stringify(reading)}: lambda: (${reading})`);
    return [
      renderHeader(
        variant,
        `test_${formatTrialName(id, mutantSwitch)}`,
        `__verdict_trial__.run_as_trial(${id}, ${mutantSwitch})`,
      ),
      ...importNeeds(imports, variant),
      ...listBodySteps(variant).flatMap((step) => [
        `${step.indentation}__verdict_trial__.begin_step(${variant.steps.indexOf(step)})`,
        renderStep(step),
      ]),
      `${variant.indentation}__verdict_trial__.observe({${readings.join(', ')}}, ${quote})`,
    ].join('\n');
  };
  // One `await` outside a coroutine would keep the whole file from loading.
  const valid = trials.filter(
    ({ variant }) => variant.seed.isAsync || !variant.steps.some(({ code }) => code.startsWith('await ')),
  );
  const bySeed = groupBy(valid, ({ variant }) => variant.seed.span.start);
  const replacements = findTests(root).map(({ span }): [typeof span, string] => {
    const own = bySeed.get(span.start);
    return [span, own ? own.map(renderTrial).join(`\n${own[0].variant.seed.indentation}`) : 'pass'];
  });
  return replaceSpans(text, replacements, imports.buildInsertions());
}

class PythonAssertionRenderer {
  private readonly dialect;

  /** `inCase`: the test's own assertions are methods of a `TestCase`. */
  constructor(
    private readonly imports: PythonTestImports,
    quote: string,
    private readonly inCase: boolean,
  ) {
    this.dialect = createDialect(quote, (name) => imports.importReference(name));
  }

  render(assertion: Assertion): CodeFragment[] {
    const { expression, needs } = assertion;
    if (needs) this.imports.importReference(needs);
    switch (assertion.kind) {
      case 'equals':
        return [this.renderEquality(expression, assertion.value)];
      case 'called':
        return this.renderCalls(assertion);
      default:
        return [this.renderContainment(assertion)];
    }
  }

  renderEquality(actual: string, value: Value): CodeFragment {
    const expected = renderValue(value, this.dialect);
    const comparesIdentity = value.kind === 'boolean' || isNullishValue(value);
    if (!this.inCase) return wrapFragment(`assert ${actual} ${comparesIdentity ? 'is' : '=='} `, expected);
    if (isNullishValue(value)) return `self.assertIsNone(${actual})`;
    return {
      open: `self.assert${comparesIdentity ? 'Is' : 'Equal'}(`,
      items: [actual, expected],
      close: ')',
    };
  }

  renderRaises(type: Value, checksMessage: boolean): string {
    const raises = this.inCase ? 'self.assertRaises' : `${this.imports.importLibrary('pytest')}.raises`;
    return `with ${raises}(${renderOnOneLine(renderValue(type, this.dialect))})${checksMessage ? ' as caught' : ''}:`;
  }

  private renderContainment(assertion: Assertion & { kind: 'contains' | 'shows' }): CodeFragment {
    const { expression, isNegated } = assertion;
    const text = renderValue(textValue(assertion.text), this.dialect);
    const response = assertion.kind === 'contains' ? assertion.response : undefined;
    if (response) {
      const status = response.statusCode === 200 ? [] : [`status_code=${response.statusCode}`];
      return {
        open: `self.assert${isNegated ? 'Not' : ''}Contains(`,
        items: [response.expression, text, ...status],
        close: ')',
      };
    }
    if (this.inCase)
      return { open: `self.assert${isNegated ? 'Not' : ''}In(`, items: [text, expression], close: ')' };
    return wrapFragment('assert ', text, ` ${isNegated ? 'not ' : ''}in ${expression}`);
  }

  private renderCalls({ expression, count, lastArguments }: Assertion & { kind: 'called' }): CodeFragment[] {
    if (count === 0) return [`${expression}.assert_not_called()`];
    const counted =
      count === 1
        ? `${expression}.assert_called_once()`
        : this.renderEquality(`${expression}.call_count`, { kind: 'number', value: count });
    if (!lastArguments) return [counted];
    const items = lastArguments.map(({ name, value }) =>
      wrapFragment(name ? `${name}=` : '', renderValue(value, this.dialect)),
    );
    const call = {
      open: `${expression}.assert_called${count === 1 ? '_once' : ''}_with(`,
      items,
      close: ')',
    };
    return count === 1 ? [call] : [counted, call];
  }
}

function createAssertionWriter({ root, text, context }: TestFileSyntax, seed: SeedTest, indentation: string) {
  const imports = new PythonTestImports(root, text, context);
  const inCase = seed.parameters[0] === 'self' && /\bself\.assert/.test(text);
  const renderer = new PythonAssertionRenderer(imports, detectQuote(text), inCase);
  const indentUnit = detectIndentUnit(text, '    ');
  const renderLines = (fragment: CodeFragment): string[] =>
    renderWithinWidth(fragment, MAX_LINE_LENGTH - indentation.length, indentUnit).map(
      (line) => indentation + line,
    );
  const renderAll = (assertions: Assertion[]): string[] =>
    assertions.flatMap(({ prepare, ...assertion }, index) => {
      const isPrepared = assertions.slice(0, index).some((earlier) => earlier.prepare === prepare);
      return [...(prepare && !isPrepared ? [prepare] : []), ...renderer.render(assertion)].flatMap(
        renderLines,
      );
    });
  return { imports, inCase, renderer, indentUnit, renderLines, renderAll };
}

export function renderAssertions(
  file: TestFileSyntax,
  seed: SeedTest,
  span: Span,
  assertions: Assertion[],
): RenderedTest {
  const indentation = file.text.slice(file.text.lastIndexOf('\n', span.start) + 1, span.start);
  const { imports, renderAll } = createAssertionWriter(file, seed, indentation);
  const test = insertLinesAfter(file.text, span.end - 1, renderAll(assertions));
  return { name: seed.name, imports: imports.buildInsertions(), test };
}

export function renderVariant(
  file: TestFileSyntax,
  { variant, expectation, title }: VariantDraft,
): RenderedTest {
  const { root, text } = file;
  const { seed, indentation } = variant;
  const { imports, inCase, renderer, indentUnit, renderLines, renderAll } = createAssertionWriter(
    file,
    seed,
    indentation,
  );

  const steps = listBodySteps(variant);
  const body = steps.map((step) =>
    /^(def|async def|class|@)\b/.test(step.code) ? `\n${renderStep(step)}\n` : renderStep(step),
  );
  const last = steps.at(-1);
  if (expectation.kind === 'raises' && last) {
    const { type, message, checksMessage } = expectation;
    const deeper = last.indentation + indentUnit;
    const raising = renderStep({
      ...last,
      code: reindent(last.code, last.indentation, deeper),
      indentation: deeper,
    });
    const check = renderer.renderEquality(
      `str(caught.${inCase ? 'exception' : 'value'})`,
      textValue(message),
    );
    body.splice(
      -1,
      1,
      last.indentation + renderer.renderRaises(type, checksMessage),
      raising,
      ...(checksMessage ? renderLines(check) : []),
    );
  } else if (expectation.kind === 'asserts') {
    body.push(...renderAll(expectation.assertions));
  }

  const name = makeUniqueName(
    toTestFunctionName(`pinned ${title}`),
    (candidate) => usesName(root, candidate),
    '_',
  );
  const lines = [seed.indentation + renderHeader(variant, name), ...importNeeds(imports, variant), ...body];
  return {
    name,
    imports: imports.buildInsertions(),
    test: insertLinesAfter(text, seed.span.end - 1, lines, seed.indentation ? 1 : 2),
  };
}
