// Finds the changed files that are not named like tests, and that a runner nevertheless collected as tests.
import type { Change } from '../../../model/change';
import { containsTests } from '../../../workspace/files/test-file-detection';
import { ImportGraph } from '../../../workspace/imports/import-graph';
import type { AnalyzedFile } from '../analyze-files';
import { findInSourceTests } from '../weakened-tests/in-source-tests';
import type { SuiteOutcome } from './run-suite';

/** A deleted file cannot be collected, so it counts if its tests are declared and nothing imported it. */
export async function findTestsNamedLikeSource(
  sources: AnalyzedFile[],
  outcomes: SuiteOutcome[],
  { base }: Change,
): Promise<Set<string>> {
  const found = new Set<string>();
  const graph = new ImportGraph(base);
  for (const { path, basePath, before, after } of sources) {
    const mayBeCollected = !after || path !== basePath || outcomes.some(({ run }) => run.collected.has(path));
    if (!before || !mayBeCollected || !(await containsTests(basePath, base))) continue;
    if (after && (await findInSourceTests(basePath, base.readText(basePath) ?? '')).length > 0) continue;
    // A module that other code imports is source with tests of its own, and cannot be swapped for its old version.
    if ((await graph.findImporters([basePath])).length === 0) found.add(path);
  }
  return found;
}
