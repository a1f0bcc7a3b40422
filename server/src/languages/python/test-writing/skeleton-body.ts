// Renders the body of a Python skeleton: a skipped test whose inputs and expected result the user fills in.
import type { TestDraft } from '../../shared/test-writing/test-draft';
import { EXPECTED_VALUE } from '../../shared/test-writing/test-function';
import { indentLines } from '../../shared/test-writing/text-insertion';
import type { FunctionParameter } from '../../shared/test-writing/test-subject';
import { makeUniqueName } from '../../shared/test-writing/unique-names';
import type { PythonTestRenderContext } from './pinned-body';
import type { PythonTestImports } from './test-imports';

const MAX_LINE_LENGTH = 79;
const BUILT_IN_ERROR =
  /^(Arithmetic|Assertion|Attribute|FileNotFound|Import|Index|Key|Lookup|NotImplemented|OS|Overflow|Permission|Runtime|Timeout|Type|Value|ZeroDivision)Error$/;

export function renderSkeletonBody(
  draft: TestDraft,
  { imports, indentUnit, inClass }: PythonTestRenderContext,
): string[] {
  if (draft.template?.isComplete) {
    return draft.template.lines.map((line) => line.replaceAll(EXPECTED_VALUE, '...'));
  }
  const { steps, action } = renderSubjectUse(draft, imports, indentUnit);
  if (draft.throws === undefined) {
    return [
      ...steps,
      ...action('result = '),
      inClass ? 'self.assertEqual(result, ...)' : 'assert result == ...',
    ];
  }
  const error = BUILT_IN_ERROR.test(draft.throws) ? draft.throws : 'Exception';
  const raises = inClass ? 'self.assertRaises' : `${imports.importLibrary('pytest')}.raises`;
  return [...steps, `with ${raises}(${error}):`, ...indentLines(action(''), indentUnit)];
}

/** Returns the lines that prepare the subject, and those that use it after a prefix such as `result = `. */
function renderSubjectUse(
  { subject, template }: TestDraft,
  imports: PythonTestImports,
  indentUnit: string,
): { steps: string[]; action: (prefix: string) => string[] } {
  const steps = [...(template?.lines ?? [])];
  const reference = template?.receiver ?? imports.importSubject();
  const taken = new Set([reference.split('.')[0], 'self', 'result', ...(template?.names ?? [])]);
  const reserveName = (preferredName: string): string => {
    const name = makeUniqueName(preferredName, (candidate) => taken.has(candidate), '_');
    taken.add(name);
    return name;
  };
  const declareArguments = (parameters: FunctionParameter[]): string[] =>
    parameters.map(({ name, kind }) => {
      const value = template?.values.get(name);
      if (kind === 'keyword') return `${name}=${value ?? '...'}`;
      if (kind === 'positional' && value) return value;
      const variable = reserveName(name);
      steps.push(kind === 'rest' ? `${variable} = [...]` : `${variable} = ...`);
      return kind === 'rest' ? `*${variable}` : variable;
    });
  const renderCall = (open: string, args: string[], close = ''): string[] => {
    const line = `${open}(${args.join(', ')})${close}`;
    const fits = indentUnit.length + line.length <= MAX_LINE_LENGTH || args.length === 0;
    return fits ? [line] : [`${open}(`, ...args.map((argument) => `${indentUnit}${argument},`), `)${close}`];
  };

  let receiver = reference;
  if (subject.constructorParameters && !template?.receiver) {
    receiver = reserveName('instance');
    const args = declareArguments(subject.constructorParameters);
    steps.push(...renderCall(`${receiver} = ${reference}`, args));
  }
  const target = subject.member ? `${receiver}.${subject.member}` : receiver;
  if (subject.use === 'read') return { steps, action: (prefix) => [prefix + target] };
  if (subject.use === 'assign') {
    return { steps, action: (prefix) => [`${target} = ...`, ...(prefix ? [prefix + target] : [])] };
  }

  const args = declareArguments(subject.parameters);
  if (subject.async && template?.isAsync) {
    const [open, close] = subject.generator ? ['[item async for item in ', ']'] : ['await ', ''];
    return { steps, action: (prefix) => renderCall(prefix + open + target, args, close) };
  }
  const run = subject.async ? `${imports.importLibrary('asyncio')}.run` : undefined;
  if (run && subject.generator) {
    const collect = reserveName('collect');
    steps.push(
      `async def ${collect}():`,
      ...indentLines(renderCall(`return [item async for item in ${target}`, args, ']'), indentUnit),
      '',
    );
    return { steps, action: (prefix) => [`${prefix}${run}(${collect}())`] };
  }
  const wrapper = run ?? (subject.generator ? 'list' : undefined);
  return {
    steps,
    action: (prefix) =>
      wrapper ? renderCall(`${prefix}${wrapper}(${target}`, args, ')') : renderCall(prefix + target, args),
  };
}
