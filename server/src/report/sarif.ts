// Converts a result to a SARIF 2.1.0 log, for code scanning.
import type { Location, Log, Message, Result } from 'sarif';
import { type Finding, getFindingLevel } from '../model/results/finding';
import type { Range } from '../model/positions';
import type { VerificationResult } from '../model/verification';
import { listReportNotes } from './summary';
import { sortBySeverity, FINDING_TITLES } from './finding-titles';

const SARIF_LEVELS = { error: 'error', warning: 'warning', information: 'note' } as const;
/** GitHub refuses a log with more results in one run. */
const MAX_RESULTS = 25_000;
const SARIF_RULES = { verdict: 'The change is not SAFE', ...FINDING_TITLES };

/** Even in SARIF's plain text, braces are placeholders and `[a](b)` is a link. */
function toSarifMessage(text: string): Message {
  const literal = text.includes('](') ? text.replace(/[\\[\]]/g, '\\$&') : text;
  return { text: literal.replace(/[{}]/g, '$&$&') };
}

function toSarifLocations(file: string | undefined, range?: Range): Location[] {
  if (!file) return [];
  const uri = file.split('/').map(encodeURIComponent).join('/');
  const region = range && {
    startLine: range.start.line,
    startColumn: range.start.column + 1,
    endLine: range.end.line,
    endColumn: range.end.column + 1,
  };
  const artifactLocation = { uri, uriBaseId: '%SRCROOT%' };
  return [{ physicalLocation: { artifactLocation, region: region ?? { startLine: 1 } } }];
}

function toSarifResult(finding: Finding, fallbackFile: string | undefined): Result {
  return {
    ruleId: finding.code,
    level: SARIF_LEVELS[getFindingLevel(finding)],
    message: toSarifMessage(finding.message),
    locations: finding.file ? toSarifLocations(finding.file, finding.range) : toSarifLocations(fallbackFile),
    ...('mutant' in finding && { partialFingerprints: { 'mutantId/v1': finding.mutant.id } }),
    ...('output' in finding && { properties: { output: finding.output } }),
  };
}

export function toSarifLog({ report, reasons, findings, files, inert }: VerificationResult): Log {
  const { verdict, reasonCode, reasonCodes, reason, engineVersion } = report;
  // Code scanning drops a result that has no location.
  const fallbackFile = files[0]?.file ?? report.changedFiles[0];
  const results = sortBySeverity(findings).map((finding) => toSarifResult(finding, fallbackFile));
  // A suite that could not run leaves no finding, and a log without results reads as a pass.
  if (verdict !== 'SAFE' && fallbackFile) {
    const unprovenLevel = inert ? 'note' : 'warning';
    results.unshift({
      ruleId: 'verdict',
      level: verdict === 'UNSAFE' ? 'error' : unprovenLevel,
      message: toSarifMessage(`${verdict}: ${reasons.map(({ text }) => text).join(' ')}`),
      locations: toSarifLocations(fallbackFile),
    });
  }
  const rules = Object.entries(SARIF_RULES).map(([id, text]) => ({ id, shortDescription: { text } }));
  const omitted = results.splice(MAX_RESULTS).length;
  const limitNote = `Only the ${MAX_RESULTS} most severe results are listed. Left out: ${omitted}.`;
  const notifications = [...(omitted > 0 ? [limitNote] : []), ...listReportNotes(report)].map((note) => ({
    level: 'note' as const,
    message: toSarifMessage(note),
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'Verdict', version: engineVersion, rules } },
        columnKind: 'utf16CodeUnits',
        invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications }],
        results,
        properties: { verdict, reasonCode, reasonCodes, reason },
      },
    ],
  };
}
