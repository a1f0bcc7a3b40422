// Converts findings to LSP diagnostics, with the severity that the user has chosen.
import { DiagnosticSeverity, type Diagnostic } from 'vscode-languageserver/node';
import { type Finding, isExcludedFromCoverage, getFindingLevel } from '../../../model/results/finding';
import { pluralize } from '../../../model/strings';
import type { SeverityName } from '../protocol';
import { getFindingFreshness } from '../repository/editor-result';
import type { FindingGroup } from './finding-groups';

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  information: DiagnosticSeverity.Information,
  hint: DiagnosticSeverity.Hint,
  off: undefined,
};

export interface DisplayOptions {
  /** The whole result is out of date. */
  stale: boolean;
  /** The user's choice, by diagnostic code. */
  severity: Partial<Record<string, SeverityName>>;
  codeLens: boolean;
}

/** Returns undefined for a kind of finding that the user has switched off. */
export function resolveSeverity(
  finding: Finding,
  { severity }: DisplayOptions,
): DiagnosticSeverity | undefined {
  const chosen = SEVERITIES[severity[finding.code] ?? getFindingLevel(finding)];
  return chosen && isExcludedFromCoverage(finding) ? DiagnosticSeverity.Hint : chosen;
}

export function toDiagnostic(
  [first, ...others]: FindingGroup,
  options: DisplayOptions,
): Diagnostic | undefined {
  const { finding, range } = first;
  const severity = resolveSeverity(finding, options);
  const freshness = getFindingFreshness(first, options.stale);
  const prefix = freshness === 'current' ? '' : `(${freshness}) `;
  const suffix =
    others.length > 0 ? ` The tests miss ${pluralize(others.length, 'more mutant')} on this line.` : '';
  const message = `${prefix}${finding.message}${suffix}`;
  return severity && { source: 'verdict', code: finding.code, severity, range, message };
}
