// Describes probes by the positions that Python's `ast` module uses, so that the runtime can find their nodes.
import { createHash } from 'node:crypto';
import type { ProjectTree } from '../../../model/change';
import { groupBy } from '../../../model/group-by';
import { LineIndex } from '../../../model/positions';
import type { Probe } from '../../../model/run';
import type { PythonProbe, RunPlan } from '../../../model/runtime/run-protocol';
import { EXPRESSION_PROBE_KINDS } from '../../../model/statement';

/** `ast` counts columns in UTF-8 bytes. */
function toAstPosition(lines: LineIndex, offset: number): [line: number, column: number] {
  const { line, column } = lines.toPosition(offset);
  return [line, Buffer.byteLength(lines.text.slice(offset - column, offset))];
}

function toPythonProbe({ id, placement }: Probe, lines: LineIndex): PythonProbe | [] {
  if (placement.kind === 'text' || placement.kind === 'hook') return [];
  const { kind, span, replacement } = placement;
  const isExpression = EXPRESSION_PROBE_KINDS.some((other) => other === kind);
  return {
    id,
    kind,
    replacement,
    start: toAstPosition(lines, span.start),
    end: toAstPosition(lines, span.end),
    text: isExpression ? lines.text.slice(span.start, span.end) : undefined,
  };
}

export function planHookedFiles(tree: ProjectTree, probes: Probe[]): RunPlan['hooked'] {
  const files = new Set(probes.filter(({ placement }) => placement.kind === 'hook').map(({ file }) => file));
  const hashText = (file: string): string =>
    createHash('sha1')
      .update((tree.readText(file) ?? '').replaceAll('\r\n', '\n'))
      .digest('hex');
  return Object.fromEntries([...files].map((file) => [file, hashText(file)]));
}

export function planProbes(tree: ProjectTree, probes: Probe[]): RunPlan['probes'] {
  const nodeProbes = probes.filter(({ placement }) => placement.kind !== 'text' && placement.kind !== 'hook');
  const entries = [...groupBy(nodeProbes, ({ file }) => file)].map(([file, fileProbes]) => {
    const lines = new LineIndex(tree.readText(file) ?? '');
    const entry = tree.readEntry(file);
    const sha1 = createHash('sha1')
      .update(entry?.kind === 'file' ? entry.bytes : '')
      .digest('hex');
    return [file, { sha1, probes: fileProbes.flatMap((probe) => toPythonProbe(probe, lines)) }] as const;
  });
  return Object.fromEntries(entries);
}
