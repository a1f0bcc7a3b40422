// Finds the event handlers and conditional elements that a change takes out of markup. The statement around one runs
// with or without it, so a test must have triggered or rendered it on the base.
import { getLanguage, querySyntax } from '../../../languages/registry';
import type { MarkupPart } from '../../../languages/shared/removals/removal-support';
import { measureSimilarity } from '../../../languages/shared/syntax/normalize-syntax';
import { groupBy } from '../../../model/group-by';
import { containsSpan } from '../../../model/positions';
import type { AnalyzedFile } from '../analyze-files';
import { quoteBaseCode, type Removal, type RemovalContext } from './removal-proof';
import { listEnclosingStatements } from './source-index';

interface LocatedPart extends MarkupPart {
  file: AnalyzedFile;
}

/** Those on unchanged lines come first, so that of two equal parts the removed one is left over. */
async function listParts(sources: AnalyzedFile[], version: Removal['version']): Promise<LocatedPart[]> {
  const parts: (LocatedPart & { isTouched: boolean })[] = [];
  for (const file of sources.filter(({ path }) => 'findMarkupParts' in getLanguage(path).removals)) {
    const { lines, outline } = file[version];
    const hunks = file.hunks.map(({ baseLine, removed, line, added }) =>
      version === 'base' ? { first: baseLine, count: removed } : { first: line, count: added },
    );
    const found = await querySyntax(
      version === 'base' ? file.basePath : file.path,
      lines.text,
      ({ removals }, root) => removals.findMarkupParts?.(root, outline.statements) ?? [],
    );
    for (const part of found) {
      const { line } = lines.toPosition(part.span.start);
      const isTouched = hunks.some(({ first, count }) => first <= line && line < first + count);
      parts.push({ ...part, file, isTouched });
    }
  }
  return parts.sort((a, b) => Number(a.isTouched) - Number(b.isTouched));
}

/** Pairs old and new parts that have the same key, the most alike first, and takes them out of the two sets. */
function takePairs(
  removed: Set<LocatedPart>,
  added: Set<LocatedPart>,
  getKey: (part: LocatedPart) => unknown[],
): [before: LocatedPart, after: LocatedPart][] {
  const addedByKey = groupBy(added, (part) => getKey(part).join('\0'));
  return [...removed]
    .flatMap((before) =>
      (addedByKey.get(getKey(before).join('\0')) ?? []).map((after) => {
        const score = before.code === after.code ? 1 : measureSimilarity(before.code, after.code);
        return { before, after, score };
      }),
    )
    .sort((a, b) => b.score - a.score)
    .filter(({ before, after }) => added.has(after) && removed.delete(before) && added.delete(after))
    .map(({ before, after }) => [before, after]);
}

/** A definition or a file that is removed as a whole is checked by its name. */
function needsProof({ file, span }: LocatedPart): boolean {
  const isInRemovedDefinition = file.removedDefinitions.some(
    (definition) =>
      containsSpan(definition.span, span) && !file.edited.some(({ before }) => before === definition),
  );
  const statement = listEnclosingStatements(file.base.outline.statements, span).at(-1);
  return file.after !== undefined && !isInRemovedDefinition && statement?.exclusionLine === undefined;
}

function requireReachedOnBase({ file, span, event, placement }: LocatedPart): Removal[] {
  if (!placement) return [];
  const code = quoteBaseCode(file, span);
  const message = event
    ? `The handler ${code} was removed here, and no test triggered its \`${event}\` before the change. Review that by hand, or first commit a test that triggers it.`
    : `${code} was removed here, and no test rendered it before the change. Review that by hand, or first commit a test that renders it.`;
  const sites = [{ file: file.basePath, placement }];
  return [{ file, version: 'base', requirements: [{ offset: span.start, sites, message }] }];
}

function requireTriggeredAgain([before, after]: [LocatedPart, LocatedPart]): Removal[] {
  const { file, span, event = '' } = before;
  if (after.isBranch || !after.placement) return [];
  const message = `${quoteBaseCode(file, span)} no longer handles \`${event}\`, and no test triggers it through \`${after.event ?? ''}\`. Add one that does.`;
  const sites = [{ file: after.file.path, placement: after.placement }];
  return [{ file, version: 'candidate', requirements: [{ offset: span.start, sites, message }] }];
}

export async function findRemovedMarkup({ sources }: RemovalContext): Promise<Removal[]> {
  const removed = new Set(await listParts(sources, 'base'));
  if (removed.size === 0) return [];
  const added = new Set(await listParts(sources, 'candidate'));
  // What is left after the unchanged, the moved, the rebound and the edited parts has nothing in its place.
  takePairs(removed, added, ({ file, event, code, placement }) => [file.path, event, code, !placement]);
  takePairs(removed, added, ({ event, code }) => [event, code]);
  const rebound = takePairs(removed, added, ({ code }) => [code]);
  takePairs(removed, added, ({ file, event, placement }) => [file.path, event, !placement]);
  return [
    ...rebound.filter(([before]) => needsProof(before)).flatMap(requireTriggeredAgain),
    ...[...removed].filter(needsProof).flatMap(requireReachedOnBase),
  ];
}
