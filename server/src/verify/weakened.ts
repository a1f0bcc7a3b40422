// Tests that a change gets rid of, and that would fail on its code.
import { similarity } from '../languages/shape';
import type { ClassifiedFile, Tree } from '../model/change';
import type { TestResult } from '../model/events';
import { failuresOf, isGreen, isRunOf, testKey } from '../model/run';
import { type TestId, testLabel } from '../model/test';
import { moduleName } from '../project/importers';
import { rewritten } from '../runners/probing';
import type { Context } from './context';
import { lostNames } from './dangling';
import { type Examined, isInert } from './examine';
import { didNotPass, shortName, type Test, type TestEdits } from './test-edits';
import type { SuiteOutcome } from './tests';

export interface Inquiry {
  files: ClassifiedFile[];
  examined: Examined[];
  edits: TestEdits;
  outcomes: SuiteOutcome[];
}

/** On top of five times what the candidate's tests took. */
const PATIENCE_MS = 30_000;

const wordsOf = (text: string): string[] => text.match(/[^\W\d][\w$]*/g) ?? [];
const filesOf = (tests: TestId[]): string[] => [...new Set(tests.map(({ file }) => file))];
const isAnyOf = (tests: TestId[], result: TestId): boolean => tests.some((test) => isRunOf(result, test));

/** Moved, or renamed with at most its expectation updated. A test that merely resembles another is not. */
function isSameTest(old: Test, heir: Test): boolean {
  if (old.shape === heir.shape) return true;
  const title = (test: Test): string =>
    shortName(test)
      .replace(/^test_?/, '')
      .replaceAll('_', ' ');
  const kept = new Set(wordsOf(heir.shape));
  const isAlike = similarity(old.shape, heir.shape) >= 0.8 && similarity(title(old), title(heir)) >= 0.5;
  return isAlike && testKey(old) !== testKey(heir) && wordsOf(old.shape).every((word) => kept.has(word));
}

/** The deleted tests that do not live on in an added one that passed. */
function droppedTests({ added, deleted }: TestEdits, results: TestResult[]): Test[] {
  const idle = results.filter(({ outcome }) => outcome !== 'passed');
  const heirs = new Set(added.filter((test) => !idle.some((result) => isRunOf(result, test))));
  return deleted.filter((old) => {
    const heir = [...heirs].find((each) => isSameTest(old, each));
    return !(heir && heirs.delete(heir));
  });
}

/**
 * The base's test files that may have lost a test, or `all`. Rows of tables, inherited tests and skips have
 * too many forms to be read, so only a change that just adds to a file in which all old tests pass is spared.
 */
function suspectFiles({ files, examined, edits }: Inquiry, results: TestResult[]): string[] | 'all' {
  const idle = filesOf(
    results.filter((result) => result.outcome !== 'passed' && !isAnyOf(edits.added, result)),
  );
  const missing = filesOf([...edits.deleted, ...edits.before.filter((test) => didNotPass(test, results))]);
  const holdsTests = new Set(filesOf([...results, ...edits.before]));
  const suspects: string[] = [];
  for (const file of files.filter(({ kind }) => kind === 'test')) {
    const code = examined.find(({ path }) => path === file.path);
    if ((code && isInert(code)) || /\.(snap|ambr)$/.test(file.path)) continue;
    const onlyAdds =
      !file.before || (code?.path === file.basePath && code.hunks.every(({ removed }) => removed === 0));
    if (!holdsTests.has(file.path)) {
      if (!onlyAdds) return 'all';
      suspects.push(...idle);
    } else if (file.before && (!onlyAdds || idle.includes(file.path) || missing.includes(file.path)))
      suspects.push(file.basePath);
  }
  return suspects;
}

function removedNames(sources: Examined[], candidate: Tree): Set<string> {
  return new Set(
    sources.flatMap((file) => [
      ...lostNames(file, 'exports').keys(),
      ...file.undefined.flatMap(({ binding }) => binding?.names ?? []),
      ...(candidate.has(file.basePath) ? [] : [moduleName(file.basePath)]),
    ]),
  );
}

/** How many tests ran of those that may share a table with `test`: in pytest they share a name, elsewhere a suite. */
function rowsRun(test: TestId, results: TestResult[]): number {
  const table = ({ file, name }: TestId): string =>
    `${file} ${file.endsWith('.py') ? name.replace(/\[.*/s, '') : name.split(' > ').slice(0, -1).join()}`;
  const ran = results.filter(({ outcome }) => outcome === 'passed' || outcome === 'failed');
  return ran.filter((result) => table(result) === table(test)).length;
}

interface Comparison {
  edits: TestEdits;
  dropped: Test[];
  removed: Set<string>;
  candidate: Tree;
  /** The candidate's own tests. */
  results: TestResult[];
  /** The old tests on the new code. */
  oldResults: TestResult[];
}

/** The tests that one failure of the old suite shows to have been silenced. */
function silencedBy(
  failed: TestResult,
  { edits, dropped, removed, candidate, results, oldResults }: Comparison,
): TestId[] {
  const namesRemoved = (text: string): boolean => wordsOf(text).some((word) => removed.has(word));
  const error =
    failed.failure?.by === 'crash'
      ? failed.failure.output.match(/(Error:|Cannot find|has no exported|does not exist).*/gi)
      : null;
  const lostSubject = namesRemoved(error?.join(' ') ?? '');
  if (!failed.name) {
    // The old file no longer loads, so each of its dropped tests must be about something that went.
    const own = dropped.filter(({ file }) => file === failed.file);
    return lostSubject && !candidate.has(failed.file) ? [] : own.filter(({ shape }) => !namesRemoved(shape));
  }
  if (lostSubject) return [];
  if (isAnyOf(edits.deleted, failed)) return isAnyOf(dropped, failed) ? [failed] : [];

  const now = results.filter((result) => testKey(result) === testKey(failed));
  if (now.length > 0) return now.some(({ outcome }) => outcome === 'passed') ? [] : [failed];
  // Its name was made from a row of a table, which has been edited or has gone.
  const oldRows = results.filter((result) => !isAnyOf(edits.added, result));
  return rowsRun(failed, oldRows) < rowsRun(failed, oldResults) ? [failed] : [];
}

/** Runs the base's tests on the candidate's code. */
async function silencedByTests(
  inquiry: Inquiry,
  results: TestResult[],
  { change, harness, progress }: Context,
): Promise<TestId[]> {
  const { files, examined, edits, outcomes } = inquiry;
  const suspects = suspectFiles(inquiry, results);
  if (suspects.length === 0) return [];

  const { candidate } = change;
  const tests = files.filter(({ kind }) => kind === 'test');
  const oldTests = candidate
    .with(tests.map(({ path }) => [path, undefined]))
    .with(tests.map(({ basePath, before }) => [basePath, before]));
  const pathNow = new Map(tests.map(({ basePath, path }) => [basePath, path]));
  const moved = (result: TestResult): TestResult => ({
    ...result,
    file: pathNow.get(result.file) ?? result.file,
  });
  const removed = removedNames(
    examined.filter(({ kind }) => kind === 'source'),
    candidate,
  );
  const known = { edits, dropped: droppedTests(edits, results), removed, candidate, results };

  const silenced: TestId[] = [];
  for (const { suite, run: now } of outcomes) {
    progress('Running the edited and deleted tests as they were');
    const only = suspects === 'all' ? undefined : suspects;
    const run = await harness.run(suite, oldTests, { only, timeoutMs: now.durationMs * 5 + PATIENCE_MS });
    const comparison = { ...known, oldResults: run.results.map(moved) };
    silenced.push(...failuresOf(run).flatMap((failed) => silencedBy(moved(failed), comparison)));
    // It hung, or crashed, or cannot be watched. Any dropped test that was not seen to pass may be why.
    const isExplained = isGreen(run) || (run.exitCode !== undefined && failuresOf(run).length > 0);
    const suspicious = [
      ...known.dropped,
      ...edits.changed.filter((test) => !edits.added.includes(test) && didNotPass(test, results)),
    ];
    const isCleared = (test: Test): boolean =>
      wordsOf(test.shape).some((word) => removed.has(word)) ||
      comparison.oldResults.some((result) => isRunOf(result, test) && result.outcome === 'passed');
    if (!isExplained) silenced.push(...suspicious.filter((test) => !isCleared(test)));
  }
  return silenced;
}

/** Tests that ran on the base and that skip themselves over what the source now says. They cannot be made to run. */
async function silencedBySource(
  { examined, outcomes }: Inquiry,
  results: TestResult[],
  { change, harness, progress }: Context,
): Promise<TestId[]> {
  const sources = examined.filter((file) => file.kind === 'source' && !isInert(file));
  const names = new Set(
    sources.flatMap((file) => [
      moduleName(file.basePath),
      ...file.changed.flatMap(({ statement }) => statement.binding?.names ?? []),
    ]),
  );
  const skipped = results.filter(({ outcome }) => outcome === 'skipped');
  const only = filesOf(skipped).filter((file) => {
    const conditions =
      change.candidate
        .text(file)
        ?.match(/\b(skip_?if|skipUnless|runIf|importorskip)\(\s*.*|\bskip:.*|\bif .*:\s*\S*skip\w*\(/gi) ??
      [];
    return conditions.some((condition) =>
      wordsOf(condition.replace(/reason=.*/, '')).some((word) => names.has(word)),
    );
  });

  const silenced: TestId[] = [];
  for (const { suite } of only.length > 0 ? outcomes : []) {
    progress('Running the skipped tests without the change');
    const passed = (await harness.run(suite, change.base, { only })).results.filter(
      ({ outcome }) => outcome === 'passed',
    );
    const isSkippedNow = (test: TestId): boolean =>
      skipped.some(({ file, name }) => file === test.file && (!name || name === test.name));
    silenced.push(
      ...passed.filter((test) => isSkippedNow(test) && !examined.some(({ path }) => path === test.file)),
    );
  }
  return silenced;
}

/** Doctests that the change cuts short. They are put back at the end of their module, in its `__test__` table. */
async function silencedDoctests(
  { examined, outcomes }: Inquiry,
  { change, harness, progress }: Context,
): Promise<TestId[]> {
  const { candidate } = change;
  const examples = (text: string): number => text.split('>>>').length;
  const restored = examined.flatMap(({ path, kind, base, candidate: { lines } }) => {
    const isRun = kind === 'source' && outcomes.some(({ run }) => run.collected.has(path));
    if (!isRun || examples(lines.text) >= examples(base.lines.text)) return [];
    const lost =
      base.lines.text
        .match(/\b[rR]("""|''')[^]*?\1|("""|''')[^]*?\2/g)
        ?.filter((text) => text.includes('>>>') && !lines.text.includes(text)) ?? [];
    const table = lost.map((text, index) => `"removed_${index + 1}": ${text},`).join('\n');
    return [rewritten(candidate, path, `${lines.text}\n__test__ = {\n${table}\n}\n`)];
  });

  const only = restored.map(([file]) => file);
  const silenced: TestResult[] = [];
  for (const { suite } of only.length > 0 ? outcomes : []) {
    progress('Running the deleted doctests on the new code');
    silenced.push(...failuresOf(await harness.run(suite, candidate.with(restored), { only })));
  }
  return silenced.filter(
    ({ name, failure }) => name.includes('__test__') && !failure?.output.includes('NameError'),
  );
}

export async function findWeakened(inquiry: Inquiry, context: Context): Promise<string[]> {
  const results = inquiry.outcomes.flatMap(({ run }) => run.results);
  const silenced = [
    ...(await silencedByTests(inquiry, results, context)),
    ...(await silencedBySource(inquiry, results, context)),
    ...(await silencedDoctests(inquiry, context)),
  ];
  return [...new Set(silenced.map(testLabel))];
}
