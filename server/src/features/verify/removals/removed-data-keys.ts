// Finds the keys that a change removes from JSON or YAML, and that source still reads. A test must run each such read.
import { findDataFormat } from '../../../languages/data/data-formats';
import { detectLanguage } from '../../../languages/detect-language';
import type { ClassifiedFile } from '../../../model/change';
import type { Span } from '../../../model/positions';
import { escapeRegExp } from '../../../model/strings';
import { isAuxiliaryPath, isIndexFile, looksLikeTest } from '../../../workspace/files/path-patterns';
import { findUses } from '../../../workspace/files/source-usage';
import { analyzeAsText } from '../analyze-files';
import type { Removal, RemovalContext, RemovalRequirement } from './removal-proof';
import { findUseSite } from './removed-members';
import { createWordPattern, type SourceIndex } from './source-index';

/** The dotted path of each key, with the offset of its first value. */
function indexKeys(file: string, index: SourceIndex): Map<string, number> {
  const text = index.readText(file);
  const format = findDataFormat(file, text);
  const keys = new Map<string, number>();
  for (const { place, span } of format?.hasKeyPaths ? format.listValues(text).reverse() : []) {
    const parts = place.split('.');
    while (parts.length > 0) {
      keys.set(parts.join('.'), span.start);
      parts.pop();
    }
  }
  return keys;
}

/** The files that hand the data to other code: the data file, the code that loads it, and index files that pass that on. */
async function listProviders(file: string, sources: string[], { graph }: SourceIndex): Promise<string[]> {
  const loaders = (await findUses([file], sources, graph)).map(({ user }) => user);
  const indexes = sources
    .filter(isIndexFile)
    .filter((index) => graph.listDirectImports(index).some((target) => loaders.includes(target)));
  return [file, ...loaders, ...indexes];
}

function findMatches(text: string, pattern: string): Span[] {
  return [...text.matchAll(new RegExp(pattern, 'g'))].map(({ index }) => ({ start: index, end: index + 1 }));
}

/** A read is the whole path in a string, as in `t('cart.title')`, or an access to what a provider gives. */
async function findReads(
  key: string,
  user: string,
  providers: string[],
  index: SourceIndex,
): Promise<Span[]> {
  const text = index.readText(user);
  const [name = '', parent] = key.split('.').reverse();
  if (!text.includes(name)) return [];
  const byPath = parent ? findMatches(text, `['"\`]${escapeRegExp(key)}['"\`]`) : [];
  const isProvider = providers.includes(user);
  const imported = (await index.readImportedNames(user))
    .filter((entry) => index.graph.resolveBinding(entry, user).some((file) => providers.includes(file)))
    .flatMap(({ local }) => local ?? []);
  if (!isProvider && imported.length === 0) return byPath;

  const { uses } = await index.readNameUsage(user, [name]);
  const accesses = [
    ...uses
      .filter(({ form, receiver }) => form === 'read' && receiver.kind !== 'built-in')
      .map(({ span }) => span),
    ...findMatches(text, `(?<=[\\w\\]]\\[|\\.get\\()['"]${escapeRegExp(name)}['"]`),
  ];
  const holders = parent ? [parent] : isProvider ? undefined : imported;
  const isOnHolder = ({ start, end }: Span): boolean => {
    const [restOfLine] = text.slice(end).split('\n', 1);
    const line = text.slice(text.lastIndexOf('\n', start) + 1, end) + (restOfLine ?? '');
    return !holders || createWordPattern(holders).test(line);
  };
  return [...byPath, ...accesses.filter(isOnHolder)];
}

export async function findRemovedDataKeys(
  files: ClassifiedFile[],
  { base, candidate }: RemovalContext,
): Promise<Removal[]> {
  const versions = files.map((file) => ({
    file,
    before: indexKeys(file.basePath, base),
    after: indexKeys(file.path, candidate),
  }));
  const hasMoved = (key: string): boolean =>
    versions.some(({ before, after }) => after.has(key) && !before.has(key));
  const sources = candidate.tree.paths.filter(
    (file) => detectLanguage(file) && !looksLikeTest(file) && !isAuxiliaryPath(file),
  );
  const removals: Removal[] = [];
  for (const { file, before, after } of versions) {
    const removed = [...before].filter(([key]) => key && !after.has(key) && !hasMoved(key));
    if (removed.length === 0) continue;
    const providers = await listProviders(file.path, sources, candidate);
    const analyzed = analyzeAsText(file, base.readText(file.basePath), candidate.readText(file.path));
    for (const [key, offset] of removed) {
      const requirements: RemovalRequirement[] = [];
      for (const user of sources) {
        for (const span of await findReads(key, user, providers, candidate)) {
          const sites = await findUseSite({ file: user, span }, candidate);
          const place = `${user}:${(await candidate.readOutline(user)).lines.toPosition(span.start).line}`;
          const message = `The key \`${key}\` was removed, but ${place} may still read it, and no test runs that code. Update it, or add a test that runs it.`;
          const hint = `update or test the read of \`${key}\` in ${place}`;
          if (sites.length > 0) requirements.push({ offset, sites, message, hint });
        }
      }
      removals.push({ file: analyzed, version: 'candidate', requirements });
    }
  }
  return removals;
}
