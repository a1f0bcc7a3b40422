// Renders the body of a pinned JavaScript test, which makes one call and asserts its current behavior.
import { VARIABLE_PLACEHOLDER } from '../../../model/runtime/call-protocol';
import { isNullishValue, textValue, type Value } from '../../../model/runtime/value';
import type { PinnedBehavior, TestExpectation } from '../../shared/test-writing/test-input';
import {
  wrapFragment,
  renderOnOneLine,
  renderWithinWidth,
  type CodeFragment,
  renderValue,
  buildTestScript,
} from '../../shared/test-writing/render-code';
import type { AssertionStyle } from './assertion-styles';
import { createDialect } from './dialect';
import type { JavaScriptCodeStyle, JavaScriptTestImports } from './test-imports';

export interface JavaScriptTestRenderContext {
  imports: JavaScriptTestImports;
  style: JavaScriptCodeStyle;
  indentUnit: string;
  assertions: AssertionStyle;
  isTyped: boolean;
}

export const MAX_LINE_LENGTH = 80;

export function renderPinnedBody(
  { input, awaited, iterated, expectation }: PinnedBehavior,
  context: JavaScriptTestRenderContext,
): string[] {
  const { imports, style, indentUnit, assertions, isTyped } = context;
  const dialect = createDialect(style.quote, (name) => imports.importReference(name), isTyped);
  const width = MAX_LINE_LENGTH - indentUnit.length;
  const renderAssertion = (actual: string, value: Value): CodeFragment => {
    const isDeep = !['boolean', 'number', 'text'].includes(value.kind) && !isNullishValue(value);
    return wrapFragment(assertions.equal(actual, isDeep), renderValue(value, dialect), ')');
  };
  const script = buildTestScript(input, expectation.kind === 'facts' ? expectation.facts : [], dialect);
  const action = iterated && !awaited ? wrapFragment('Array.from(', script.action, ')') : script.action;

  const renderErrorCheck = (message: string): CodeFragment[] => {
    const expected = assertions.toMessagePattern?.(message) ?? style.quote(message);
    const check = awaited
      ? assertions.rejects?.(renderOnOneLine(action), expected)
      : assertions.throws(renderOnOneLine(action), expected);
    if (check) return [check];
    return [
      wrapFragment('const error = await ', action, '.catch((thrown) => thrown)'),
      renderAssertion('error?.message', textValue(message)),
    ];
  };

  const renderResultChecks = ({ facts }: Extract<TestExpectation, { kind: 'facts' }>): CodeFragment[] => {
    const checks = facts.map((fact) => renderAssertion(script.read(fact), fact.value));
    if (awaited && iterated) {
      return [
        'const result = []',
        wrapFragment('for await (const item of ', action, ') result.push(item)'),
        ...checks,
      ];
    }
    const call = awaited ? wrapFragment('await ', action) : action;
    const [only, ...others] = facts;
    const inline =
      only?.root === 'result' &&
      only.path === VARIABLE_PLACEHOLDER &&
      others.length === 0 &&
      renderAssertion(renderOnOneLine(call), only.value);
    if (inline && renderOnOneLine(inline).length < width) return [inline];
    return [
      wrapFragment(facts.some(({ root }) => root === 'result') ? 'const result = ' : '', call),
      ...checks,
    ];
  };

  return [
    ...script.prepare.map(([name, code]) => wrapFragment(`const ${name} = `, code)),
    ...script.steps,
    ...(expectation.kind === 'raises'
      ? renderErrorCheck(expectation.message)
      : renderResultChecks(expectation)),
  ].flatMap((statement) =>
    renderWithinWidth(wrapFragment('', statement, style.semicolon), width, indentUnit),
  );
}
