// Generates the mutants of covered, changed statements, and gives each its id. Users store ids in .verdict/flags, so
// nothing that goes into one may change.
import { createHash } from 'node:crypto';
import { queryMutations } from '../../languages/source-queries';
import type { Mutant, Mutation } from '../../model/mutant';
import { indexBySpan } from '../../model/span-index';
import { listOwnSpans, type Statement } from '../../model/statement';
import type { TestId } from '../../model/test';
import { containsSpan, type LineIndex, type Span } from '../../model/positions';

export interface MutationTarget {
  statement: Statement;
  tests: TestId[];
  /** The branches that no test took. A mutant there would only repeat that finding. */
  untaken: Span[];
}

export interface MutationTargetFile {
  path: string;
  lines: LineIndex;
  /** All the statements of the file. */
  statements: Statement[];
  targets: MutationTarget[];
  /** Selects among the mutations that leave out an argument. Without it, there are none. */
  dropsArgument?: (mutation: Mutation, statement: Statement) => boolean;
}

/** Gives each statement a key that no edit outside its own definition changes. */
function assignStatementKeys(
  statements: Statement[],
  scope: string,
  keys = new Map<Statement, string>(),
  counts = new Map<string, number>(),
): Map<Statement, string> {
  for (const statement of statements) {
    const key = `${scope}\0${statement.normalizedSyntax}`;
    counts.set(key, (counts.get(key) ?? 0) + 1);
    keys.set(statement, `${key}\0${counts.get(key) ?? 0}`);
    const name = statement.binding?.names[0] ?? statement.binding?.exports[0];
    assignStatementKeys(statement.children, name ? `${scope}.${name}` : scope, keys, counts);
  }
  return keys;
}

/** Returns one list for each target. */
export async function generateMutants(
  { path, lines, statements, targets, dropsArgument }: MutationTargetFile,
  skipCalls: string[],
): Promise<Mutant[][]> {
  const parts = targets
    .flatMap((target) => listOwnSpans(target.statement).map((span) => ({ span, target })))
    .sort((a, b) => a.span.start - b.span.start);
  const spans = parts.map(({ span }) => span);
  const mutations = await queryMutations(path, lines.text, spans, skipCalls, dropsArgument !== undefined);
  const partIndex = indexBySpan(parts);
  const statementKeys = assignStatementKeys(statements, path);
  const groups = new Map<MutationTarget, Mutant[]>(targets.map((target) => [target, []]));
  const counts = new Map<string, number>();

  for (const mutation of mutations) {
    const target = partIndex.findContaining(mutation.span)[0]?.target;
    if (!target) continue;
    const original = lines.text.slice(mutation.span.start, mutation.span.end);
    const key = [statementKeys.get(target.statement), original, mutation.replacement]
      .join('\0')
      .replace(/\s+/g, '');
    counts.set(key, (counts.get(key) ?? 0) + 1);
    if (target.untaken.some((span) => containsSpan(span, mutation.span))) continue;
    if (mutation.argument && !dropsArgument?.(mutation, target.statement)) continue;
    const id = createHash('sha1')
      .update(`${key}\0${counts.get(key) ?? 0}`)
      .digest('hex')
      .slice(0, 10);
    groups.get(target)?.push({
      ...mutation,
      id,
      file: path,
      range: lines.toRange(mutation.span),
      original,
      tests: target.tests,
    });
  }
  return [...groups.values()];
}

/** Every statement gets one mutant before any gets a second, and boundaries go first. */
export function interleaveByStatement<T extends Mutant>(groups: T[][]): T[] {
  return groups
    .flatMap((group) =>
      group
        .toSorted((a, b) => Number(!a.condition) - Number(!b.condition))
        .map((mutant, turn) => ({ mutant, turn })),
    )
    .sort((a, b) => a.turn - b.turn)
    .map(({ mutant }) => mutant);
}
