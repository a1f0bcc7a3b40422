// Defines the `verify_change` tool, which runs the suite on a change and tells the agent what to do about the verdict.
import * as z from 'zod';
import { type Finding, filterFindings, getFindingLevel } from '../../../model/results/finding';
import type { ReasonCode } from '../../../model/results/report';
import type { LocalVerification } from '../../../model/verification';
import { takeLastLines } from '../../../model/strings';
import { formatReuse, listReportNotes } from '../../../report/summary';
import { sortBySeverity } from '../../../report/finding-titles';
import { formatWitnessSummary } from '../../../report/witness-text';
import { listProvableFindings } from '../../../features/proposed-tests/prove-proposal';
import { createTestBrief, type TestBrief } from '../../../features/proposed-tests/test-brief';
import { readVerificationInput } from '../../../features/verify/verification-input';
import { verify } from '../../../features/verify/verify';
import { CHANGE_ARGUMENTS, toChangeSource } from '../change-arguments';
import {
  finishWithSummary,
  type NextStep,
  continueWithTool,
  truncateRows,
  stopAsUnproven,
} from '../tool-reply';
import { toSettingOverrides, RUN_ARGUMENTS, type ToolRunArguments, pickRunArguments } from '../run-arguments';
import { formatTestBriefs } from '../test-brief-rows';
import { defineTool } from '../tool-definition';

const OUTPUT_LIMITS = { lines: 12, length: 1000 };
const MAX_TARGETS = 3;
const MAX_BRIEFS = 50;
const MISSING_TEST_REASONS: ReasonCode[] = ['uncovered', 'branch-untaken', 'mutant-survived'];

export function formatFindingRow({ file, range, message }: Finding): string {
  return file ? `${file}:${range.start.line} ${message}` : message;
}

function formatDetails({ report, reasons, findings, witness }: LocalVerification): string[] {
  const [failure] = filterFindings(findings, 'test-failed');
  return [
    ...truncateRows(reasons.slice(1).map(({ text }) => text)),
    ...truncateRows(sortBySeverity(findings).map(formatFindingRow)),
    ...(failure?.output
      ? [takeLastLines(failure.output, OUTPUT_LIMITS.lines).slice(-OUTPUT_LIMITS.length)]
      : []),
    ...truncateRows([...(witness ? formatWitnessSummary(witness) : []), ...listReportNotes(report)]),
    ...(report.reused ? [`Reused: ${formatReuse(report)}.`] : []),
  ];
}

async function listTestBriefs(verification: LocalVerification): Promise<TestBrief[]> {
  if (verification.report.verdict !== 'UNPROVEN') return [];
  const briefs: TestBrief[] = [];
  for (const gap of listProvableFindings(verification).slice(0, MAX_BRIEFS)) {
    briefs.push(await createTestBrief(gap, verification));
  }
  return briefs;
}

/** The functions that contain a finding which a new test could fix, as targets for `converge`. */
function findUndertestedFunctions({ findings, files }: LocalVerification): string[] {
  const gaps = findings.filter(
    (finding) => getFindingLevel(finding) === 'warning' && finding.code !== 'unproven-removal',
  );
  const targets = gaps.flatMap(({ file, range: { start } }) => {
    const enclosing = files
      .find((evidence) => evidence.file === file)
      ?.functions.findLast(({ range }) => range.start.line <= start.line && start.line <= range.end.line);
    return enclosing ? `${file}::${enclosing.name}` : [];
  });
  return [...new Set(targets)].slice(0, MAX_TARGETS);
}

/** `converge` works on the files as they are, so `convergeArguments` is given only for a change that is on disk. */
function chooseNextStep(
  verification: LocalVerification,
  convergeArguments: ToolRunArguments | undefined,
): NextStep {
  const { verdict, reasonCode, mutation } = verification.report;
  if (verdict === 'SAFE') {
    const caveat = mutation ? '' : '; no mutants were tried';
    return finishWithSummary(`SAFE. The suite ran this change and stayed green${caveat}.`);
  }
  if (verdict === 'UNSAFE') {
    return { kind: 'stop', verdict, advice: 'Fix the change without weakening a test, and verify it again.' };
  }
  if (!MISSING_TEST_REASONS.includes(reasonCode)) {
    return stopAsUnproven(
      'Do not report this change as tested. Apply the remedy above, or pass the cause on to the user.',
    );
  }
  const targets = findUndertestedFunctions(verification);
  return convergeArguments && targets.length > 0
    ? continueWithTool('converge', { ...convergeArguments, targets })
    : stopAsUnproven('Add tests for the lines above to the change, and verify it again.');
}

export const verifyChangeTool = defineTool({
  name: 'verify_change',
  title: 'Verify a change',
  description:
    "Runs the project's whole suite on a change, in an isolated copy, and answers SAFE, UNSAFE or UNPROVEN with what no test ran, and how a test could reach it. " +
    'Call it before you say that a change is done. The change is the uncommitted working tree, unless staged, base, diff or edits names another.',
  effect: 'runs-commands',
  input: {
    ...CHANGE_ARGUMENTS,
    mutate: z
      .boolean()
      .optional()
      .describe('Also check that the tests fail on mutants: small deliberate edits of the changed code.'),
    flaky_check: z.boolean().optional().describe('Rerun a would-be SAFE suite, to see that it stays green.'),
    witness: z.boolean().optional().describe('Also find out which hunks the tests depend on.'),
    reuse: z
      .boolean()
      .optional()
      .describe('False runs every test and mutant, even if its inputs are unchanged since it last ran.'),
    ...RUN_ARGUMENTS,
  },
  async run(input, context) {
    const { root: folder, mutate = false, flaky_check: flakyCheck = false, witness, reuse = true } = input;
    const mode = toChangeSource(input);
    const request = {
      folder,
      mode,
      overrides: toSettingOverrides(input),
      mutate,
      flakyCheck,
      witness,
      reuse,
    };
    const isOnDisk = mode.kind === 'working-tree' || mode.kind === 'base';
    const history = context.getHistory(folder);
    const verification =
      isOnDisk && mutate
        ? await history.verifications.verify(await readVerificationInput(request, context.signal), context)
        : await verify(request, context);
    if (isOnDisk) history.lastVerifyInput = input;
    const { report } = verification;
    const testBriefs = await listTestBriefs(verification);
    return {
      headline: `[${report.verdict}] ${report.reason}`,
      details: [...formatDetails(verification), ...formatTestBriefs(testBriefs, isOnDisk)],
      nextStep: chooseNextStep(verification, isOnDisk ? pickRunArguments(input) : undefined),
      data: { ...report, testBriefs },
    };
  },
});
