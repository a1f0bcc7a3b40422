// Runs the whole suite with the proposal and without it, and rejects the proposal if an existing test is worse off.
import { findRunner } from '../../execution/runners/registry';
import type { TestExecutor } from '../../execution/test-executor';
import { isTextProbe } from '../../execution/text-probes';
import { detectLanguage } from '../../languages/detect-language';
import type { ProjectTree } from '../../model/change';
import { groupBy } from '../../model/group-by';
import { containsSpan } from '../../model/positions';
import { isGreen, listFailures, type Probe, type Suite, type TestRun, withoutTests } from '../../model/run';
import { flattenStatements } from '../../model/statement';
import { formatList } from '../../model/strings';
import { type TestId, testLabel } from '../../model/test';
import type { FileEvidence } from '../../model/verification';
import { outlineText } from '../verify/analyze-files';
import { listHitOwners, ProbeRegistry } from '../verify/coverage/probe-evidence';
import { describeSuite } from '../verify/verification-context';
import { keepTests } from './keep-tests';
import { ProposalRejection, quoteOutput } from './proof-result';
import { findProposedTest, type Proposal } from './read-proposal';

/** The changed statements that tests run. One outside any function runs for whichever test imports it first. */
export async function placeCoveredProbes(changed: FileEvidence[], tree: ProjectTree): Promise<Probe[]> {
  const registry = new ProbeRegistry();
  for (const { file, text, statements, functions } of changed.filter((each) => detectLanguage(each.file))) {
    const { lines, outline } = await outlineText(file, text, tree);
    const covered = statements.filter(({ tests }) => tests.length > 0);
    const starts = new Set(covered.map(({ range }) => lines.toOffset(range.start)));
    const bodies = functions.map(({ range }) => ({
      start: lines.toOffset(range.start),
      end: lines.toOffset(range.end),
    }));
    for (const { head, placement } of flattenStatements(outline.statements)) {
      const isWanted = starts.has(head.start) && bodies.some((body) => containsSpan(body, head));
      if (isWanted && placement) registry.getOrAdd(file, placement);
    }
  }
  return registry.all;
}

const listPasses = ({ results }: TestRun): TestId[] => results.filter(({ outcome }) => outcome === 'passed');

/** A name may hold a date or a random value, so the tests of each file are counted too. */
function listLostTests(before: TestId[], after: TestId[]): TestId[] {
  const remaining = groupBy(after, ({ file }) => file);
  return [...groupBy(before, ({ file }) => file)].flatMap(([file, tests]) =>
    (remaining.get(file)?.length ?? 0) < tests.length ? withoutTests(tests, after) : [],
  );
}

function checkStaysGreen(suite: Suite, before: TestRun, after: TestRun): void {
  const [failed] = withoutTests(listFailures(after), listFailures(before));
  if (failed) {
    throw new ProposalRejection(
      'suite-broken',
      `${testLabel(failed)} fails in the whole suite with the edits. The new test must undo what it changes, and not depend on what others leave behind.`,
      quoteOutput(failed.failure?.output),
    );
  }
  const hasOnlyKnownFailures = after.exitCode !== undefined && listFailures(after).length > 0;
  if (isGreen(after) || hasOnlyKnownFailures) return;
  const cause = isGreen(before)
    ? 'with the edits, although no test does. A linter or a type checker may object to them'
    : 'with and without the edits. If it needs a credential, list that in `passEnv` in verdict.json';
  throw new ProposalRejection(
    'suite-broken',
    `${describeSuite(suite)} fails ${cause}.`,
    quoteOutput(after.output),
  );
}

function checkExistingTests(proposal: Proposal, before: TestRun, after: TestRun): void {
  const listExisting = (tests: TestId[]): TestId[] =>
    tests.filter((test) => !findProposedTest(proposal, test));
  const lost = listLostTests(listExisting(listPasses(before)), listExisting(listPasses(after)));
  if (lost.length > 0) {
    throw new ProposalRejection(
      'existing-test-changed',
      `With the edits, ${formatList(lost.map(testLabel))} no longer ran. Remove any skip, \`.only\` or early exit.`,
    );
  }
  const stillPassing = keepTests(listPasses(before), listPasses(after));
  const reachedBefore = listHitOwners(before).filter(({ inFixture }) => !inFixture);
  const cutOff = withoutTests(keepTests(stillPassing, reachedBefore), listHitOwners(after));
  if (cutOff.length > 0) {
    throw new ProposalRejection(
      'existing-test-changed',
      `With the edits, ${formatList(cutOff.map(testLabel))} no longer ran the changed code. Undo mocks and clear caches at the end of the new test.`,
    );
  }
}

/** Returns the run with the proposal. Probes are only used where they leave the files as they are. */
export async function checkWholeSuite(
  proposal: Proposal,
  suite: Suite,
  allProbes: Probe[],
  executor: TestExecutor,
): Promise<TestRun> {
  const takesTextProbes = suite.projects.some(({ runner }) => findRunner(runner)?.takesProbesInMemory);
  const probes = allProbes.filter((probe) => takesTextProbes || !isTextProbe(probe));
  const scenario = { kind: 'suite', probes, probesInMemory: true } as const;
  const after = await executor.run(suite, proposal.change.candidate, scenario);
  const before = await executor.run(suite, proposal.change.base, scenario);
  if (suite.isOptional && !isGreen(before)) return after;
  checkStaysGreen(suite, before, after);
  checkExistingTests(proposal, before, after);
  return after;
}
