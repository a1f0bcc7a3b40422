// Renders the body of a JavaScript skeleton: a skipped test whose inputs and expected result the user fills
// in.
import type { TestDraft } from '../../shared/test-writing/test-draft';
import { EXPECTED_VALUE } from '../../shared/test-writing/test-function';
import type { FunctionParameter } from '../../shared/test-writing/test-subject';
import { makeUniqueName } from '../../shared/test-writing/unique-names';
import { isTypeScript } from '../definition';
import { renderComponentUse, importHookRenderer } from './component-skeleton';
import type { JavaScriptTestRenderContext } from './pinned-body';
import type { JavaScriptCodeStyle } from './test-imports';

export function renderSkeletonBody(
  draft: TestDraft,
  { imports, style, assertions }: JavaScriptTestRenderContext,
): string[] {
  const { template } = draft;
  if (template?.isComplete) {
    const placeholder = renderPlaceholder(draft, style);
    return template.lines.map((line) => line.replaceAll(EXPECTED_VALUE, placeholder));
  }
  const checkResult = `${assertions.equal('result', true)}${style.quote('TODO')})`;
  const componentSteps = renderComponentUse(draft, imports);
  if (componentSteps) return [...componentSteps, checkResult].map((line) => line + style.semicolon);

  const use = renderSubjectUse(draft, template?.receiver ?? imports.importSubject(), style);
  const renderHook = importHookRenderer(draft, imports);
  const action = renderHook ? `${renderHook}(() => ${use.action}).result.current` : use.action;
  const { async, generator } = draft.subject;
  const expectsError = draft.throws !== undefined && !(async && generator);
  const errorCheck = async ? assertions.rejects?.(action, '') : assertions.throws(action, '');
  const results =
    async && generator
      ? ['const result = []', `for await (const item of ${action}) result.push(item)`]
      : [`const result = ${async ? 'await ' : ''}${action}`];
  const checks = expectsError && errorCheck ? [errorCheck] : [...results, checkResult];
  return [...(template?.lines ?? []), ...[...use.steps, ...checks].map((line) => line + style.semicolon)];
}

/** `never` fits every parameter, so the skipped test passes a type check. */
function renderPlaceholder({ file }: TestDraft, { quote }: JavaScriptCodeStyle): string {
  return isTypeScript(file) ? `${quote('TODO')} as never` : quote('TODO');
}

/** Returns the statements that prepare the subject, and the expression that uses it. */
function renderSubjectUse(
  draft: TestDraft,
  reference: string,
  style: JavaScriptCodeStyle,
): { steps: string[]; action: string } {
  const { subject, file, template } = draft;
  const steps: string[] = [];
  const taken = new Set([reference.split('.')[0], 'result', 'expect', 'assert', ...(template?.names ?? [])]);
  const declareVariable = (preferredName: string, value: string): string => {
    const name = makeUniqueName(preferredName, (candidate) => taken.has(candidate));
    taken.add(name);
    steps.push(`const ${name} = ${value}`);
    return name;
  };
  const placeholder = renderPlaceholder(draft, style);
  const declareArguments = (parameters: FunctionParameter[]): string =>
    parameters.map(({ name }) => template?.values.get(name) ?? declareVariable(name, placeholder)).join(', ');

  let receiver = isTypeScript(file) && subject.mayBeInvalid ? `(${reference} as any)` : reference;
  if (subject.constructorParameters && !template?.receiver) {
    const construction = `new ${receiver}(${declareArguments(subject.constructorParameters)})`;
    if (!subject.member) return { steps, action: construction };
    receiver = declareVariable('instance', construction);
  }
  const target = subject.member ? `${receiver}.${subject.member}` : receiver;
  if (subject.use === 'read') return { steps, action: target };
  const args = declareArguments(subject.parameters);
  if (subject.use === 'assign') return { steps, action: `(${target} = ${args})` };
  return {
    steps,
    action: subject.generator && !subject.async ? `Array.from(${target}(${args}))` : `${target}(${args})`,
  };
}
