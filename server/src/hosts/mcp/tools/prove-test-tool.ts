// Defines the `prove_test` tool, which judges a test that the agent proposes for a finding of the change on disk.
import type {
  ClosedFinding,
  ProposalVerdict,
  RejectionCode,
} from '../../../features/proposed-tests/proof-result';
import { proveEdits } from '../../../features/proposed-tests/prove-edits';
import { describeMutantEdit } from '../../../model/flag';
import { selectGitChange } from '../../../model/request-options';
import { pluralize } from '../../../model/strings';
import { testLabel } from '../../../model/test';
import { CHANGE_ARGUMENTS, editsSchema, toWholeFileEdits } from '../change-arguments';
import { RUN_ARGUMENTS, toSettingOverrides } from '../run-arguments';
import { defineTool } from '../tool-definition';
import { finishWithSummary, stopAsUnproven, type ToolReply, truncateRows } from '../tool-reply';

const RETRY_ADVICE = 'Do not save this test. Fix what is said above, and call prove_test again.';
const REJECTION_ADVICE: Partial<Record<RejectionCode, string>> = {
  'nothing-to-close': 'No finding needs a test. Call verify_change for the verdict.',
  'suite-not-green': 'Call verify_change, and fix what it reports first.',
  'mutant-survived': `${RETRY_ADVICE} If no input can tell a mutant from the original, tell the user why, with the \`verdict flag\` command that verify_change gives with mutate.`,
};

function formatClosedFinding({ finding, test, mutant }: ClosedFinding): string {
  return `${finding.file}:${finding.range.start.line} ${finding.code}: ${testLabel(test)} fails with ${describeMutantEdit(mutant)}.`;
}

function createReply(verdict: ProposalVerdict): ToolReply {
  if (verdict.status === 'REJECTED') {
    const { code, reason, details } = verdict;
    const nextStep = stopAsUnproven(REJECTION_ADVICE[code] ?? RETRY_ADVICE);
    return { headline: `REJECTED (${code}): ${reason}`, details, nextStep, data: verdict };
  }
  const closed = verdict.closed.map(formatClosedFinding);
  return {
    headline: `PROVEN (${pluralize(closed.length, 'finding')} closed): The new test passes repeatedly, the suite stays green, and an assertion catches a mutant.`,
    details: [...truncateRows(closed), ...truncateRows(verdict.details.map((row) => `Not proven: ${row}`))],
    nextStep: finishWithSummary(
      'Nothing was written. Save these edits exactly as they are, and call verify_change. The test asserts what the code does today: check that it is right.',
    ),
    data: { ...verdict, closed },
  };
}

export const proveTestTool = defineTool({
  name: 'prove_test',
  title: 'Prove a proposed test',
  description:
    'Judges a test that you propose for a finding of verify_change, in an isolated copy, and answers PROVEN or REJECTED with the reason. ' +
    'The test must pass repeatedly, keep the suite green, and catch a mutant at the finding with an assertion. ' +
    'The edits may only add tests, and a test may not read source as text. It writes nothing: call it before you save the test.',
  effect: 'runs-commands',
  input: {
    edits: editsSchema.describe(
      'The whole new content of each test file, with all that it has now. A path is relative to root.',
    ),
    base: CHANGE_ARGUMENTS.base,
    ...RUN_ARGUMENTS,
  },
  async run(input, context) {
    const { root: folder, base, edits } = input;
    const request = { folder, mode: selectGitChange({ base }), overrides: toSettingOverrides(input) };
    const { verifications } = context.getHistory(folder);
    return createReply(await proveEdits(request, toWholeFileEdits(edits), verifications, context));
  },
});
