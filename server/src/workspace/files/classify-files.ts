// Classifies each changed file as source, test, neutral or unmeasured. A name only suggests a kind: what source imports
// or names is source or data, wherever it lies.
import { detectLanguage } from '../../languages/detect-language';
import type { Change, ClassifiedFile, FileKind, ProjectTree } from '../../model/change';
import { ImportGraph } from '../imports/import-graph';
import { createGlobMatcher } from '../settings/globs';
import { looksNeutral } from './neutral-files';
import { isTypeStub, isVerdictRulesFile, looksLikeTest } from './path-patterns';
import { findFilesUsedBySource, findUses } from './source-usage';
import { findSourceNamedLikeTests } from './test-file-detection';

/** The result is valid only for `paths`. */
async function createFileClassifier(
  paths: string[],
  tree: ProjectTree,
  ignore: string[],
): Promise<(file: string) => FileKind> {
  const isIgnored = createGlobMatcher(ignore);
  const undeclared = paths.filter((file) => !isIgnored(file));
  const neutral = new Set(undeclared.filter((file) => looksNeutral(file, tree)));
  const testLike = undeclared.filter((file) => looksLikeTest(file) && !neutral.has(file));

  const maybeUsed = [...neutral].filter((file) => !isTypeStub(file) && !isVerdictRulesFile(file));
  const tests = tree.paths.filter((file) => detectLanguage(file) && looksLikeTest(file));
  // A script that has tests is measured like any source.
  const testedScripts = await findUses(maybeUsed.filter(detectLanguage), tests, new ImportGraph(tree));
  const used = new Set([
    ...testedScripts.map(({ file }) => file),
    ...(await findFilesUsedBySource(maybeUsed, tree)),
    ...(await findSourceNamedLikeTests(testLike, tree)),
  ]);

  return (file) => {
    if (isIgnored(file) || (neutral.has(file) && !used.has(file))) return 'neutral';
    if (looksLikeTest(file) && !used.has(file)) return 'test';
    return detectLanguage(file) ? 'source' : 'unmeasured';
  };
}

export async function classifyChangedFiles(
  { base, candidate, files }: Change,
  ignore: string[],
): Promise<ClassifiedFile[]> {
  const removedPaths = files
    .filter((file) => !file.after || file.path !== file.basePath)
    .map((file) => file.basePath);
  const currentPaths = files.filter((file) => file.after).map((file) => file.path);
  const classifyInBase = await createFileClassifier(removedPaths, base, ignore);
  const classifyInCandidate = await createFileClassifier(currentPaths, candidate, ignore);

  return files.flatMap((file): ClassifiedFile[] => {
    const kind = file.after ? classifyInCandidate(file.path) : classifyInBase(file.path);
    const oldKind = file.basePath === file.path ? kind : classifyInBase(file.basePath);
    if (oldKind === kind) return [{ ...file, kind }];
    // A rename that changes the kind counts as a deletion and an addition.
    return [
      { ...file, path: file.basePath, after: undefined, kind: oldKind },
      { ...file, basePath: file.path, before: undefined, kind },
    ];
  });
}
