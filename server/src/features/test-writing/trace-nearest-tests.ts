// Traces as few tests as a quick fix needs, since tracing the whole suite is slow.
import { containsLine } from '../../model/positions';
import type { Suite } from '../../model/run';
import { listTestFiles, type TestId } from '../../model/test';
import type { FileEvidence } from '../../model/verification';
import {
  type CallTrace,
  createEmptyTrace,
  findTestsReaching,
  loadOrRecordTrace,
} from '../function-analysis/call-trace';
import type { OutlinedSource } from '../function-analysis/probed-region';
import type { ProjectSession } from '../function-analysis/project-session';
import type { TestGap } from '../function-analysis/test-gap';
import { analyzeGap } from './gap-context';
import { findEnclosingCode } from './input-search/entry-points';
import type { TestPlacement } from './test-file/test-placement';

const MAX_NEARBY_FILES = 2;
const WHOLE_SUITE_SECONDS = 30;

export interface NearestTestsQuery {
  gap: TestGap;
  source: OutlinedSource;
  evidence: FileEvidence | undefined;
  placement: TestPlacement;
  /** The tests that ran the changed code nearest to the gap. */
  coveringTests: TestId[];
}

function selectTestFiles({ placement: { file, exampleFile }, coveringTests }: NearestTestsQuery): string[] {
  const countTests = (testFile: string): number =>
    coveringTests.filter((test) => test.file === testFile).length;
  const nearby = listTestFiles(coveringTests)
    .sort((a, b) => countTests(b) - countTests(a))
    .slice(0, MAX_NEARBY_FILES);
  return [...new Set([exampleFile ?? file, ...nearby])];
}

/** Whether the verification, which ran the whole suite, shows that no test enters the gap's function. */
async function isNeverEntered(
  { gap, source, evidence }: NearestTestsQuery,
  trace: CallTrace,
): Promise<boolean> {
  const { conditions } = await analyzeGap(gap, source.lines.text);
  if (gap.code === 'uncovered-statement' && conditions.length === 0) return true;
  const { line } = source.lines.toPosition(findEnclosingCode(gap, { source, trace }).span.start);
  return (
    evidence?.statements.some(({ range, status }) => status === 'uncovered' && containsLine(range, line)) ??
    false
  );
}

/** Traces the whole suite only if the nearest files do not enter the gap's function, and another may. */
export async function traceNearestTests(
  query: NearestTestsQuery,
  suite: Suite,
  session: ProjectSession,
): Promise<CallTrace> {
  const { gap, source, placement, coveringTests } = query;
  const empty = await createEmptyTrace(source.file, session);
  // A component gets a test of its own, and not a copy of one that renders it as a part of something else.
  const { isRendered = false } = (await analyzeGap(gap, source.lines.text)).subject;
  const needsNoOtherTests = isRendered || (await isNeverEntered(query, empty));
  if (needsNoOtherTests && coveringTests.length === 0 && placement.file !== placement.exampleFile)
    return empty;

  const trace = await loadOrRecordTrace(source.file, suite, session, selectTestFiles(query));
  const { enclosingFunction } = findEnclosingCode(gap, { source, trace });
  return needsNoOtherTests || !enclosingFunction || findTestsReaching([enclosingFunction], trace).length > 0
    ? trace
    : loadOrRecordTrace(source.file, suite, { ...session, traceBudget: WHOLE_SUITE_SECONDS });
}
