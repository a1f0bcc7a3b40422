// Sorts out the test files that another runner or configuration owns. They are named as not run, and do not narrow the
// suite unless the change itself moves tests there.
import { diffLines } from 'diff';
import { OtherSuiteFinder } from '../../../execution/runners/javascript/other-suites';
import { detectLanguage } from '../../../languages/detect-language';
import { queryTests } from '../../../languages/source-queries';
import type { Change, ProjectTree } from '../../../model/change';
import { groupBy } from '../../../model/group-by';
import { formatList, toWholeWordPattern } from '../../../model/strings';
import { isRunnerConfig, looksLikeTest, mayContainTests } from '../../../workspace/files/path-patterns';
import { ImportGraph } from '../../../workspace/imports/import-graph';
import { getTestTitle } from './parameterized-tests';
import type { SuiteOutcome } from './run-suite';

export interface OtherSuiteFiles {
  /** Those of the missed files that another suite owns. */
  owned: Set<string>;
  /** Each says which tests the change moves out of the suite. */
  signals: string[];
  notes: string[];
}

/** A test is recognised in another file by its title or by its body. */
async function listTestMarks(file: string, tree: ProjectTree): Promise<string[][]> {
  const text = detectLanguage(file) && tree.readText(file);
  const tests = text ? await queryTests(file, text) : [];
  return tests.map(({ name, normalizedSyntax }) => [getTestTitle(name), normalizedSyntax]);
}

/** The marks of the tests that `files` have in `tree` and lack in `other`. */
async function listOwnMarks(files: string[], tree: ProjectTree, other: ProjectTree): Promise<string[]> {
  const marks: string[] = [];
  for (const file of files) {
    const kept = new Set((await listTestMarks(file, other)).flat());
    marks.push(
      ...(await listTestMarks(file, tree)).filter((test) => !test.some((mark) => kept.has(mark))).flat(),
    );
  }
  return marks;
}

const SELECTING_SETTING = /ignore|exclude|include|testMatch|testRegex|\broot|"test"\s*:/i;

/** Whether the change edits a line of a runner's settings that may have taken `file` out of the suite. */
function mayDeselect(file: string, { base, candidate, files }: Change): boolean {
  const names = new RegExp(file.split('/').map(toWholeWordPattern).join('|'));
  return files
    .filter(({ path }) => isRunnerConfig(path) || /(^|\/)package\.json$/.test(path))
    .some(({ path, basePath }) => {
      const [before, after] = [base.readText(basePath) ?? '', candidate.readText(path) ?? ''];
      return diffLines(before, after).some(
        ({ added, removed, value }) =>
          (added || removed) && (SELECTING_SETTING.test(value) || names.test(value)),
      );
    });
}

export async function findOtherSuiteFiles(
  missed: string[],
  collected: string[],
  change: Change,
): Promise<OtherSuiteFiles> {
  const { base, candidate, files } = change;
  const [before, after] = [new OtherSuiteFinder(base, collected), new OtherSuiteFinder(candidate, collected)];
  const changed = files
    .map(({ path }) => path)
    .filter((file) => looksLikeTest(file) && !collected.includes(file));
  const owners = new Map<string, string>();
  for (const file of new Set([...changed, ...missed])) {
    const owner = await after.findOwner(file);
    if (owner) owners.set(file, owner);
  }
  if (owners.size === 0) return { owned: new Set(), signals: [], notes: [] };

  const owned = new Set(owners.keys());

  const editedInSuite: string[] = [];
  for (const { basePath } of files.filter((file) => file.before && mayContainTests(file.basePath)))
    if (!(await before.findOwner(basePath))) editedInSuite.push(basePath);
  const removed = new Set(await listOwnMarks(editedInSuite, base, candidate));
  const signals: string[] = [];
  for (const [file, owner] of owners) {
    const basePath = files.find(({ path }) => path === file)?.basePath ?? file;
    const isOwnedOnBase = mayDeselect(file, change)
      ? before.findOtherRunner(basePath)
      : before.findOwner(basePath);
    const wasInSuite = !(await isOwnedOnBase) && (await listTestMarks(basePath, base)).length > 0;
    const added = changed.includes(file) ? await listOwnMarks([file], candidate, base) : [];
    if (wasInSuite || added.some((mark) => removed.has(mark)))
      signals.push(`the change moves tests to ${file}, which only ${owner} runs`);
  }

  // The helpers that only another suite's tests import are not run either.
  const graph = new ImportGraph(candidate);
  const helpers = changed.filter((file) => !owners.has(file));
  const used = graph.listTransitiveImports(helpers.length > 0 ? collected.filter(detectLanguage) : []);
  for (const helper of helpers.filter((file) => !used.has(file))) {
    const owner = [...owners].find(([file]) => graph.listTransitiveImports([file]).has(helper))?.[1];
    if (owner) owners.set(helper, owner);
  }

  const notes = [...groupBy(owners.keys(), (file) => owners.get(file))].map(([owner, group]) => {
    const edited = group.filter((file) => changed.includes(file));
    const aboutEdits = edited.length > 0 ? ` So the change to ${formatList(edited, 10)} was not run.` : '';
    return `Not run, being another suite (${owner ?? ''}): ${formatList(group)}.${aboutEdits}`;
  });
  return { owned, signals, notes };
}

/** The changed files that belong to another suite both with and without the change, and so cannot weaken this one. */
export async function findOtherSuiteEdits(outcomes: SuiteOutcome[], change: Change): Promise<Set<string>> {
  const collected = outcomes.flatMap(({ run }) => [...run.collected]);
  const before = new OtherSuiteFinder(change.base, collected);
  const after = new OtherSuiteFinder(change.candidate, collected);
  const edits = new Set<string>();
  for (const file of change.files.filter(({ path }) => looksLikeTest(path) && !collected.includes(path))) {
    // Only a file that is still in its place, and still not collected, shows that the suite did not share it.
    const isInPlace = file.after && file.path === file.basePath && !mayDeselect(file.path, change);
    const wasOwned =
      !file.before ||
      (await (isInPlace ? before.findOwner(file.path) : before.findOtherRunner(file.basePath)));
    if (wasOwned && (!file.after || (await after.findOwner(file.path)))) edits.add(file.path);
  }
  return edits;
}
