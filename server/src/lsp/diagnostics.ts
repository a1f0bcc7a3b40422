import { DiagnosticSeverity, type Diagnostic } from 'vscode-languageserver/node';
import type { Finding } from '../model/finding';
import { count } from '../model/words';
import type { Fold } from './survivors';

const SEVERITIES: Record<Finding['code'], DiagnosticSeverity> = {
  syntax: DiagnosticSeverity.Error,
  imports: DiagnosticSeverity.Error,
  'test-failed': DiagnosticSeverity.Error,
  'flaky-test': DiagnosticSeverity.Warning,
  'uncovered-statement': DiagnosticSeverity.Warning,
  'untaken-branch': DiagnosticSeverity.Warning,
  'unproven-removal': DiagnosticSeverity.Warning,
  'surviving-mutant': DiagnosticSeverity.Warning,
};

export function isExcluded(finding: Finding): boolean {
  return finding.code === 'uncovered-statement' && finding.exclusion !== undefined;
}

export function diagnosticOf([{ finding, range }, ...folded]: Fold, stale: boolean): Diagnostic {
  const more =
    folded.length > 0
      ? ` ${count(folded.length, 'more mutant survives', 'more mutants survive')} on this line.`
      : '';
  return {
    source: 'verdict',
    code: finding.code,
    severity: isExcluded(finding) ? DiagnosticSeverity.Hint : SEVERITIES[finding.code],
    range,
    message: `${stale ? '(stale) ' : ''}${finding.message}${more}`,
  };
}
