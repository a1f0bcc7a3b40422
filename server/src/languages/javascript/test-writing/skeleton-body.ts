// Renders the body of a JavaScript skeleton: a skipped test whose inputs and expected result the user fills
// in.
import type { TestDraft } from '../../shared/test-writing/test-draft';
import type { FunctionParameter } from '../../shared/test-writing/test-subject';
import { makeUniqueName } from '../../shared/test-writing/unique-names';
import { detectFramework } from '../components/blocks';
import { isTypeScript } from '../definition';
import { renderComponentUse } from './component-skeleton';
import type { JavaScriptTestRenderContext } from './pinned-body';
import type { JavaScriptCodeStyle } from './test-imports';

export function renderSkeletonBody(
  draft: TestDraft,
  { imports, style, assertions }: JavaScriptTestRenderContext,
): string[] {
  const checkResult = `${assertions.equal('result', true)}${style.quote('TODO')})`;
  const framework = draft.subject.exported === 'default' ? detectFramework(draft.sourceFile) : undefined;
  if (framework) {
    return [...renderComponentUse(draft, framework, imports), checkResult].map(
      (line) => line + style.semicolon,
    );
  }
  const { steps, action } = renderSubjectUse(draft, imports.importSubject(), style);
  const { async, generator } = draft.subject;
  const expectsError = draft.throws !== undefined && !(async && generator);
  const errorCheck = async ? assertions.rejects?.(action, '') : assertions.throws(action, '');
  const results =
    async && generator
      ? ['const result = []', `for await (const item of ${action}) result.push(item)`]
      : [`const result = ${async ? 'await ' : ''}${action}`];
  const checks = expectsError && errorCheck ? [errorCheck] : [...results, checkResult];
  return [...steps, ...checks].map((line) => line + style.semicolon);
}

/** Returns the statements that prepare the subject, and the expression that uses it. */
function renderSubjectUse(
  { subject, file }: TestDraft,
  reference: string,
  { quote }: JavaScriptCodeStyle,
): { steps: string[]; action: string } {
  const isTyped = isTypeScript(file);
  const steps: string[] = [];
  const taken = new Set([reference.split('.')[0], 'result', 'expect', 'assert']);
  const declareVariable = (preferredName: string, value: string): string => {
    const name = makeUniqueName(preferredName, (candidate) => taken.has(candidate));
    taken.add(name);
    steps.push(`const ${name} = ${value}`);
    return name;
  };
  // `never` fits every parameter, so the skipped test passes a type check.
  const placeholder = isTyped ? `${quote('TODO')} as never` : quote('TODO');
  const declareArguments = (parameters: FunctionParameter[]): string =>
    parameters.map(({ name }) => declareVariable(name, placeholder)).join(', ');

  let receiver = isTyped && subject.mayBeInvalid ? `(${reference} as any)` : reference;
  if (subject.constructorParameters) {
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
