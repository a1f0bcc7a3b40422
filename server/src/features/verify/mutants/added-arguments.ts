// Tells which arguments a change adds to calls that were there before.
import { queryArguments } from '../../../languages/source-queries';
import type { Mutation } from '../../../model/mutant';
import { containsSpan } from '../../../model/positions';
import { listOwnSpans, type Statement } from '../../../model/statement';
import type { AnalyzedFile } from '../analyze-files';

export async function createAddedArgumentCheck({
  basePath,
  base,
  edited,
}: AnalyzedFile): Promise<(mutation: Mutation, statement: Statement) => boolean> {
  const { text } = base.lines;
  const spans = edited.flatMap(({ before }) => listOwnSpans(before)).sort((a, b) => a.start - b.start);
  const oldArguments = await queryArguments(basePath, text, spans);
  const oldVersions = new Map(edited.map(({ before, after }) => [after, before]));
  return ({ argument }, statement) => {
    const before = oldVersions.get(statement);
    if (!argument || !before) return false;
    const { callee, key } = argument;
    const oldKeys = oldArguments
      .filter((other) => other.argument?.callee === callee && containsSpan(before.span, other.span))
      .map((other) => other.argument?.key);
    const hadEmptyCall = text.slice(before.head.start, before.head.end).includes(`${callee}()`);
    const hadArgument = oldKeys.some((old) => (typeof old === 'number' ? old >= Number(key) : old === key));
    return (oldKeys.length > 0 || hadEmptyCall) && !hadArgument;
  };
}
