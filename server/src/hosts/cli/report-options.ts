// Defines the options that choose a report's format and the exit code, and prints the report.
import fs from 'node:fs';
import path from 'node:path';
import { type Command, Option } from 'commander';
import { errorMessage, InputError } from '../../model/errors';
import type { VerificationResult } from '../../model/verification';
import { renderAnnotations } from '../../report/github-annotations';
import { renderHtml } from '../../report/html/html-report';
import { renderMarkdown } from '../../report/markdown-report';
import { toSarifLog } from '../../report/sarif';
import { renderTextReport } from '../../report/text-report';
import { parseNonEmptyText } from './option-parsers';
import { formatJson } from './terminal-output';

const REPORT_FORMATS = {
  text: renderTextReport,
  json: ({ report }) => formatJson(report),
  markdown: renderMarkdown,
  sarif: (result) => formatJson(toSarifLog(result)),
  github: renderAnnotations,
  html: renderHtml,
} satisfies Record<string, (result: VerificationResult) => string>;

const REPORT_FILES = {
  'verdict-report.json': 'json',
  'verdict-report.md': 'markdown',
  'verdict-report.sarif': 'sarif',
  'verdict-report.html': 'html',
} as const;

export interface ReportCliOptions {
  failOn: 'unsafe' | 'unproven';
  json?: boolean;
  format: keyof typeof REPORT_FORMATS;
  reportDir?: string;
}

export const needsDiffs = ({ format, reportDir }: ReportCliOptions): boolean =>
  format === 'html' || reportDir !== undefined;

export function addReportOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--fail-on <verdict>', 'exit with 1 for this verdict or a worse one')
        .choices(['unsafe', 'unproven'])
        .default('unsafe'),
    )
    .addOption(new Option('--json', 'the same as --format json').conflicts('format'))
    .addOption(
      new Option('--format <format>', 'the form of the report')
        .choices(Object.keys(REPORT_FORMATS))
        .default('text'),
    )
    .option(
      '--report-dir <folder>',
      `also write ${Object.keys(REPORT_FILES).join(', ')} there`,
      parseNonEmptyText,
    );
}

function writeReportFiles(result: VerificationResult, folder: string): void {
  try {
    fs.mkdirSync(folder, { recursive: true });
    for (const [name, format] of Object.entries(REPORT_FILES)) {
      fs.writeFileSync(path.join(folder, name), REPORT_FORMATS[format](result));
    }
  } catch (error) {
    throw new InputError(`Cannot write the reports to ${folder}: ${errorMessage(error)}`);
  }
}

export function printReportAndSetExitCode(
  result: VerificationResult,
  { json, format, failOn, reportDir }: ReportCliOptions,
): void {
  const { verdict } = result.report;
  const fails = verdict === 'UNSAFE' || (verdict === 'UNPROVEN' && failOn === 'unproven' && !result.inert);
  process.stdout.write(REPORT_FORMATS[json ? 'json' : format](result));
  if (reportDir !== undefined) writeReportFiles(result, reportDir);
  process.exitCode = fails ? 1 : 0;
}
