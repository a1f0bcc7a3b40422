// Works out what keeps a function's tests from proving an extraction, and tells the user how to get past it.
import { describeMutantEdit } from '../../model/flag';
import { isBlockingMutant } from '../../model/results/blocking-mutants';
import type { UnresolvedGap } from '../../model/results/function-results';
import { formatList, pluralize } from '../../model/strings';
import { findTestsReaching } from '../function-analysis/call-trace';
import type { FunctionMeasurement } from '../function-analysis/measure-function';
import { toBehavior } from '../function-analysis/pin-status';
import { formatInputExample } from '../test-writing/input-example';
import type { PinningResult } from '../test-writing/pin-function';
import { analyzeGapPath } from '../test-writing/skeleton/gap-path';
import { readTestFile } from '../test-writing/skeleton/skeleton-plan';
import { chooseTestFile } from '../test-writing/test-file/test-placement';

const MAX_QUOTED_CODE_LENGTH = 24;

/**
 * No input may exist for code that the search did not reach, so its mutants are added to the residuals, for the user to
 * flag. Once they are all flagged, that code no longer stands in the way. Neither does a branch that has no mutant.
 */
export function resolveUnreachedCode(
  pinning: PinningResult,
  { mutants, unreached }: FunctionMeasurement,
): PinningResult {
  const { residuals, pinStatuses } = pinning;
  const unreachedLines = new Set(residuals.flatMap(({ id, line }) => (id === undefined ? line : [])));
  if (unreachedLines.size === 0) return pinning;

  const reported = new Map(residuals.map((residual) => [residual.id, residual]));
  const inUnreachedCode = mutants.flatMap((mutant, index): UnresolvedGap[] => {
    const behavior = toBehavior(mutant);
    const residual = reported.get(mutant.id);
    // A mutant of a condition may well differ from the original on the way that no input took.
    const isUntried = residual
      ? residual.status === 'candidate-equivalent' && unreachedLines.has(behavior.line)
      : pinStatuses[index] === 'unpinned' || pinStatuses[index] === 'unmeasured';
    const reason = residual ? 'No input took every branch of its line.' : 'No input reached it.';
    return isUntried ? [{ ...behavior, status: 'needs-input', reason }] : [];
  });
  const all = [
    ...residuals.filter(({ id }) => !inUnreachedCode.some((other) => other.id === id)),
    ...inUnreachedCode,
  ];

  const hasUnreachedStatement = unreached.some(
    ({ gap }) => gap.code === 'uncovered-statement' && unreachedLines.has(gap.range.start.line),
  );
  const isSettled =
    !all.some(isBlockingMutant) && (pinStatuses.includes('equivalent') || !hasUnreachedStatement);
  return { ...pinning, residuals: isSettled ? all.filter(({ id }) => id !== undefined) : all };
}

export function explainIncompleteTests({ limits, residuals }: PinningResult): string {
  const unresolved = residuals.filter(({ status }) => status !== 'candidate-equivalent');
  const first = unresolved.find(({ status }) => status === 'needs-input') ?? unresolved[0];
  const opening = 'The tests could miss a mistake in the extraction';
  if (!first) return `${opening}. ${limits.join(' ')}`;

  const blocking = residuals.filter(isBlockingMutant).sort((a, b) => a.line - b.line);
  const isQuestion = first.status === 'needs-input';
  if (blocking.length === 0) {
    const remedy = isQuestion ? ' If there is no such input, remove that code.' : '';
    return `${opening}, since they do not run all of the function. ${first.reason}${remedy}`;
  }
  const edits = blocking.map(
    (mutant) => `${describeMutantEdit(mutant, MAX_QUOTED_CODE_LENGTH)} in line ${mutant.line}`,
  );
  // The same edit at two places of a line is listed once.
  const hasTwins = new Set(edits).size < edits.length;
  const mutants = pluralize(blocking.length, 'mutant (a small edit)', 'mutants (small edits)');
  const remedy = isQuestion
    ? 'If there is no such input, mark the mutants as equivalent.'
    : 'Write a test for each mutant, or mark it as equivalent if it makes no difference for any input.';
  return `${opening}, since they do not notice ${mutants}${hasTwins ? ', such as' : ':'} ${formatList(edits)}. ${first.reason} ${remedy}`;
}

export async function findInputExample(measurement: FunctionMeasurement): Promise<string | undefined> {
  const { target, region, callables, trace, suite } = measurement;
  const gap = region.sites.at(-1)?.gap;
  if (!gap) return undefined;
  const path = await analyzeGapPath(gap, target.lines.text);
  const coveringTests = findTestsReaching(callables, trace);
  const { file } = chooseTestFile({
    sourceFile: target.file,
    subjectName: path.subject.name,
    coveringTests,
    folder: suite.folder,
    runner: trace.runner,
    project: target.tree,
  });
  const { templates } = await readTestFile(file, target.tree.readText(file) ?? '', path, coveringTests);
  return formatInputExample(target.file, path.subject, templates[0]);
}
