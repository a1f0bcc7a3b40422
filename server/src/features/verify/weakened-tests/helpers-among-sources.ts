// Finds the changed files that count as source by their paths, and may be the tests' helpers or set-up files.
import { getLanguage } from '../../../languages/registry';
import { findMemberWrites } from '../../../languages/shared/analysis/code-references';
import { cacheAnalysis } from '../../../languages/shared/syntax/analysis-cache';
import { withSyntaxTree } from '../../../languages/shared/syntax/parser';
import { queryImportedNames } from '../../../languages/source-queries';
import { SpanIndex } from '../../../model/span-index';
import { isToolConfig, looksLikeTest } from '../../../workspace/files/path-patterns';
import type { AnalyzedFile } from '../analyze-files';
import type { TestCodeIndex } from './test-code-index';

const queryMemberWrites = cacheAnalysis('member writes', (file, text) =>
  withSyntaxTree(file, text, findMemberWrites),
);

async function importsTestLibrary(file: string, index: TestCodeIndex): Promise<boolean> {
  const { libraries } = getLanguage(file).testFiles;
  return (await index.graph.readImports(file)).some(({ specifier }) => libraries.test(specifier));
}

/** Whether a changed statement assigns to a member of one of the project's modules. */
export async function patchesProjectCode(
  { path, changed, candidate }: AnalyzedFile,
  index: TestCodeIndex,
): Promise<boolean> {
  const statements = new SpanIndex(changed, ({ statement }) => statement.span);
  const importedNames = await queryImportedNames(path, candidate.lines.text);
  return (await queryMemberWrites(path, candidate.lines.text))
    .filter(({ span }) => statements.findContaining(span).length > 0)
    .flatMap(({ variable }) => importedNames.filter(({ local }) => local === variable))
    .some((imported) => index.graph.resolveBinding(imported, path).length > 0);
}

async function mayBeHelper(
  file: AnalyzedFile,
  base: TestCodeIndex,
  candidate: TestCodeIndex,
): Promise<boolean> {
  const [path, { graph, tree }] = file.after ? [file.path, candidate] : [file.basePath, base];
  if (isToolConfig(path) || getLanguage(path).isPackageEntryPoint?.(path, tree)) return false;
  const servesTests =
    (await importsTestLibrary(file.basePath, base)) ||
    (await importsTestLibrary(file.path, candidate)) ||
    (await patchesProjectCode(file, candidate));
  if (!servesTests) return false;
  const importers = await graph.findImporters([path]);
  return importers.every((importer) => looksLikeTest(importer.file) || isToolConfig(importer.file));
}

export async function findHelpersAmongSources(
  sources: AnalyzedFile[],
  base: TestCodeIndex,
  candidate: TestCodeIndex,
): Promise<AnalyzedFile[]> {
  const helpers: AnalyzedFile[] = [];
  for (const file of sources) if (await mayBeHelper(file, base, candidate)) helpers.push(file);
  return helpers;
}
