// Gives each kind of finding its title, and sorts findings by severity.
import type { Finding } from '../model/results/finding';

/** The order of the keys is the order of severity, the worst first. */
export const FINDING_TITLES: Record<Finding['code'], string> = {
  syntax: 'Syntax error',
  imports: 'Broken import',
  'test-failed': 'Failing test',
  'uncovered-statement': 'Statement not run',
  'untaken-branch': 'Branch not taken',
  'unproven-removal': 'Removal not tested',
  'flaky-test': 'Flaky test',
  'surviving-mutant': 'Mutant not caught',
  'unwitnessed-hunk': 'No test needs this hunk',
  'missing-nearby-tests': 'No related test changed',
  'test-without-assertions': 'Test without assertions',
  'snapshot-only-test': 'Snapshot-only test',
  'mocked-changed-source': 'Changed source is mocked',
  'unrelated-test-change': 'Unrelated test change',
  'copied-implementation-in-test': 'Implementation copied into a test',
  'happy-path-only-test': 'Only the happy path is tested',
  'heavy-mocking': 'Heavy mocking',
  'test-bloat': 'Test bloat',
};

const SEVERITY_ORDER = Object.keys(FINDING_TITLES);

export function sortBySeverity(findings: Finding[]): Finding[] {
  return findings.toSorted((a, b) => SEVERITY_ORDER.indexOf(a.code) - SEVERITY_ORDER.indexOf(b.code));
}
