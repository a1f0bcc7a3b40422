// Withdraws the advice to add a test where a killed mutant shows that a test already checks the change.
import type { TestedMutant } from '../../../model/mutant';
import type { TestAudit } from '../../../model/results/test-audit';

export function withoutAdviceOnCheckedFiles(audit: TestAudit, mutants: TestedMutant[]): TestAudit {
  const isChecked = (file: string): boolean =>
    mutants.some(
      (mutant) => mutant.file === file && mutant.status === 'killed' && mutant.killedBy === 'assertion',
    );
  const findings = audit.findings.filter(
    ({ code, file }) => code !== 'missing-nearby-tests' || !isChecked(file),
  );
  if (findings.length === audit.findings.length) return audit;
  return { ...audit, findings, status: findings.length > 0 ? 'weak' : 'present' };
}
