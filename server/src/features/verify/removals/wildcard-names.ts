// Finds the names that a module had from a wildcard import or re-export.
import { containsSpan } from '../../../model/positions';
import type { AnalyzedFile } from '../analyze-files';
import type { RemovalContext } from './removal-proof';
import { indexByBoundName, listModuleLevelStatements, type StatementsByName } from './removed-names';
import type { SourceIndex } from './source-index';

/** The names that `module` provides, with those of its own wildcard imports. */
async function listExportedNames(
  module: string,
  index: SourceIndex,
  visited = new Set<string>(),
): Promise<string[]> {
  if (visited.has(module)) return [];
  visited.add(module);
  const { statements } = (await index.readOutline(module)).outline;
  const names = [...indexByBoundName(listModuleLevelStatements(statements), 'exports').keys()];
  for (const inner of await listWildcardModules(module, index))
    names.push(...(await listExportedNames(inner, index, visited)));
  return names;
}

export async function listWildcardModules(file: string, index: SourceIndex): Promise<string[]> {
  const wildcards = (await index.readImportedNames(file)).filter(({ local }) => local === '*');
  return wildcards.flatMap((imported) => index.graph.resolveBinding(imported, file));
}

/** The names that came from a wildcard import or re-export that the change removes. */
export async function findLostWildcardNames(
  file: AnalyzedFile,
  { base, candidate }: RemovalContext,
): Promise<StatementsByName> {
  const kept = await listWildcardModules(file.path, candidate);
  const lost: StatementsByName = new Map();
  for (const entry of await base.graph.readImports(file.basePath)) {
    const statement = file.base.outline.statements.find(({ span }) => containsSpan(span, entry.span));
    const targets = base.graph.resolveToSource(entry, file.basePath);
    for (const module of await listWildcardModules(file.basePath, base)) {
      if (!statement || kept.includes(module) || !targets.includes(module)) continue;
      for (const name of await listExportedNames(module, base))
        if (name !== 'default') lost.set(name, statement);
    }
  }
  return lost;
}
