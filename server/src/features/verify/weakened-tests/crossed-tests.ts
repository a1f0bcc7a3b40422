// Runs the tests of one version of the project on the code of the other: the base's tests on the new code, or the reverse.
import { cacheAnalysis } from '../../../languages/shared/syntax/analysis-cache';
import { withSyntaxTree } from '../../../languages/shared/syntax/parser';
import {
  type Docstring,
  DOCTEST_PROMPT,
  findDocstrings,
  hasExamples,
  replaceDocstrings,
} from '../../../languages/shared/analysis/doctests';
import type { ProjectTree } from '../../../model/change';
import { groupBy } from '../../../model/group-by';
import { memoizeByKey } from '../../../model/memoize';
import type { Span } from '../../../model/positions';
import { isGreen, type TestRun } from '../../../model/run';
import type { TestResult } from '../../../model/runtime/run-protocol';
import { withFileText } from '../../../workspace/files/edit-tree';
import { isRunnerConfig } from '../../../workspace/files/path-patterns';
import type { SuiteOutcome } from '../suite/run-suite';
import { wasStopped } from '../suite/suite-problems';
import type { VerificationContext } from '../verification-context';
import { adaptTestFile, applyTextEdits, type TestFileAdaptation, type TextEdit } from './adapt-test-file';
import { addEditReplacements } from './edit-replacements';
import { replaceInSourceTests } from './in-source-tests';
import { MissingCode, type PathPair } from './missing-code';
import { runAllSteps } from './run-all-steps';
import type { ParsedTestFile, TestCodeIndex } from './test-code-index';

export type FileSelection = string[] | 'all';

export interface CrossedResult extends TestResult {
  /** The test ran inside the other version of its file, since its own version does not load. */
  isTransplanted?: boolean;
}

export interface CrossedRun {
  results: CrossedResult[];
  /** In a run of all tests, a step of the command failed that is no runner. */
  hasFailedStep: boolean;
}

/** Added to five times the duration of the candidate's tests. */
const EXTRA_TIMEOUT_MS = 30_000;

const queryDocstrings = cacheAnalysis('docstrings', (file, text) =>
  withSyntaxTree(file, text, findDocstrings),
);

export async function readDocstrings(file: string, tree: ProjectTree): Promise<Docstring[]> {
  const text = tree.readText(file);
  return text ? queryDocstrings(file, text) : [];
}

/** Gives the tests and functions of `host` the text that they have in `donor`. */
function transplantFunctions(host: ParsedTestFile, donor: ParsedTestFile): string {
  const index = ({ tests, definitions }: ParsedTestFile): Map<string, { span: Span }[]> =>
    groupBy([...tests, ...definitions.filter(({ kind }) => kind !== 'value')], ({ name }) => name);
  const donors = index(donor);
  const edits = [...index(host)].flatMap(([name, parts]) =>
    parts.flatMap(({ span }, position) => {
      const source = donors.get(name)?.[position]?.span;
      return source ? { span, text: donor.lines.text.slice(source.start, source.end) } : [];
    }),
  );
  return applyTextEdits(host.lines.text, edits);
}

export class CrossedTests {
  private missingCode?: Promise<MissingCode>;

  /** The tests come from `from`, and the code from `to`. `testFiles` and `sources` are the changed files. */
  constructor(
    readonly from: TestCodeIndex,
    readonly to: TestCodeIndex,
    readonly testFiles: PathPair[],
    readonly sources: PathPair[],
    private readonly context: VerificationContext,
  ) {}

  reverse(): CrossedTests {
    const swap = ({ from, to }: PathPair): PathPair => ({ from: to, to: from });
    return new CrossedTests(
      this.to,
      this.from,
      this.testFiles.map(swap),
      this.sources.map(swap),
      this.context,
    );
  }

  /** What the tests' own version of the source has, and the version that they run on lacks. */
  findMissingCode(): Promise<MissingCode> {
    return (this.missingCode ??= this.readMissingCode());
  }

  private async readMissingCode(): Promise<MissingCode> {
    const code = await MissingCode.find(this.from.tree, this.to.tree, this.sources);
    const reverse = await MissingCode.find(this.to.tree, this.from.tree, this.reverse().sources);
    const readFiles = async (side: 'from' | 'to'): Promise<ParsedTestFile[]> => {
      const files: ParsedTestFile[] = [];
      for (const paths of this.testFiles) {
        const file = await this[side].read(paths[side]);
        if (file) files.push(file);
      }
      return files;
    };
    await addEditReplacements(await readFiles('from'), await readFiles('to'), code, reverse);
    return code;
  }

  findOtherPath(file: string): string {
    return [...this.testFiles, ...this.sources].find(({ from }) => from === file)?.to ?? file;
  }

  readonly adapt = memoizeByKey(async (path): Promise<TestFileAdaptation> => {
    const file = await this.from.read(path);
    if (!file) return { edits: [], missing: new Set(), renamed: new Set() };
    return adaptTestFile(file, await this.to.read(this.findOtherPath(path)), await this.findMissingCode());
  });

  /** The code with the tests' version of `files`, to which `listEdits` may add further edits. */
  async createTree(
    files = this.testFiles,
    listEdits: (file: ParsedTestFile) => TextEdit[] = () => [],
  ): Promise<ProjectTree> {
    let tree = this.to.tree
      .withEdits(files.map(({ to }) => [to, undefined]))
      .withEdits(files.map(({ from }) => [from, this.from.tree.readEntry(from)]));
    for (const { from } of files) {
      const file = await this.from.read(from);
      const edits = file ? [...(await this.adapt(from)).edits, ...listEdits(file)] : [];
      if (file && edits.length > 0) tree = withFileText(tree, from, applyTextEdits(file.lines.text, edits));
    }
    return tree;
  }

  /** The code with the tests' version of `files` alone, which may be test files or sources that hold tests. */
  async createTreeWithOnly(files: PathPair[]): Promise<ProjectTree> {
    const isChosen = ({ from }: PathPair): boolean => files.some((paths) => paths.from === from);
    const tree = await this.createTree(this.testFiles.filter(isChosen));
    return this.withTestsInSource(tree, this.sources.filter(isChosen));
  }

  async listSourcesWithEditedTests(): Promise<PathPair[]> {
    const crossed = await this.withTestsInSource(this.to.tree);
    return this.sources.filter(({ to }) => crossed.readText(to) !== this.to.tree.readText(to));
  }

  /** The results carry the paths that the tests have in their own version. */
  async run(outcome: SuiteOutcome, selection: FileSelection): Promise<CrossedRun> {
    const run = await this.runTree(outcome, await this.withTestsInSource(await this.createTree()), selection);
    const files = selection === 'all' ? [...outcome.run.collected, ...run.collected] : selection;
    const loaded = new Set(run.results.filter(({ name }) => name).map(({ file }) => file));
    // An assertion at the top of a file is a check of its own, which the other version of the file may lack.
    const isChecked = (file: string): boolean =>
      run.results.some((result) => result.file === file && /\bAssertion/.test(result.failure?.output ?? ''));
    const mayBeUnloaded = (file: string): boolean =>
      loaded.size === 0 || run.results.some((result) => result.file === file && result.failure);
    const unloaded = files.filter((file) => !loaded.has(file) && mayBeUnloaded(file) && !isChecked(file));
    const hasFailedStep =
      selection === 'all' && Boolean(run.exitCode) && !run.deferredExitCode && run.totals.size > 0;
    if (isGreen(run) || wasStopped(run) || unloaded.length === 0)
      return { results: run.results, hasFailedStep };
    const transplanted = await this.runTransplanted(outcome, [...new Set(unloaded)], selection);
    return { results: [...run.results, ...transplanted], hasFailedStep };
  }

  runTree(outcome: SuiteOutcome, tree: ProjectTree, selection: FileSelection): Promise<TestRun> {
    const files = selection === 'all' ? undefined : selection;
    // As with a mutant, nobody wrote this code together, and a type error must not keep its tests from running.
    const scenario = { kind: 'mutant', files, tests: files?.map((file) => ({ file, name: '' })) } as const;
    const timeoutMs = outcome.run.durationMs * 5 + EXTRA_TIMEOUT_MS;
    const executor = this.context.executor.findingAllKills();
    return runAllSteps(executor, outcome, tree, { ...scenario, isReusable: true }, { timeoutMs });
  }

  private async runTransplanted(
    outcome: SuiteOutcome,
    files: string[],
    selection: FileSelection,
  ): Promise<CrossedResult[]> {
    const ownPaths = new Map(files.map((file) => [this.findOtherPath(file), file]));
    const hosts = [...ownPaths.keys()].filter((file) => this.to.tree.exists(file));
    if (hosts.length === 0) return [];
    let { tree } = this.to;
    // The code may not load without its own settings.
    for (const { from, to } of this.testFiles.filter((paths) => !isRunnerConfig(paths.to))) {
      const [donor, host] = [await this.from.read(from), await this.to.read(to)];
      const entry = this.from.tree.readEntry(from);
      if (donor && host) tree = withFileText(tree, to, transplantFunctions(host, donor));
      else if (entry && !donor) tree = tree.withEdits([[to, entry]]);
    }
    const { results } = await this.runTree(outcome, tree, selection === 'all' ? 'all' : hosts);
    return results.flatMap(({ failure, ...result }) => {
      const file = ownPaths.get(result.file);
      if (!file || !result.name) return [];
      return { ...result, file, failure: failure && { ...failure, line: undefined }, isTransplanted: true };
    });
  }

  /** Doctests, and vitest's tests inside a source file. */
  private async withTestsInSource(code: ProjectTree, sources = this.sources): Promise<ProjectTree> {
    let tree = code;
    for (const { from, to } of sources) {
      const text = tree.readText(to);
      const donor = this.from.tree.readText(from);
      if (text === undefined || donor === undefined) continue;
      const withTests = await replaceInSourceTests(to, text, donor);
      if (withTests !== text) tree = withFileText(tree, to, withTests);
      if (withTests !== text || !donor.includes(DOCTEST_PROMPT)) continue;
      const donors = (await readDocstrings(from, this.from.tree)).filter(hasExamples);
      tree = withFileText(tree, to, replaceDocstrings(text, await readDocstrings(to, tree), donors));
    }
    return tree;
  }
}
