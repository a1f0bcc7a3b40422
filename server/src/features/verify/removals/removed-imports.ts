// Checks a removed import that was made for its effects. What the module registers is gone with its last import.
import { tokenizeStatement } from '../../../languages/shared/syntax/syntax-tokens';
import { detectLanguage } from '../../../languages/detect-language';
import { flattenStatements } from '../../../model/statement';
import type { AnalyzedFile } from '../analyze-files';
import { isMeasurable, type ProbeSite, type Removal, type RemovalContext } from './removal-proof';
import { listEntryCallSites } from './removed-entries';
import { listModuleLevelStatements } from './removed-names';
import type { SourceIndex } from './source-index';

/** The modules that the base imported without using a name from them. */
async function listEffectImports({ basePath, base }: AnalyzedFile, index: SourceIndex): Promise<Set<string>> {
  const statements = flattenStatements(base.outline.statements).filter(
    ({ binding }) => binding?.kind !== 'import',
  );
  const words = new Set(statements.flatMap(tokenizeStatement));
  const unused = (await index.readImportedNames(basePath)).filter(({ local }) => !local || !words.has(local));
  return new Set(unused.flatMap((imported) => index.graph.resolveBinding(imported, basePath)));
}

/** For each thing that the module registers while it loads, the probes of which one shows that it was called. */
async function listRegistrations(module: string, index: SourceIndex): Promise<ProbeSite[][]> {
  const { statements } = (await index.readOutline(module)).outline;
  const registrations: ProbeSite[][] = [];
  for (const statement of listModuleLevelStatements(statements).filter(isMeasurable)) {
    if (!statement.binding) registrations.push(...(await listEntryCallSites(module, statement, index)));
    else if (statement.binding.isUsedImplicitly)
      registrations.push([{ file: module, placement: statement.placement }]);
  }
  return registrations;
}

export async function findRemovedEffectImports(
  file: AnalyzedFile,
  { base, candidate }: RemovalContext,
): Promise<Removal[]> {
  if (!file.after) return [];
  const current = new Set(
    (await candidate.graph.readImports(file.path)).flatMap((entry) =>
      candidate.graph.resolve(entry, file.path),
    ),
  );
  const removals: Removal[] = [];
  for (const entry of (await base.graph.readImports(file.basePath)).filter(
    ({ when }) => when !== 'type-only',
  )) {
    const dropped = base.graph
      .resolve(entry, file.basePath)
      .filter((module) => detectLanguage(module) && !current.has(module));
    for (const module of dropped) {
      if (!(await listEffectImports(file, base)).has(module)) continue;
      const importers = (await candidate.graph.findImporters([module])).filter(
        (other) => other.entry.when !== 'type-only',
      );
      if ((await candidate.filterSourceFiles(importers.map((other) => other.file))).length > 0) continue;
      const message = `The last import of ${module} was removed here, and no test called all that it registers before the change. Review that by hand, or first commit a test that does.`;
      const requirements = (await listRegistrations(module, base)).map((sites) => ({
        offset: entry.span.start,
        sites,
        message,
      }));
      removals.push({ file, version: 'base', requirements });
    }
  }
  return removals;
}
