// Finds the candidate's tests that may stand in for a test of the base: its own new version, or if it is gone, a new
// test that makes the same calls.
import type { TestCall } from '../../../languages/shared/analysis/test-body-summary';
import { groupBy } from '../../../model/group-by';
import { testKey } from '../../../model/run';
import type { TestResult } from '../../../model/runtime/run-protocol';
import { findDeclarations, getKeyWithoutParameters, getTestTitle } from '../suite/parameterized-tests';
import type { TestEdits } from '../suite/test-edits';
import type { CrossedTests } from './crossed-tests';
import type { LostTest } from './find-lost-tests';
import type { LocatedTest } from './test-code-index';

export interface Successor extends LocatedTest {
  /** The rows of its table that make one of the old test's calls. Undefined if any row may stand in. */
  rows?: number[];
  /** If not, it only has the old test's title or body. */
  makesSameCalls?: boolean;
}

export interface NewVersions {
  /** The passing results of the candidate, any of which may carry the moved expectation. */
  results: TestResult[];
  /** The rows of one table each need a result of their own. One that repeats all of a row's calls can be shared. */
  isShared: boolean;
}

const toKey = ({ callee, arguments: values }: TestCall): string => `${callee}(${values})`;

/** The results of a declared test, in the order of its rows. */
export function listResultsOf({ file, test }: LocatedTest, results: TestResult[]): TestResult[] {
  return results.filter((result) => findDeclarations(result, file.tests)[0]?.name === test.name);
}

/** The index of the row that gave `result`, if the results show it. */
export function findRowIndex(
  result: TestResult,
  located: LocatedTest,
  results: TestResult[],
): number | undefined {
  const own = listResultsOf(
    located,
    results.filter(({ file }) => file === result.file),
  );
  const matches = own.flatMap(({ name }, index) => (name === result.name ? index : []));
  return own.length === located.test.table?.rows.length && matches.length === 1 ? matches[0] : undefined;
}

export class NewVersionFinder {
  private readonly resultsByFile: Map<string, TestResult[]>;
  private readonly calls = new Map<LocatedTest['test'], Promise<TestCall[][]>>();

  constructor(
    private readonly oldTests: CrossedTests,
    private readonly edits: TestEdits,
    private readonly results: TestResult[],
  ) {
    this.resultsByFile = groupBy(results, ({ file }) => oldTests.to.findSourceFile(file));
  }

  async find(
    lost: LostTest,
    located: LocatedTest | undefined,
    baseResults: TestResult[],
  ): Promise<NewVersions> {
    const id = { file: this.oldTests.findOtherPath(lost.file), name: lost.name };
    const baseNames = new Set(baseResults.filter(({ file }) => file === lost.file).map(({ name }) => name));
    const sameName = this.results.filter((result) => testKey(result) === testKey(id));
    const own = located && (await this.findOwnVersion(located));
    const ownResults = own
      ? this.listResults(own)
      : this.results.filter((result) => getKeyWithoutParameters(result) === getKeyWithoutParameters(id));
    // An edited row gets a new name if its name holds its values.
    const editedRows = sameName.length > 0 ? sameName : ownResults.filter(({ name }) => !baseNames.has(name));

    const row = located && findRowIndex(lost, located, baseResults);
    const isGone = ownResults.length === 0 || (sameName.length === 0 && row !== undefined);
    const successors = located ? await this.findSuccessors(located, row) : [];
    const eligible = successors.filter(({ test }) => (test === own?.test ? row !== undefined : isGone));
    const sameCalls = eligible.filter(({ makesSameCalls }) => makesSameCalls);
    const successorResults = (sameCalls.length > 0 ? sameCalls : eligible).flatMap((successor) =>
      this.listResults(successor),
    );
    return {
      results: [...new Set([...successorResults, ...editedRows])].filter(
        ({ outcome }) => outcome === 'passed',
      ),
      isShared: row !== undefined && ownResults.length === 0 && sameCalls.length > 0,
    };
  }

  /** The test of the same name in the same file. */
  async findOwnVersion({ file, test }: LocatedTest): Promise<LocatedTest | undefined> {
    const newFile = await this.oldTests.to.read(this.oldTests.findOtherPath(file.path));
    const newTest = newFile?.tests.findLast(({ name }) => name === test.name);
    return newFile && newTest && { file: newFile, test: newTest };
  }

  /** The tests in which `old` lives on, whether or not they pass or keep its rows. */
  async findVersions(old: LocatedTest): Promise<LocatedTest[]> {
    const own = await this.findOwnVersion(old);
    if (own) return [own];
    const successors = await this.findSuccessors(old);
    if (successors.length > 0) return successors;
    const { renames } = await this.oldTests.findMissingCode();
    const title = getTestTitle(old.test.name);
    const titles = [title, ...[...renames].map(([from, { name }]) => title.replaceAll(from, name))];
    return (await this.listChangedTests())
      .filter(({ located, before }) => !before && titles.includes(getTestTitle(located.test.name)))
      .map(({ located }) => located);
  }

  /** The added and edited tests that make the calls of `old`, or of its row, and did not make them before. */
  async findSuccessors(old: LocatedTest, row?: number): Promise<Successor[]> {
    const { renames, routeRenames } = await this.oldTests.findMissingCode();
    const rows = await this.listCalls(old, 'from');
    const calls = (row === undefined ? rows.flat() : (rows[row] ?? [])).map((call) => ({
      ...call,
      callee: renames.get(call.callee)?.name ?? call.callee,
      arguments: call.arguments.replace(
        /"([^"]*)"/g,
        (_, text: string) => `"${routeRenames.get(text) ?? text}"`,
      ),
    }));
    const keys = calls.map(toKey);
    const makesAll = (others: TestCall[][]): boolean => {
      const otherKeys = new Set(others.flat().map(toKey));
      return keys.length > 0 && keys.every((key) => otherKeys.has(key));
    };

    const newPath = this.oldTests.findOtherPath(old.file.path);
    const successors: Successor[] = [];
    for (const { located, before } of await this.listChangedTests()) {
      const { name, normalizedSyntax, table } = located.test;
      if (before && before.test !== old.test && makesAll(await this.listCalls(before, 'from'))) continue;
      const newRows = await this.listCalls(located, 'to');
      const callees = new Set(newRows.flat().map(({ callee }) => callee));
      // A test that moved keeps its title and a renamed one its body, although their calls may be unknown or edited.
      const hasSameTitle =
        getTestTitle(name) === getTestTitle(old.test.name) &&
        calls.every(({ callee }) => callees.has(callee));
      const hasSameBody =
        normalizedSyntax === old.test.normalizedSyntax &&
        (located.file.path === newPath || !table || table.rows.length === rows.length);
      if (makesAll(newRows)) {
        const repeats = (others: TestCall[]): boolean =>
          others.length > 0 && others.every((call) => keys.includes(toKey(call)));
        const whole = newRows.flatMap((others, index) =>
          makesAll([others]) || repeats(others) ? index : [],
        );
        successors.push({ ...located, rows: whole, makesSameCalls: true });
      } else if (!before && (hasSameTitle || hasSameBody)) {
        successors.push({
          ...located,
          rows: row !== undefined && newRows.length === rows.length ? [row] : undefined,
        });
      }
    }
    return successors;
  }

  private listResults({ rows, ...located }: Successor): TestResult[] {
    const results = listResultsOf(located, this.resultsByFile.get(located.file.path) ?? []);
    const rowCount = located.test.table?.rows.length ?? 0;
    if (!rows || rows.length >= Math.max(rowCount, 1)) return results;
    return results.length === rowCount ? results.filter((_, index) => rows.includes(index)) : [];
  }

  private listCalls(located: LocatedTest, side: 'from' | 'to'): Promise<TestCall[][]> {
    const calls = this.calls.get(located.test) ?? this.oldTests[side].listCalls(located);
    this.calls.set(located.test, calls);
    return calls;
  }

  /** The tests of the changed files, each with its base version. A row may be added to a table outside its test. */
  private async listChangedTests(): Promise<{ located: LocatedTest; before?: LocatedTest }[]> {
    const changed: { located: LocatedTest; before?: LocatedTest }[] = [];
    for (const { from, to } of this.oldTests.testFiles) {
      const [oldFile, file] = [await this.oldTests.from.read(from), await this.oldTests.to.read(to)];
      if (!file) continue;
      for (const test of file.tests) {
        const isAmong = (tests: TestEdits['added']): boolean =>
          tests.some((other) => other.file === to && other.span.start === test.span.start);
        const oldTest = isAmong(this.edits.added)
          ? undefined
          : oldFile?.tests.find(({ name }) => name === test.name);
        if (oldTest && !isAmong(this.edits.changed) && test.table?.rows.length === 1) continue;
        changed.push({
          located: { file, test },
          before: oldFile && oldTest && { file: oldFile, test: oldTest },
        });
      }
    }
    return changed;
  }
}
