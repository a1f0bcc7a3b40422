// Finds module-level names and files that a change removes and that other code still uses. Tests that ran the code on
// the base do not make such a removal safe.
import { detectLanguage } from '../../../languages/detect-language';
import { getLanguage } from '../../../languages/registry';
import { queryFreeNames } from '../../../languages/source-queries';
import type { ImportRequest } from '../../../languages/shared/imports/module-import';
import { getModuleName } from '../../../workspace/files/path-patterns';
import type { AnalyzedFile } from '../analyze-files';
import { createLeftoverUse, type Removal, type RemovalContext } from './removal-proof';
import {
  type DanglingReference,
  findRemovedNames,
  indexByBoundName,
  type StatementsByName,
} from './removed-names';
import { createWordPattern, type SourceIndex } from './source-index';
import { findDanglingInStrings } from './string-references';
import { findLostWildcardNames, listWildcardModules } from './wildcard-names';

function toDanglingReferences(
  usedBy: string,
  used: string[],
  removed: StatementsByName,
): DanglingReference[] {
  return [...removed]
    .filter(([name]) => used.includes(name))
    .map(([name, statement]) => ({ statement, name, usedBy }));
}

async function filterNames(
  names: Iterable<string>,
  test: (name: string) => Promise<boolean>,
): Promise<string[]> {
  const kept: string[] = [];
  for (const name of names) {
    if (await test(name)) kept.push(name);
  }
  return kept;
}

/** The names that `file` uses, and that neither it nor a wildcard import from the project binds. */
async function findFreeNames(file: string, names: string[], index: SourceIndex): Promise<string[]> {
  if (names.length === 0) return [];
  const free = await queryFreeNames(file, index.readText(file), names);
  const { wildcardBindsNames } = getLanguage(file).imports;
  return filterNames(names, async (name) => {
    const isUsed = free.includes(name) || (await index.findUnparsedWord(file, name)) !== undefined;
    return isUsed && !(wildcardBindsNames && (await index.providesThroughWildcard(file, name)));
  });
}

async function findDanglingInOwnFile(
  file: AnalyzedFile,
  lost: StatementsByName,
  index: SourceIndex,
): Promise<DanglingReference[]> {
  const nested = file.removedDefinitions.filter(({ binding }) => binding?.kind !== 'method');
  const removed = new Map([
    ...(getLanguage(file.path).imports.wildcardBindsNames ? lost : []),
    ...indexByBoundName(nested, 'names'),
    ...findRemovedNames(file, 'names'),
  ]);
  return toDanglingReferences(file.path, await findFreeNames(file.path, [...removed.keys()], index), removed);
}

/** The imports that a search of the text finds in a file that the grammar cannot read, and that the parse lacks. */
async function listUnparsedImports(file: string, index: SourceIndex): Promise<ImportRequest[]> {
  if ((await index.readUnparsedLines(file)).length === 0) return [];
  const parsed = await index.graph.readImports(file);
  return getLanguage(file)
    .imports.scanner.scanPossibleImports(index.readText(file))
    .filter(
      ({ specifier, names }) =>
        !parsed.some(
          (entry) => entry.specifier === specifier && names.every((name) => entry.names.includes(name)),
        ),
    );
}

/** A module that does not list its exports may still have a name that it spells, as in a module's `__getattr__`. */
async function isStillExported(module: string, name: string, index: SourceIndex): Promise<boolean> {
  if (await index.provides(module, name)) return true;
  if (!(await index.readOutline(module)).outline.hasWildcardExports) return false;
  const { definedElsewhere, inStrings } = await index.readNameUsage(module, [name]);
  const members = (await index.readClasses(module)).flatMap((declaration) => declaration.members);
  const isDefined = definedElsewhere.length > 0 || members.some((member) => member.name === name);
  const { moduleLookupHook } = getLanguage(module).removals;
  if (moduleLookupHook) return inStrings.length > 0 && (await index.provides(module, moduleLookupHook));
  // `module.exports = { ...require('./a') }` passes on the names of what it loads.
  const loaded = (await index.graph.readImports(module)).flatMap((entry) =>
    index.graph.resolve(entry, module),
  );
  return (
    isDefined ||
    (await filterNames(loaded.filter(detectLanguage), (other) => index.provides(other, name))).length > 0
  );
}

/** Those of `names` that `user` takes from `module`, in any form of import. */
async function listNamesTakenFrom(
  module: string,
  user: string,
  names: string[],
  index: SourceIndex,
): Promise<string[]> {
  const { graph } = index;
  const isOfModule = (request: ImportRequest): boolean =>
    graph.resolveToSource(request, user).includes(module);
  if ((await listUnparsedImports(user, index)).some(isOfModule)) {
    return names.filter((name) => createWordPattern([name]).test(index.readText(user)));
  }
  const entries = (await graph.readImports(user)).filter(
    (entry) => entry.when !== 'type-only' && isOfModule(entry),
  );
  if (entries.length === 0) return [];
  const imported = (await index.readImportedNames(user)).filter((name) =>
    graph.resolveBinding(name, user).includes(module),
  );
  const aliases = await index.listModuleAliases(user, module);
  // `require('./a').name` and `import('./a').then(…)` give the module no name, so any object may be it.
  const isAnonymous = imported.some(({ name, local }) => name === undefined && local === undefined);
  const { uses } = await index.readNameUsage(user, names);
  const read = uses.filter(({ receiver, form }) => {
    if (form === 'keyword') return false;
    return receiver.kind === 'named'
      ? aliases.includes(receiver.name.join('.'))
      : isAnonymous && receiver.kind === 'unknown';
  });
  return [
    ...entries.flatMap((entry) => entry.names),
    ...imported.flatMap(({ name }) =>
      entries.some((entry) => entry.names.length === 0) ? (name ?? []) : [],
    ),
    ...read.map(({ name }) => name),
    ...(imported.some(({ local }) => local === '*') ? await findFreeNames(user, names, index) : []),
    ...(await filterNames(names, async (name) => (await index.findUnparsedWord(user, name)) !== undefined)),
  ];
}

async function findDanglingInImporters(
  file: AnalyzedFile,
  lost: StatementsByName,
  index: SourceIndex,
): Promise<DanglingReference[]> {
  const removed = new Map([...lost, ...findRemovedNames(file, 'exports')]);
  if (removed.size === 0) return [];
  const dangling: DanglingReference[] = [];
  // The modules that re-export all of the file's names lose them too.
  const modules = new Set([file.path]);
  for (const module of modules) {
    const names = await filterNames(
      removed.keys(),
      async (name) => !(await isStillExported(module, name, index)),
    );
    if (names.length === 0) continue;
    const importers = new Set([
      ...(await index.graph.findImporters([module])).map((importer) => importer.file),
      ...index.graph.listGuessedImporters(module),
    ]);
    const mentioning = index.listMentioningFiles(module, names.includes('default') ? ['import'] : names);
    for (const user of mentioning.filter((other) => other !== module)) {
      if (!importers.has(user) && !index.graph.listDirectImports(user).includes(module)) continue;
      const used = (await listNamesTakenFrom(module, user, names, index)).filter((name) =>
        names.includes(name),
      );
      dangling.push(...toDanglingReferences(user, used, removed));
    }
    for (const importer of importers) {
      if ((await listWildcardModules(importer, index)).includes(module)) modules.add(importer);
    }
  }
  return dangling;
}

/**
 * The check of imports reports those that are certain to fail. These may fail: they are guarded, were not parsed, or
 * go through a bundler's alias or a package's name.
 */
async function findImporterOfRemovedFile(
  removed: string,
  { base, candidate }: RemovalContext,
): Promise<string | undefined> {
  const mentioning = candidate.listMentioningFiles(removed, [getModuleName(removed)]);
  const isBroken = (request: ImportRequest, user: string): boolean => {
    const oldTargets = base.graph.resolve(request, user);
    return oldTargets.includes(removed) && candidate.graph.resolve(request, user).length < oldTargets.length;
  };
  const importers = await candidate.graph.findImporters([removed], candidate.tree.paths, base.graph);
  const guarded = importers.filter(({ file, entry }) => entry.when === 'guarded' && isBroken(entry, file));
  const unparsed = await filterNames(mentioning, async (user) =>
    (await listUnparsedImports(user, candidate)).some((request) => isBroken(request, user)),
  );
  const formerImporters = base.graph
    .listGuessedImporters(removed)
    .filter((user) => candidate.tree.exists(user));
  const guessed = await filterNames(formerImporters, async (user) =>
    (await candidate.graph.readImports(user)).some(
      (entry) =>
        entry.when !== 'type-only' &&
        base.graph.resolveToSource(entry, user).includes(removed) &&
        candidate.graph.resolveToSource(entry, user).length === 0,
    ),
  );
  const [importer] = await candidate.filterSourceFiles([
    ...guarded.map(({ file }) => file),
    ...unparsed,
    ...guessed,
  ]);
  return importer;
}

export async function findDanglingReferences(
  file: AnalyzedFile,
  context: RemovalContext,
): Promise<Removal[]> {
  const { candidate } = context;
  const references = await findDanglingInStrings(file, context);
  if (file.after) {
    const lost = await findLostWildcardNames(file, context);
    references.push(
      ...(await findDanglingInOwnFile(file, lost, candidate)),
      ...(await findDanglingInImporters(file, lost, candidate)),
    );
  }
  const removals = references.map(({ statement, name, usedBy }) =>
    createLeftoverUse(file, statement.span.start, name, usedBy),
  );
  const importer = candidate.tree.exists(file.basePath)
    ? undefined
    : await findImporterOfRemovedFile(file.basePath, context);
  return importer ? [...removals, createLeftoverUse(file, 0, file.basePath, importer)] : removals;
}
