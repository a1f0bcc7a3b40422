// Traces as few tests as a quick fix needs, since tracing the whole suite is slow.
import { containsLine, type Span } from '../../model/positions';
import type { Suite } from '../../model/run';
import { listTestFiles, type TestId } from '../../model/test';
import type { FileEvidence } from '../../model/verification';
import {
  type CallTrace,
  createEmptyTrace,
  findTestsReaching,
  loadOrRecordTrace,
  withTestIndex,
} from '../function-analysis/call-trace';
import type { OutlinedSource } from '../function-analysis/probed-region';
import type { ProjectSession } from '../function-analysis/project-session';
import type { TestGap } from '../function-analysis/test-gap';
import { analyzeGap, type GapContext } from './gap-context';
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

/** The verified statements that lie in `span`. */
function listStatementsIn(span: Span, { source, evidence }: NearestTestsQuery): FileEvidence['statements'] {
  return (evidence?.statements ?? []).filter(({ range }) => {
    const start = source.lines.toOffset(range.start);
    return span.start < start && start < span.end;
  });
}

/** Whether the verification, which ran the whole suite, shows that no test enters the gap's function. */
function isNeverEntered(
  span: Span,
  { gap, source, evidence }: NearestTestsQuery,
  { conditions }: GapContext,
): boolean {
  if (gap.code === 'uncovered-statement' && conditions.length === 0) return true;
  const { line } = source.lines.toPosition(span.start);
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
  const context = await analyzeGap(gap, source.lines.text);
  const untraced = await createEmptyTrace(source.file, session);
  const { span, enclosingFunction } = findEnclosingCode(gap, { source, trace: untraced });
  const needsNoOtherTests = isNeverEntered(span, query, context);
  const entering = listStatementsIn(span, query).flatMap(({ tests }) => tests);
  // A component or a view is not called directly, so only its tests are of interest, and the verification may know them.
  const isKnownView =
    enclosingFunction?.subject?.isRegistered === true && (needsNoOtherTests || entering.length > 0);
  if (context.subject.isRendered === true || isKnownView)
    return withTestIndex({
      ...untraced,
      hits: new Map(enclosingFunction && [[enclosingFunction.id, new Set(entering)]]),
    });
  if (needsNoOtherTests && coveringTests.length === 0 && placement.file !== placement.exampleFile)
    return untraced;

  const trace = await loadOrRecordTrace(source.file, suite, session, selectTestFiles(query));
  const traced = findEnclosingCode(gap, { source, trace }).enclosingFunction;
  return needsNoOtherTests || !traced || findTestsReaching([traced], trace).length > 0
    ? trace
    : loadOrRecordTrace(source.file, suite, { ...session, traceBudget: WHOLE_SUITE_SECONDS });
}
