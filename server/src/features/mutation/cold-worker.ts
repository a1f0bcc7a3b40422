// A worker that writes mutants into the isolated copy and starts the suite's command anew. It works with any command.
import MagicString from 'magic-string';
import type { Baseline } from '../../execution/baseline';
import { findToolchain } from '../../execution/runners/registry';
import type { TestExecutor } from '../../execution/test-executor';
import type { TestSelection } from '../../execution/test-index';
import type { ProjectTree } from '../../model/change';
import { groupBy } from '../../model/group-by';
import type { Mutant } from '../../model/mutant';
import { listTestFiles } from '../../model/test';
import { replaceFileText } from '../../workspace/files/edit-tree';
import type { LocatedMutant } from './mutant-site';
import { type Attempt, INCONCLUSIVE_ATTEMPT, type MutantWorker } from './mutant-worker';

/** Keeps as many mutants as can stand in the text at once. */
function dropOverlapping(mutants: LocatedMutant[]): LocatedMutant[] {
  const kept: LocatedMutant[] = [];
  for (const mutant of mutants.toSorted((a, b) => b.span.start - a.span.start)) {
    const isApart = kept.every(({ file, span }) => file !== mutant.file || mutant.span.end < span.start);
    if (isApart) kept.push(mutant);
  }
  return kept;
}

export function applyMutants(tree: ProjectTree, mutants: Mutant[]): ProjectTree {
  const edits = [...groupBy(mutants, ({ file }) => file)].map(([file, fileMutants]) => {
    const source = new MagicString(tree.readText(file) ?? '');
    for (const { span, replacement } of fileMutants)
      source.remove(span.start, span.end).appendLeft(span.start, replacement);
    const text = source.toString();
    return replaceFileText(tree, file, findToolchain(file)?.disableTypeChecks?.(file, text) ?? text);
  });
  return tree.withEdits(edits);
}

export class ColdWorker implements MutantWorker {
  readonly isolatesAttempts = true;
  readonly keepsOrder = false;
  /** What the command does is not observed, so the worst is assumed. */
  readonly usedSharedResource = true;

  constructor(
    private readonly executor: TestExecutor,
    private readonly tree: ProjectTree,
    private readonly baseline: Baseline,
  ) {}

  /** It ignores the attempt's limits: a start costs so much that a tight limit would gain nothing. */
  async attempt(mutants: LocatedMutant[], tests: TestSelection): Promise<Attempt> {
    const { baseline } = this;
    const { suite, testIndex, limits } = baseline;
    const written = dropOverlapping(mutants);
    const isWholeSuite = !baseline.isPartial && testIndex.includes(tests, testIndex.allFiles);
    const files = isWholeSuite ? undefined : listTestFiles(tests);
    const allowedWrites = written.length > 0 ? baseline.allowedWrites : undefined;
    const tree = applyMutants(this.tree, written);
    const picked = tests.some(({ name }) => name) ? tests : undefined;
    const scenario = { kind: 'mutant', files, tests: picked, allowedWrites } as const;
    const run = await this.executor.run(suite, tree, scenario, limits);
    baseline.allowWrites(run.observedWrites);

    const outcome = baseline.classify(run, tests);
    // A step before the tests, such as a build, refused the mutant. That says nothing about the tests.
    const failedBeforeTests =
      outcome.kind === 'failed' && run.runners.size === 0 && baseline.run.runners.size > 0;
    if (failedBeforeTests) return INCONCLUSIVE_ATTEMPT;
    const countHits = (mutant: LocatedMutant): number => Number(written.includes(mutant));
    return { outcome, durationMs: run.durationMs, countHits, maxHitsInTest: 0 };
  }

  stop(): Promise<void> {
    return Promise.resolve();
  }
}
