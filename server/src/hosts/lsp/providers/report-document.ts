// Answers `verdict/report` with the command line's text report, and a link for each file that it names.
import type { Location } from 'vscode-languageserver/node';
import { escapeRegExp } from '../../../model/strings';
import { renderTextReport } from '../../../report/text-report';
import type { ReportDocument } from '../protocol';
import type { EditorResult } from '../repository/editor-result';

/** Where nothing differs, says which change was empty: the user may have meant another. */
export function describeReason({ verification: { report }, freshness }: EditorResult): string {
  const { mode } = freshness.fingerprint;
  if (report.reasonCode !== 'no-changes') return report.reason;
  if (mode.kind === 'working-tree') return 'Nothing differs from the last commit, so no test was run.';
  return mode.kind === 'staged'
    ? 'Nothing is staged, so no test was run.'
    : `Nothing differs from where this branch left ${mode.ref}, so no test was run.`;
}

/** A clean tree is no warning, here as in the status bar. */
export function formatHeadline(result: EditorResult): string {
  const { verdict, reasonCode } = result.verification.report;
  return `[${reasonCode === 'no-changes' ? 'NO CHANGES' : verdict}] ${describeReason(result)}`;
}

export function createReportDocument(result: EditorResult): ReportDocument {
  const report =
    result.verification.report.reasonCode === 'no-changes'
      ? `${formatHeadline(result)}\n`
      : addVerifiedChange(renderTextReport(result.verification), result);
  const text = formatReportBanner(result) + report;
  return { text, links: findFileLinks(text, result) };
}

/** Says under the headline which change it is about, unless that is the working tree. */
function addVerifiedChange(report: string, { freshness }: EditorResult): string {
  const { mode } = freshness.fingerprint;
  if (mode.kind === 'working-tree') return report;
  const change = mode.kind === 'staged' ? 'the staged changes only' : `the branch against ${mode.ref}`;
  return report.replace(/\n(?=\n|$)/, () => `\nThis verdict is for ${change}.\n`);
}

function formatReportBanner(result: EditorResult): string {
  const staleReason = result.getStaleReason();
  if (staleReason) return `[STALE] ${staleReason} What follows is the last result.\n\n`;
  if (result.stage === 'provisional') {
    return '[PROVISIONAL] The whole suite has not run yet. These are the results of the first tests.\n\n';
  }
  return result.stage === 'complete'
    ? ''
    : '[PARTIAL] The verification has not finished. This is what is known so far.\n\n';
}

/** A path may contain spaces, so the text is searched for the known paths and not for a general pattern. */
function findFileLinks(text: string, result: EditorResult): ReportDocument['links'] {
  const { report, project } = result.verification;
  const files = [...new Set([...result.files, ...report.changedFiles])].filter((file) =>
    project.exists(file),
  );
  if (files.length === 0) return [];
  const names = files.sort((a, b) => b.length - a.length).map(escapeRegExp);
  // A whole path, not a part of a longer one, with an optional `:line`.
  const locationPattern = new RegExp(`(?<![\\w./-])(${names.join('|')})(?::(\\d+))?(?![\\w/-]|\\.\\w)`, 'g');

  return text.split('\n').flatMap((content, line) =>
    [...content.matchAll(locationPattern)].map(({ 0: whole, 1: file = '', 2: number = '1', index }) => ({
      range: { start: { line, character: index }, end: { line, character: index + whole.length } },
      target: toCurrentLocation(result, file, Number(number)),
    })),
  );
}

function toCurrentLocation(result: EditorResult, file: string, verifiedLine: number): Location {
  const line = result.getLineMap(file)?.findNearestLine(verifiedLine) ?? Math.max(verifiedLine - 1, 0);
  const start = { line, character: 0 };
  return { uri: result.toUri(file), range: { start, end: start } };
}
