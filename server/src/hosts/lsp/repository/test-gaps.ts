// Lists the findings in code that a new test could resolve, and gives each a key by which a command can name it.
import { type TestGap, isTestGap } from '../../../features/function-analysis/test-gap';
import { detectLanguage } from '../../../languages/detect-language';
import { type Finding, isExcludedFromCoverage } from '../../../model/results/finding';
import type { EditorResult } from './editor-result';

/** The key is unique among the findings of one file. */
export function getFindingKey(finding: Finding): string {
  if (finding.code === 'surviving-mutant') return finding.mutant.id;
  const { start, end } = finding.range;
  const branch = 'arm' in finding ? finding.arm : '';
  return [finding.code, start.line, start.column, end.line, end.column, branch].join(':');
}

export function listTestGaps({ verification }: EditorResult): TestGap[] {
  return verification.findings
    .filter(isTestGap)
    .filter(({ file }) => detectLanguage(file))
    .filter((gap) => gap.code !== 'uncovered-statement' || !isExcludedFromCoverage(gap));
}

/** No test is written for a finding in a template or a data file. */
export function countGapsOutsideCode({ verification }: EditorResult): number {
  return verification.findings.filter((finding) => isTestGap(finding) && !detectLanguage(finding.file))
    .length;
}
