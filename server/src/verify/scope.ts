// Whether the whole suite ran.
import path from 'node:path/posix';
import { focusLine } from '../languages/javascript/tests';
import { languageOf, withTree } from '../languages/parser';
import type { Tree } from '../model/change';
import { upwards } from '../model/files';
import type { TestScope } from '../model/report';
import { type Run, testKey, uniqueTests } from '../model/run';
import { testLabel } from '../model/test';
import { count, listOf } from '../model/words';
import { holdsTests, sourceAmong } from '../project/classify';
import { globMatcher } from '../project/config';
import { importersOf } from '../project/importers';
import { hasTestName } from '../project/paths';
import { readCommand } from '../runners/command';
import { type Context, nameOf } from './context';
import type { SuiteOutcome } from './tests';

async function uncollected(files: string[], runs: Run[], tree: Tree): Promise<string[]> {
  const collected = new Set(runs.flatMap((run) => [...run.collected]));
  // Tests may be run from their build: test/a.test.ts as dist/test/a.test.js.
  const stemOf = (file: string): string => path.basename(file).replace(/\.[cm]?[jt]sx?$/, '');
  const tracked = new Set(tree.paths);
  const built = new Set([...collected].filter((file) => !tracked.has(file)).map(stemOf));
  const missed: string[] = [];
  for (const file of files) {
    const isBuilt = languageOf(file) === 'javascript' && built.has(stemOf(file));
    if (!collected.has(file) && !isBuilt && (await holdsTests(file, tree))) missed.push(file);
  }
  // In JavaScript, importing a file runs its tests.
  const shared = missed.filter((file) => languageOf(file) === 'javascript');
  const importers = await importersOf(shared, tree, files);
  const source = await sourceAmong(missed, tree);
  return missed.filter(
    (file) =>
      !source.has(file) &&
      !importers.some(
        ({ target, file: user }) => target === file && (collected.has(user) || !hasTestName(file)),
      ),
  );
}

async function focused(run: Run, tree: Tree): Promise<string[]> {
  const signals: string[] = [];
  for (const file of new Set(
    run.results.filter(({ outcome }) => outcome === 'skipped').map((result) => result.file),
  )) {
    const text = languageOf(file) === 'javascript' ? tree.text(file) : undefined;
    const line = text && /\.only\b|\bf(it|describe)\b/.test(text) && (await withTree(file, text, focusLine));
    if (line) signals.push(`\`.only\` at ${file}:${line} skipped the other tests there`);
  }
  return signals;
}

function skippedForCredentials(run: Run, withheld: string[], tree: Tree): string[] {
  const skipped = withheld.length > 0 ? run.results.filter(({ outcome }) => outcome === 'skipped') : [];
  return [...new Set(skipped.map(({ file }) => file))].flatMap((file) => {
    const texts = [file, ...upwards(file).map((folder) => path.join(folder, 'conftest.py'))].map(
      (each) => tree.text(each) ?? '',
    );
    const wanted = withheld.filter((name) => texts.some((text) => text.split(/\W+/).includes(name)));
    return wanted.length > 0
      ? `${file} skipped tests while ${listOf(wanted)} was withheld (see \`passEnv\`)`
      : [];
  });
}

export async function scopeOf(
  outcomes: SuiteOutcome[],
  testFiles: string[],
  { change, config, harness }: Context,
): Promise<{ scope: TestScope; notes: string[] }> {
  const tree = change.candidate;
  const markers = config.notInSuite
    .filter((entry) => entry.startsWith('marker:'))
    .map((entry) => entry.slice('marker:'.length).trim());
  const isDeclared = globMatcher(config.notInSuite.filter((entry) => !entry.startsWith('marker:')));
  const observed = outcomes.filter(({ run }) => run.frameworks.size > 0);
  const runs = observed.map(({ run }) => run);
  const ran = new Set(runs.flatMap((run) => run.results.map(testKey)));
  const signals: string[] = [];
  const declared: string[] = [];

  // One command may run a runner twice, each time for a part.
  const leftOut = uniqueTests(runs.flatMap((run) => run.leftOut)).filter((test) => !ran.has(testKey(test)));
  const dropped = leftOut.filter(
    (test) => !isDeclared(test.file) && !test.markers.some((marker) => markers.includes(marker)),
  );
  if (dropped.length < leftOut.length) declared.push(count(leftOut.length - dropped.length, 'test'));
  for (const by of new Set(dropped.map((test) => test.by))) {
    signals.push(`${by} left out ${listOf(dropped.filter((test) => test.by === by).map(testLabel))}`);
  }

  const unseen = outcomes.filter((outcome) => !observed.includes(outcome));
  const isExpected = (file: string): boolean =>
    !unseen.some(({ suite }) => suite.projects.some(({ language }) => language === languageOf(file)));
  const missed = await uncollected(testFiles.filter(isExpected), runs, tree);
  declared.push(...missed.filter(isDeclared));
  const forgotten = missed.filter((file) => !isDeclared(file));
  const causes = runs.flatMap((run) => [...run.selection]);
  if (forgotten.length > 0) {
    signals.push(
      `${listOf(forgotten, 10)} ${forgotten.length === 1 ? 'was' : 'were'} not collected, given ${causes.length > 0 ? listOf(causes) : "the runner's configuration"}`,
    );
  }

  for (const run of runs) {
    const unrun = uniqueTests(run.planned).filter(
      (test) =>
        !ran.has(testKey(test)) &&
        !run.results.some(
          ({ file, name, outcome }) =>
            outcome === 'skipped' &&
            file === test.file &&
            (name === 'setUpModule' || test.name.startsWith(`${name}::`)),
        ),
    );
    if (unrun.length > 0) signals.push(`the run ended before ${listOf(unrun.map(testLabel))}`);
    signals.push(
      ...(await focused(run, tree)),
      ...skippedForCredentials(run, harness.settings.withheld, tree),
    );
  }

  const readings = unseen.map(({ suite }) => ({ suite, filters: readCommand(suite, tree) }));
  signals.push(...readings.flatMap(({ filters }) => filters ?? []));
  const unread = readings
    .filter(({ filters }) => !filters)
    .map(({ suite }) => `${nameOf(suite)} could be neither observed nor read`);
  const notes =
    declared.length > 0
      ? [
          `Outside the suite, as \`notInSuite\` declares (${config.notInSuite.join(', ')}): ${listOf(declared)}.`,
        ]
      : [];
  const scope = signals.length > 0 ? 'narrowed' : unread.length > 0 ? 'unknown' : 'full';
  return {
    scope: { scope, source: unseen.length > 0 ? 'command' : 'observed', signals: [...signals, ...unread] },
    notes,
  };
}
