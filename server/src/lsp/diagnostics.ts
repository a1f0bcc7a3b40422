import { DiagnosticSeverity, type Diagnostic } from 'vscode-languageserver/node';
import type { Finding } from '../model/finding';
import type { FileView } from './result';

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

export function diagnosticOf({ finding, range }: FileView['findings'][number], stale: boolean): Diagnostic {
  return {
    source: 'verdict',
    code: finding.code,
    severity: isExcluded(finding) ? DiagnosticSeverity.Hint : SEVERITIES[finding.code],
    range,
    message: stale ? `(stale) ${finding.message}` : finding.message,
  };
}
