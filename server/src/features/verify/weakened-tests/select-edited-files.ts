// Selects the base's test files that the change may have weakened by editing tests, helpers, data or doctests.
import path from 'node:path/posix';
import { allIsolateFiles, findRunner } from '../../../execution/runners/registry';
import { detectLanguage } from '../../../languages/detect-language';
import { getLanguage } from '../../../languages/registry';
import type { DeclaredTest } from '../../../languages/shared/analysis/declared-test';
import { DOCTEST_PROMPT, hasExamples } from '../../../languages/shared/analysis/doctests';
import { containsSpan, type Span } from '../../../model/positions';
import { isInsideFolder } from '../../../model/project-files';
import type { Statement } from '../../../model/statement';
import { listTestFiles } from '../../../model/test';
import { indexBySpan, SpanIndex } from '../../../model/span-index';
import { getModuleName, isTestSupportFile } from '../../../workspace/files/path-patterns';
import { type AnalyzedFile, hasNoTestableChange } from '../analyze-files';
import { getTestTitle } from '../suite/parameterized-tests';
import type { SuiteOutcome } from '../suite/run-suite';
import type { TestedChange } from '../tested-change';
import { type CrossedTests, type FileSelection, readDocstrings } from './crossed-tests';
import { findInSourceTests } from './in-source-tests';
import type { ParsedTestFile, TestCodeIndex } from './test-code-index';

/** Whose tests an edit to a test file can affect, other than those that it adds. */
type EditReach = 'none' | 'file' | 'process';

function describeStatements(statements: Statement[], isLeftOut: (statement: Statement) => boolean): string {
  return statements
    .filter((statement) => statement.binding?.kind !== 'import' && !isLeftOut(statement))
    .map(
      ({ normalizedSyntax, children }) => `${normalizedSyntax}{${describeStatements(children, isLeftOut)}}`,
    )
    .join('\n');
}

/** Whether the file is as before, but for new tests and the new names that they use. */
function onlyAddsTests(
  file: AnalyzedFile,
  before: ParsedTestFile | undefined,
  after: ParsedTestFile,
  added: Span[],
): boolean {
  const oldNames = new Set([
    ...(before?.references.map(({ name }) => name) ?? []),
    ...(before?.tests.flatMap(({ name }) => name.split('::')) ?? []),
  ]);
  const isUsed = (name: string, definition?: Span): boolean =>
    after.references.some((use) => use.name === name && !(definition && containsSpan(definition, use.span)));
  const addedIndex = new SpanIndex(added, (span) => span);
  const isAddition = ({ span, binding }: Statement): boolean => {
    if (indexBySpan(after.tests).findContaining(span).length > 0)
      return addedIndex.findContaining(span).length > 0;
    const tests = indexBySpan(after.tests).findInside(span);
    if (binding?.names.some((name) => oldNames.has(name))) return false;
    if (tests.length > 0) return tests.every((test) => added.some(({ start }) => start === test.span.start));
    return binding?.isUsedImplicitly === false && binding.names.some((name) => isUsed(name, span));
  };

  const isNewAndUsed = (name: string): boolean => !oldNames.has(name) && isUsed(name);
  const toKey = (imported: object): string => JSON.stringify(imported);
  const oldImports = new Set(before?.importedNames.map(toKey));
  const newImports = new Set(after.importedNames.map(toKey));
  return (
    file.path === file.basePath &&
    file.unparsedLines.length === 0 &&
    [...oldImports].every((key) => newImports.has(key)) &&
    after.importedNames.every(
      (imported) => oldImports.has(toKey(imported)) || isNewAndUsed(imported.local ?? ''),
    ) &&
    describeStatements(file.base.outline.statements, () => false) ===
      describeStatements(file.candidate.outline.statements, isAddition)
  );
}

/** Whether a new test may take the place of one that its class inherits, or that its file imports. */
async function mayOverrideTest(
  added: DeclaredTest[],
  file: ParsedTestFile,
  index: TestCodeIndex,
): Promise<boolean> {
  if (!getLanguage(file.path).testConventions.redefinitionReplacesTest) return false;
  const titles = new Set(added.map(({ name }) => getTestTitle(name)));
  for (const module of index.graph.listTransitiveImports([file.path])) {
    const text = index.tree.readText(module) ?? '';
    if (![...titles].some((title) => text.includes(title))) continue;
    const { tests = [], definitions = [] } = (await index.read(module)) ?? {};
    if ([...tests, ...definitions].some(({ name }) => titles.has(getTestTitle(name)))) return true;
  }
  return false;
}

async function findEditReach(
  file: AnalyzedFile,
  { edits }: TestedChange,
  { from, to }: CrossedTests,
): Promise<EditReach> {
  const after = await to.read(file.path);
  if (!after) return 'file';
  const isChanged = ({ span }: { span: Span }): boolean =>
    file.changed.some(
      ({ statement }) => containsSpan(statement.head, span) || containsSpan(span, statement.head),
    );
  const deferred = new SpanIndex(after.deferredSpans, (span) => span);
  const runsAtLoad = ({ span }: { span: Span }): boolean => deferred.findContaining(span).length === 0;
  const writesImported = after.memberWrites.some(
    (write) => isChanged(write) && after.importedNames.some(({ local }) => local === write.variable),
  );
  const callsAtLoad = file.changed.some(
    ({ statement }) =>
      !statement.binding &&
      runsAtLoad(statement) &&
      indexBySpan(after.tests).findInside(statement.span).length === 0,
  );
  if (writesImported || callsAtLoad) return 'process';

  // A mock in a new test may stay in place for the tests after it.
  if (after.mocks.some(isChanged) || edits.deleted.some((test) => test.file === file.path)) return 'file';
  const newTests = edits.added.filter((test) => test.file === file.path);
  const added = newTests.map(({ span }) => span);
  const before = file.before && (await from.read(file.basePath));
  if (!onlyAddsTests(file, before, after, added)) return 'file';
  return before && (await mayOverrideTest(newTests, before, from)) ? 'file' : 'none';
}

async function editsDoctests(
  { path: file, basePath, base }: AnalyzedFile,
  { from, to }: CrossedTests,
): Promise<boolean> {
  if (!base.lines.text.includes(DOCTEST_PROMPT)) return false;
  const after = await readDocstrings(file, to.tree);
  return (await readDocstrings(basePath, from.tree))
    .filter(hasExamples)
    .some(({ owner, text }) => after.some((other) => other.owner === owner && other.text !== text));
}

async function editsInSourceTests({ basePath, base, candidate, after }: AnalyzedFile): Promise<boolean> {
  const blocks = after ? await findInSourceTests(basePath, base.lines.text) : [];
  return blocks.some(({ text }) => !candidate.lines.text.includes(text));
}

/** Runners keep the snapshots of `a.test.js` in `__snapshots__/a.test.js.snap`. */
function findSnapshotOwner(file: string, testFiles: Set<string>): string | undefined {
  if (detectLanguage(file) || !isTestSupportFile(file)) return undefined;
  return [...testFiles].find(
    (owner) =>
      path.dirname(file) === path.join(owner, '../__snapshots__') &&
      [path.basename(owner), getModuleName(owner)].includes(getModuleName(file)),
  );
}

/** The paths are those of the base. */
export async function selectEditedFiles(
  testedChange: TestedChange,
  { suite, run }: SuiteOutcome,
  oldTests: CrossedTests,
): Promise<FileSelection> {
  const { files, analyzedFiles, edits, outcomes } = testedChange;
  const testFiles = new Set([
    ...outcomes.flatMap((outcome) => [...outcome.run.collected, ...listTestFiles(outcome.run.results)]),
  ]);
  const declaringFiles = new Set(listTestFiles([...edits.before, ...edits.added]));
  const isolatesFiles = allIsolateFiles(run.runners);
  const isInSuite = (file: string): boolean =>
    run.collected.has(file) ||
    (isInsideFolder(file, suite.folder) &&
      (run.runners.size === 0 ||
        [...run.runners].some((name) => findRunner(name)?.language === detectLanguage(file))));

  const selected: string[] = [];
  const editedModules: string[] = [];
  for (const { path: file, basePath, before, kind } of files) {
    const analyzed = analyzedFiles.find((other) => other.path === file);
    if (analyzed && ((await editsDoctests(analyzed, oldTests)) || (await editsInSourceTests(analyzed)))) {
      if (!run.collected.has(file)) return 'all';
      selected.push(basePath);
    }
    if (!oldTests.testFiles.some(({ to }) => to === file) || (analyzed && hasNoTestableChange(analyzed)))
      continue;
    const owner = findSnapshotOwner(file, testFiles) ?? file;
    // Any test may use a helper, a set-up file or data. A runner may collect the first two in search of doctests.
    const holdsTests = analyzed ? declaringFiles.has(file) && !isTestSupportFile(file) : testFiles.has(owner);
    if (!holdsTests) return 'all';
    const reach =
      analyzed && kind === 'test' ? await findEditReach(analyzed, testedChange, oldTests) : 'file';
    if (reach === 'process' && !isolatesFiles && isInSuite(file)) return 'all';
    if (reach === 'none' || !before) continue;
    if (isInSuite(owner)) selected.push(owner === file ? basePath : owner);
    if (analyzed) editedModules.push(basePath);
  }

  const { tree, graph } = oldTests.from;
  const runsCompiledTests = [...run.collected].some((file) => !oldTests.to.tree.isListed(file));
  const isImported = (await graph.findImporters(editedModules)).length > 0;
  if (isImported || (runsCompiledTests && selected.length > 0)) return 'all';
  return [...new Set(selected)].filter((file) => tree.exists(file));
}
