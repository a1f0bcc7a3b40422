// Selects the tests that may have passed on the base although they do not pass on the new code. Besides failing, a
// test can be skipped, or no longer be generated, because of a change in source or data.
import { allIsolateFiles } from '../../../execution/runners/registry';
import { detectLanguage } from '../../../languages/detect-language';
import { findLanguage, querySyntax } from '../../../languages/registry';
import {
  findCallStatementsAndLoops,
  listDeferredSpans,
} from '../../../languages/shared/analysis/code-references';
import type { DeclaredTest } from '../../../languages/shared/analysis/declared-test';
import { cacheAnalysis } from '../../../languages/shared/syntax/analysis-cache';
import type { ProjectTree } from '../../../model/change';
import { groupBy } from '../../../model/group-by';
import { indexBySpan, SpanIndex } from '../../../model/span-index';
import { mayRepeatTests, testKey, uniqueTests } from '../../../model/run';
import type { TestResult } from '../../../model/runtime/run-protocol';
import { flattenStatements } from '../../../model/statement';
import { listTestFiles, type TestId } from '../../../model/test';
import { type AnalyzedFile, hasNoTestableChange } from '../analyze-files';
import { listRemovalProbes } from '../coverage/coverage-sites';
import { listHitOwners } from '../coverage/probe-evidence';
import { findDeclarations } from '../suite/parameterized-tests';
import type { SuiteOutcome } from '../suite/run-suite';
import type { TestedChange } from '../tested-change';

/** Calls that set up the tests around them, and create none. */
const SETUP_CALLEE = /^((before|after)(Each|All)?|vi|jest|expect)$/;

/** Whether the file has a change that can take effect without a probe reporting it. */
export function hasUnprobedChange(file: AnalyzedFile): boolean {
  const oldNames = new Set(
    flattenStatements(file.base.outline.statements).flatMap(({ binding }) => binding?.names ?? []),
  );
  // The probe of a function's header reports that it was entered, but its decorators and defaults run at import.
  const isUnprobed = ({ statement: { binding, exclusionLine } }: AnalyzedFile['changed'][number]): boolean =>
    exclusionLine !== undefined ||
    (binding !== undefined &&
      (binding.kind === 'definition' || binding.kind === 'method') &&
      binding.names.some((name) => oldNames.has(name)));
  return (
    file.path !== file.basePath ||
    file.unparsedLines.length > 0 ||
    !listRemovalProbes(file) ||
    file.changed.some(isUnprobed)
  );
}

/** Whether the change may have taken effect while the tests were loaded and collected. */
export function mayAffectCollection(
  { files, analyzedFiles }: TestedChange,
  { probed }: SuiteOutcome,
): boolean {
  if (!probed || probed.unplaced.size > 0 || probed.unobserved.size > 0) return true;
  if ([...probed.hits.values()].some((owners) => [...owners].some((owner) => !owner?.name))) return true;
  return files
    .filter(({ kind }) => kind !== 'test' && kind !== 'neutral')
    .some(({ path }) => {
      const analyzed = analyzedFiles.find((file) => file.path === path);
      return !analyzed || (!hasNoTestableChange(analyzed) && hasUnprobedChange(analyzed));
    });
}

/** `mayGenerate` is true if code that runs at load may create tests that the file does not declare. */
export async function readDeclarations(
  file: string,
  tree: ProjectTree,
): Promise<{ tests: DeclaredTest[]; mayGenerate: boolean }> {
  const text = detectLanguage(file) && tree.readText(file);
  if (text === undefined) return { tests: [], mayGenerate: true };
  return queryDeclarations(file, text);
}

const queryDeclarations = cacheAnalysis('test declarations', (file, text) =>
  querySyntax(file, text, (language, root) => {
    const tests = language.findTests(root);
    const spans = tests.map(({ span }) => span);
    const deferred = new SpanIndex(listDeferredSpans(root, spans), (span) => span);
    const mayGenerate = findCallStatementsAndLoops(root).some(
      ({ callee, span }) =>
        !SETUP_CALLEE.test(callee[0] ?? '') &&
        deferred.findContaining(span).length === 0 &&
        indexBySpan(tests).findInside(span).length === 0,
    );
    return { tests, mayGenerate };
  }),
);

/** The tests of a file whose number of results is not fixed by their syntax, or differs from it. */
async function findPossiblyMissingTests(
  file: string,
  results: TestResult[],
  tree: ProjectTree,
): Promise<TestId[]> {
  const { tests, mayGenerate } = await readDeclarations(file, tree);
  const resultsByName = groupBy(results, (result) => findDeclarations(result, tests)[0]?.name);
  if (mayGenerate || resultsByName.has(undefined)) return [{ file, name: '' }];
  return [...groupBy(tests, ({ name }) => name)].flatMap(([name, declarations]) => {
    const own = resultsByName.get(name) ?? [];
    const rowCount = declarations.reduce(
      (sum, { table }) => sum + (table?.isFixed ? table.rows.length : NaN),
      0,
    );
    // A test without a table may get parameters from a fixture or a hook.
    const hasOuterParameters = declarations.some(
      ({ table }) => table?.rows[0]?.size === 0 && own.some((result) => result.name !== name),
    );
    return own.length === rowCount && !hasOuterParameters ? [] : [{ file, name }, ...own];
  });
}

/**
 * `results` are those of the base's tests on the new code. `rerunFiles` ran again for that, without probes, and the
 * other files gave them in the candidate's own run. A test without a name stands for its whole file.
 */
export async function selectDoubtfulTests(
  results: TestResult[],
  rerunFiles: string[],
  testedChange: TestedChange,
  outcome: SuiteOutcome,
  base: ProjectTree,
): Promise<TestId[]> {
  const affectsCollection = mayAffectCollection(testedChange, outcome);
  const owners = outcome.probed ? listHitOwners(outcome.probed) : [];
  const ownerKeys = new Set(owners.map(testKey));
  // A fixture's value may be kept for other tests.
  const affectsEveryTest = affectsCollection || owners.some(({ inFixture }) => inFixture);
  const hasParentThatRanChange = ({ file, name }: TestId): boolean =>
    name.includes(' > ') && ownerKeys.has(testKey({ file, name: name.slice(0, name.lastIndexOf(' > ')) }));

  // A test may skip itself for what another one has left behind, such as a cached result of the changed code.
  const isolatesFiles = allIsolateFiles(outcome.run.runners);
  const ownerFiles = new Set(listTestFiles(owners));
  const mayBeSkippedByChange = ({ file, skippedItself = false }: TestResult): boolean =>
    skippedItself &&
    (!isolatesFiles || affectsEveryTest || ownerFiles.has(file) || rerunFiles.includes(file));

  const doubtful: TestId[] = results.flatMap((result) => {
    const { file, outcome: status } = result;
    // These are compared with a run of the whole file, since a test may depend on those before it.
    if (status === 'failed' || hasParentThatRanChange(result) || mayBeSkippedByChange(result))
      return { file, name: '' };
    const isAffected = affectsEveryTest || rerunFiles.includes(file) || ownerKeys.has(testKey(result));
    return status !== 'passed' && isAffected ? result : [];
  });

  if (!isolatesFiles && results.some(mayBeSkippedByChange))
    for (const result of results) if (ownerKeys.has(testKey(result))) doubtful.push(result);

  const resultsByFile = groupBy(results, ({ file }) => file);
  const collected = [...outcome.run.collected, ...listTestFiles(results)];
  const newFiles = testedChange.files.filter(({ path, basePath, before }) => !before || path !== basePath);
  // The syntax does not tell in how many steps a test should have run.
  const isRepeated = mayRepeatTests(outcome.run);
  for (const file of new Set([...rerunFiles, ...(affectsCollection ? collected : [])])) {
    if (newFiles.some(({ path }) => path === file)) continue;
    if (isRepeated) doubtful.push({ file, name: '' });
    else doubtful.push(...(await findPossiblyMissingTests(file, resultsByFile.get(file) ?? [], base)));
  }
  // Where rows have titles of their own, the titles of the missing ones are unknown.
  const canPick = (file: string): boolean => findLanguage(file)?.testConventions.hasParameterIds ?? false;
  return uniqueTests(
    doubtful.map(({ file, name }) => ({ file, name: canPick(file) ? name.replace(/\[.*/s, '') : '' })),
  );
}
