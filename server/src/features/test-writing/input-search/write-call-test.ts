// Turns an input that the search found into a test that makes one call.
import { PINNED_TEST_COMMENT, type TestFileContext } from '../../../languages/shared/test-writing/test-draft';
import type { OutlinedSource } from '../../function-analysis/probed-region';
import type { TestGap } from '../../function-analysis/test-gap';
import { analyzeGap, describeCondition, describeResult } from '../gap-context';
import { applyInsertions, planTestInsertion } from '../test-file/insert-test';
import type { CandidateTest } from '../test-prover';
import type { FoundTestCase } from './search-request';

const TITLE_PRIORITY: TestGap['code'][] = ['untaken-branch', 'uncovered-statement', 'surviving-mutant'];

function mayDependOnSetOrder({ usesSets, pin: { expectation } }: FoundTestCase): boolean {
  if (!usesSets) return false;
  if (expectation.kind === 'raises') return expectation.checksMessage;
  return expectation.facts.some(({ value }) => ['list', 'tuple', 'text', 'map'].includes(value.kind));
}

function describeOutcome({ pin: { expectation } }: FoundTestCase): string {
  if (expectation.kind === 'raises') return 'fails';
  const [only, other] = expectation.facts;
  const result =
    only?.root === 'result' && only.path.length === 1 && !other ? describeResult(only.value) : undefined;
  return result === undefined ? 'gives the expected result' : `returns ${result}`;
}

/** A mutant with a boundary condition makes the most informative title. Among equals, the last gap wins. */
async function createTitle(testCase: FoundTestCase, sourceText: string): Promise<string> {
  const rank = (gap: TestGap): number =>
    gap.code === 'surviving-mutant' && gap.mutant.condition ? -1 : TITLE_PRIORITY.indexOf(gap.code);
  const [gap] = [...testCase.gaps.keys()].sort(
    (a, b) => rank(a) - rank(b) || b.range.start.line - a.range.start.line,
  );
  const { name, member } = testCase.pin.input.callable.subject;
  const condition = gap && describeCondition(gap, await analyzeGap(gap, sourceText));
  return `${[name, member].filter(Boolean).join('.')} ${condition ?? describeOutcome(testCase)}`;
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
    comments: [PINNED_TEST_COMMENT],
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
