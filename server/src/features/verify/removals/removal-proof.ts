// Describes what a test run must show for a removal to count as proven.
import { abbreviateCode } from '../../../languages/shared/syntax/nodes';
import type { Span } from '../../../model/positions';
import type { ProbePlacement, Statement } from '../../../model/statement';
import type { AnalyzedFile } from '../analyze-files';
import type { SourceIndex } from './source-index';

export interface ProbeSite {
  file: string;
  placement: ProbePlacement;
}

export interface RemovalRequirement {
  /** Where the removed code was on the base. */
  offset: number;
  /** A passing test must reach one of these. If there are none, no test can prove the removal. */
  sites: ProbeSite[];
  /** The text of the finding if none is reached. */
  message: string;
  /** What to do, if that is not to add a test. */
  hint?: string;
}

/** One removal, which gets a finding for its first requirement that is not met. */
export interface Removal {
  file: AnalyzedFile;
  /** The version of the project in which the sites lie. */
  version: 'base' | 'candidate';
  requirements: RemovalRequirement[];
}

export interface RemovalContext {
  sources: AnalyzedFile[];
  base: SourceIndex;
  candidate: SourceIndex;
  /** The normalized syntax of every changed statement. */
  written: Set<string>;
}

export function quoteBaseCode({ base }: AnalyzedFile, { start, end }: Span): string {
  return `\`${abbreviateCode(base.lines.text.slice(start, end))}\``;
}

export const isMeasurable = (statement: Statement): statement is Statement & { placement: ProbePlacement } =>
  statement.placement !== undefined && statement.exclusionLine === undefined;

/** Each of the statements must have run on the base. */
export function requireStatementsRan(file: AnalyzedFile, statements: Statement[]): Removal {
  const requirements = statements.filter(isMeasurable).map(({ span, head, placement }) => ({
    offset: span.start,
    sites: [{ file: file.basePath, placement }],
    message: `${quoteBaseCode(file, head)} was removed here, and no test ran it before the change. Review that by hand, or first commit a test that runs it.`,
  }));
  return { file, version: 'base', requirements };
}

export function createUnprovableRemoval(file: AnalyzedFile, offset: number, message: string): Removal {
  const hint = `review by hand what was removed from ${file.basePath}`;
  return { file, version: 'base', requirements: [{ offset, sites: [], message, hint }] };
}

/** `name` is gone, and the file or place `usedBy` still uses it. */
export function createLeftoverUse(file: AnalyzedFile, offset: number, name: string, usedBy: string): Removal {
  const message = `\`${name}\` was removed, but ${usedBy === file.path ? 'this file' : usedBy} still uses it.`;
  const hint = `update the use of \`${name}\` in ${usedBy}`;
  return { file, version: 'base', requirements: [{ offset, sites: [], message, hint }] };
}

/** Whether all of the statements appear among the changed ones, which tests must run at their new place. */
export function wasMoved(statements: Statement[], { written }: RemovalContext): boolean {
  return statements.every(({ placement, normalizedSyntax }) => !placement || written.has(normalizedSyntax));
}
