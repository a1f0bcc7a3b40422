// Proves or rejects extractions. It applies them in the isolated copy, and compares the results of the
// project's suite and of the newly pinned tests with their results on the unchanged code.
import { advice } from '../../model/advice';
import { selectFiles } from '../../execution/scenario';
import { type Extraction, applyExtractions } from '../../languages/shared/extraction/find-extractions';
import type { ProjectTree } from '../../model/change';
import type { ExtractionOutcome } from '../../model/results/function-results';
import { classifyRun, listFailures, isGreen, type TestRun, type Suite, withoutTests } from '../../model/run';
import { testLabel } from '../../model/test';
import { toSingleLine, takeLastLines } from '../../model/strings';
import { withFileText } from '../../workspace/files/edit-tree';
import { describeSuite } from '../verify/verification-context';
import { describeNewTypeError } from './type-checker-queries';
import type { PendingEdits } from '../function-analysis/pending-edits';
import { formatCode } from '../function-analysis/format-code';
import { createSuiteError } from '../function-analysis/suite-error';
import type { CommandTarget } from '../function-analysis/resolve-target';
import type { ProjectSession } from '../function-analysis/project-session';

const PROVEN: ExtractionOutcome = { status: 'proven' };

/** A selection of tests, with its run on the unchanged function. */
interface ExtractionBaseline {
  tree: ProjectTree;
  /** Undefined for the whole suite. */
  testFiles?: string[];
  before: TestRun;
}

const listPassedTests = ({ results }: TestRun) => results.filter(({ outcome }) => outcome === 'passed');

/** Describes how the run with an extraction is worse than the run without it, if it is. */
function describeRegression(suite: Suite, before: TestRun, after: TestRun): string | undefined {
  const [failed] = listFailures(after);
  if (failed) return `${testLabel(failed)} fails with it: ${toSingleLine(failed.failure?.output ?? '', 400)}`;
  if (isGreen(before) && !isGreen(after)) {
    return `${describeSuite(suite)} fails with it:\n${takeLastLines(after.output, 10)}`;
  }
  const [missing] = withoutTests(listPassedTests(before), listPassedTests(after));
  return missing && `${testLabel(missing)} no longer runs with it.`;
}

/** A part of a suite may miss a coverage threshold, so its command may fail if no test does. */
function isUsableBaseline({ testFiles, before }: ExtractionBaseline): boolean {
  const status = classifyRun(before);
  if (!testFiles) return status === 'passed';
  return (status === 'passed' || status === 'command-failed') && listPassedTests(before).length > 0;
}

export class ExtractionValidator {
  /** For each file, the extractions proven so far and the text with all of them applied. */
  readonly provenByFile = new Map<string, { text: string; extractions: Extraction[] }>();

  constructor(
    private readonly pendingEdits: PendingEdits,
    private readonly session: ProjectSession,
  ) {}

  /** Throws a suite error unless the tests pass on the unchanged function. */
  async validate(
    target: CommandTarget,
    suite: Suite,
    extractions: Extraction[],
  ): Promise<Map<Extraction, ExtractionOutcome>> {
    const baselines = await this.runBaselines(target, suite);
    const attempt = async (added: Extraction[]): Promise<ExtractionOutcome> => {
      const all = [...(this.provenByFile.get(target.file)?.extractions ?? []), ...added];
      const original = { file: target.file, text: target.lines.text };
      const edited = { file: target.file, text: applyExtractions(original.text, all) };
      const text = await formatCode(edited, original, this.session);
      this.session.progress(`Trying ${added.map(({ name }) => name).join(', ')}`);
      const outcome = await this.compareWithBaselines(target, text, suite, baselines);
      if (outcome.status === 'proven') this.provenByFile.set(target.file, { text, extractions: all });
      return outcome;
    };
    // Usually all of them pass, which one attempt can show.
    if (extractions.length > 1 && (await attempt(extractions)).status === 'proven') {
      return new Map(extractions.map((extraction) => [extraction, PROVEN]));
    }
    const outcomes = new Map<Extraction, ExtractionOutcome>();
    for (const extraction of extractions) outcomes.set(extraction, await attempt([extraction]));
    return outcomes;
  }

  /**
   * The project's command runs whole, linters included, but without the pinned tests: what a linter says
   * about those tests says nothing about an extraction. The pinned tests run on their own.
   */
  private async runBaselines({ label }: CommandTarget, suite: Suite): Promise<ExtractionBaseline[]> {
    const { executor, progress, tree } = this.session;
    const { files: pinnedFiles, tree: treeWithPinnedTests } = this.pendingEdits;
    progress(`Running the tests on the unchanged ${label}`);
    const selections: Omit<ExtractionBaseline, 'before'>[] = [{ tree }];
    if (pinnedFiles.length > 0) selections.unshift({ tree: treeWithPinnedTests, testFiles: pinnedFiles });
    const baselines: ExtractionBaseline[] = [];
    for (const selection of selections) {
      const before = await executor.run(suite, selection.tree, selectFiles(selection.testFiles));
      const baseline = { ...selection, before };
      if (!isUsableBaseline(baseline)) throw createSuiteError(suite, before);
      baselines.push(baseline);
    }
    return baselines;
  }

  private async compareWithBaselines(
    target: CommandTarget,
    text: string,
    suite: Suite,
    baselines: ExtractionBaseline[],
  ): Promise<ExtractionOutcome> {
    const { executor } = this.session;
    const typeError = await describeNewTypeError(target, text, executor.signal);
    if (typeError) return { status: 'rejected', reason: typeError };

    const texts = new Map([...this.provenByFile].map(([file, proven]) => [file, proven.text]));
    texts.set(target.file, text);
    for (const { tree: unchanged, testFiles, before } of baselines) {
      let tree = unchanged;
      for (const [file, edited] of texts) tree = withFileText(tree, file, edited);
      const run = await executor.run(suite, tree, selectFiles(testFiles));
      if (run.exitCode === undefined) {
        return {
          status: 'unproven',
          reason: `${describeSuite(suite)} did not finish in time with it. Give it more with ${advice.setting('timeout')}.`,
        };
      }
      const reason = describeRegression(suite, before, run);
      if (!reason) continue;
      const rerun = await executor.run(suite, tree, selectFiles(testFiles));
      return describeRegression(suite, before, rerun)
        ? { status: 'rejected', reason }
        : { status: 'unproven', reason: `The suite is flaky. In one run of two, ${reason}` };
    }
    return PROVEN;
  }
}
