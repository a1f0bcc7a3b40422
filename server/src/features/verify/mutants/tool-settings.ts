// Leaves the settings of tools, such as vitest.config.ts, out of mutation: tests are not expected to notice a mutant there.
import type { ProjectTree } from '../../../model/change';
import type { TestRun } from '../../../model/run';
import { isToolConfig } from '../../../workspace/files/path-patterns';
import { ImportGraph } from '../../../workspace/imports/import-graph';
import type { CoveredStatement } from '../coverage/coverage-sites';

/** Imports among settings do not count, unless other code imports those too. */
async function isImportedByCode(
  file: string,
  graph: ImportGraph,
  visited = new Set<string>(),
): Promise<boolean> {
  visited.add(file);
  for (const importer of await graph.findImporters([file])) {
    if (!isToolConfig(importer.file)) return true;
    if (!visited.has(importer.file) && (await isImportedByCode(importer.file, graph, visited))) return true;
  }
  return false;
}

/** The name only suggests settings. A file that a test loaded, or that code imports, is source like any other. */
export async function withoutToolSettings(
  covered: CoveredStatement[],
  probedRuns: TestRun[],
  tree: ProjectTree,
): Promise<CoveredStatement[]> {
  const isReachedByTest = ({ probes }: CoveredStatement): boolean =>
    probes.some(({ id }) => probedRuns.some(({ hits }) => [...(hits.get(id) ?? [])].some(Boolean)));
  const settings = new Set(covered.map(({ file }) => file.path).filter((path) => isToolConfig(path)));
  if (settings.size === 0) return covered;
  for (const statement of covered) if (isReachedByTest(statement)) settings.delete(statement.file.path);
  const graph = new ImportGraph(tree);
  for (const path of settings) if (await isImportedByCode(path, graph)) settings.delete(path);
  return covered.filter(({ file }) => !settings.has(file.path));
}
