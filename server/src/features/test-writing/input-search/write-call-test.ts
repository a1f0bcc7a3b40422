// Turns an input that the search found into a test that makes one call.
import { isExampleText } from '../../../languages/shared/test-writing/example-text';
import type { TestFileContext } from '../../../languages/shared/test-writing/test-draft';
import type { FunctionParameter } from '../../../languages/shared/test-writing/test-subject';
import {
  findParameterForArgument,
  getCallParameters,
  type InputArgument,
} from '../../../languages/shared/test-writing/test-input';
import { formatList, pluralize } from '../../../model/strings';
import type { OutlinedSource } from '../../function-analysis/probed-region';
import type { TestGap } from '../../function-analysis/test-gap';
import { analyzeGap, describeCondition, describeResult } from '../gap-context';
import { applyInsertions, planTestInsertion } from '../test-file/insert-test';
import type { CandidateTest } from '../test-prover';
import type { FoundTestCase } from './search-request';

const MAX_QUOTED_LENGTH = 24;
const SIMPLE_COMPARISON = /^when (?:len\()?(\w+)[\w.)]* (?:[<>]=?|[=!]==?) [\w.'"-]+$/;
const TITLE_PRIORITY: TestGap['code'][] = ['untaken-branch', 'uncovered-statement', 'surviving-mutant'];

function mayDependOnSetOrder({ usesSets, pin: { expectation } }: FoundTestCase): boolean {
  if (!usesSets) return false;
  if (expectation.kind === 'raises') return expectation.checksMessage;
  return expectation.facts.some(({ value }) => ['list', 'tuple', 'text', 'map'].includes(value.kind));
}

function describeOutcome({ pin: { expectation } }: FoundTestCase): string | undefined {
  if (expectation.kind === 'raises') return 'fails';
  const [only, other] = expectation.facts;
  const result =
    only?.root === 'result' && only.path.length === 1 && !other ? describeResult(only.value) : undefined;
  return result && `returns ${result}`;
}

function describeArgument(
  { name, value }: InputArgument,
  parameter: FunctionParameter | undefined,
  isOnly: boolean,
): string | undefined {
  if (value.kind === 'boolean' && parameter?.optional)
    return `${parameter.name} ${value.value ? 'on' : 'off'}`;
  const keys =
    value.kind === 'map' ? value.entries.flatMap(([key]) => (key.kind === 'text' ? key.value : [])) : [];
  if (value.kind === 'text' && parameter && (isExampleText(value.value) || /[^ -~]/.test(value.value)))
    return parameter.name;
  const isQuoted =
    value.kind === 'text' && value.value.trim() !== '' && value.value.length <= MAX_QUOTED_LENGTH;
  const described = isQuoted ? JSON.stringify(value.value) : describeResult(value);
  // A number or a boolean says little without its name, unless it is the only argument.
  const shownName = name ?? (isOnly || isQuoted ? undefined : parameter?.name);
  if (described) return shownName ? `${shownName} ${described}` : described;
  if ('items' in value) return pluralize(value.items.length, 'item');
  return keys.length > 0 ? formatList(keys) : undefined;
}

/** A comparison of a parameter says more than its value does. Any other condition would only repeat the code. */
async function findParameterCondition(
  { gaps, pin }: FoundTestCase,
  sourceText: string,
): Promise<string | undefined> {
  const rank = (gap: TestGap): number =>
    gap.code === 'surviving-mutant' && gap.mutant.condition ? -1 : TITLE_PRIORITY.indexOf(gap.code);
  const [gap] = [...gaps.keys()].sort((a, b) => rank(a) - rank(b) || b.range.start.line - a.range.start.line);
  const condition = gap && describeCondition(gap, await analyzeGap(gap, sourceText));
  const compared = SIMPLE_COMPARISON.exec(condition ?? '')?.[1];
  return getCallParameters(pin.input.callable).some(({ name }) => name === compared) ? condition : undefined;
}

async function createTitle(testCase: FoundTestCase, sourceText: string): Promise<string> {
  const { callable, args } = testCase.pin.input;
  const { name, member, use } = callable.subject;
  const subject = [name, member].filter(Boolean).join('.');
  const outcome = describeOutcome(testCase);
  const condition = await findParameterCondition(testCase, sourceText);
  if (condition) return [subject, outcome, condition].filter(Boolean).join(' ');
  if (use === 'read') return `${subject} ${outcome?.replace('returns', 'is') ?? 'keeps its value'}`;
  const parameters = getCallParameters(callable);
  const inputs = args
    .flatMap(
      (each, index) =>
        describeArgument(each, findParameterForArgument(args, index, parameters), args.length === 1) ?? [],
    )
    .join(' and ');
  if (inputs === '') return `${subject} ${outcome ?? 'returns its result'}`;
  return `${subject} ${outcome ? `${outcome} for` : 'handles'} ${inputs}`;
}

export async function toCallTest(
  testCase: FoundTestCase,
  { file, lines }: OutlinedSource,
  testFile: TestFileContext,
): Promise<CandidateTest> {
  const { pin } = testCase;
  const draft = {
    ...testFile,
    sourceFile: file,
    subject: pin.input.callable.subject,
    title: await createTitle(testCase, lines.text),
    comments: [],
    throws: undefined,
    isSourceLoaded: true,
    isProven: true,
    pin,
  };
  return {
    file: testFile.file,
    gaps: [...testCase.gaps.keys()],
    mayDependOnSetOrder: mayDependOnSetOrder(testCase),
    async addTo(text) {
      const { name, edits } = await planTestInsertion(text, lines.text, draft);
      return { name, text: applyInsertions(text, edits) };
    },
  };
}
