// Renders the body of a pinned Python test, which makes one call and asserts its current behavior.
import { VARIABLE_PLACEHOLDER } from '../../../model/runtime/call-protocol';
import { isNullishValue, textValue } from '../../../model/runtime/value';
import { indentLines } from '../../shared/test-writing/text-insertion';
import type { AssertedValue, PinnedBehavior } from '../../shared/test-writing/test-input';
import {
  wrapFragment,
  renderOnOneLine,
  renderWithinWidth,
  type CodeFragment,
  renderValue,
  buildTestScript,
} from '../../shared/test-writing/render-code';
import { createDialect } from './dialect';
import type { PythonTestImports } from './test-imports';

export interface PythonTestRenderContext {
  imports: PythonTestImports;
  indentUnit: string;
  quote: string;
  /** The test is a method of a `TestCase`. */
  inClass: boolean;
}

export const MAX_LINE_LENGTH = 88;

export function renderPinnedBody(
  { input, awaited, iterated, expectation }: PinnedBehavior,
  context: PythonTestRenderContext,
): string[] {
  const { imports, indentUnit, quote, inClass } = context;
  const dialect = createDialect(quote, (name) => imports.importReference(name));
  const width = MAX_LINE_LENGTH - indentUnit.length * (inClass ? 2 : 1);
  const renderLines = (fragment: CodeFragment, depth = 0): string[] =>
    indentLines(
      renderWithinWidth(fragment, width - depth * indentUnit.length, indentUnit),
      indentUnit.repeat(depth),
    );
  const script = buildTestScript(input, expectation.kind === 'facts' ? expectation.facts : [], dialect);
  const setup = [
    ...script.prepare.map(([name, code]) => wrapFragment(`${name} = `, code)),
    ...script.steps,
  ].flatMap((statement) => renderLines(statement));

  let { action } = script;
  if (awaited && iterated) {
    setup.push(
      'async def collect():',
      ...renderLines(wrapFragment('return [item async for item in ', action, ']'), 1),
      '',
    );
    action = 'collect()';
  }
  if (awaited || iterated) {
    action = wrapFragment(awaited ? `${imports.importLibrary('asyncio')}.run(` : 'list(', action, ')');
  }

  const renderAssertion = (actual: string, { value }: Pick<AssertedValue, 'value'>): CodeFragment => {
    const expected = renderValue(value, dialect);
    const comparesIdentity = value.kind === 'boolean' || isNullishValue(value);
    if (inClass) {
      return {
        open: `self.assert${comparesIdentity ? 'Is' : 'Equal'}(`,
        items: [actual, expected],
        close: ')',
      };
    }
    return wrapFragment(`assert ${actual} ${comparesIdentity ? 'is' : '=='} `, expected);
  };

  if (expectation.kind === 'raises') {
    const { type, message, checksMessage } = expectation;
    const raises = inClass ? 'self.assertRaises' : `${imports.importLibrary('pytest')}.raises`;
    const check = renderAssertion(`str(caught.${inClass ? 'exception' : 'value'})`, {
      value: textValue(message),
    });
    return [
      ...setup,
      `with ${raises}(${renderOnOneLine(renderValue(type, dialect))})${checksMessage ? ' as caught' : ''}:`,
      ...renderLines(action, 1),
      ...(checksMessage ? renderLines(check) : []),
    ];
  }

  const warning = expectation.facts.find(({ root }) => root === 'warning');
  const facts = expectation.facts.filter((fact) => fact !== warning);
  const [only, ...others] = facts;
  const assertsOnlyResult =
    only?.root === 'result' && only.path === VARIABLE_PLACEHOLDER && others.length === 0 && !warning;
  const inline = assertsOnlyResult && renderOnOneLine(renderAssertion(renderOnOneLine(action), only));
  if (inline && inline.length <= width) return [...setup, inline];

  const importFramework = (): string => (inClass ? 'self' : imports.importLibrary('pytest'));
  let callLines = renderLines(
    wrapFragment(facts.some(({ root }) => root === 'result') ? 'result = ' : '', action),
  );
  if (warning) {
    const warns = `${importFramework()}.${inClass ? 'assertWarns' : 'warns'}`;
    const header = `with ${warns}(${renderOnOneLine(renderValue(warning.value, dialect))}):`;
    callLines = [header, ...indentLines(callLines, indentUnit)];
  }
  return [
    ...setup,
    ...callLines,
    ...facts.flatMap((fact) => renderLines(renderAssertion(script.read(fact), fact))),
  ];
}
