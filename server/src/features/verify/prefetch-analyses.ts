// Fills the analysis cache for the later steps of a verification, in the time that it waits for the suite.
import { setImmediate } from 'node:timers/promises';
import { canCacheAnalysis } from '../../languages/shared/syntax/analysis-cache';
import type { Change } from '../../model/change';
import { auditChangedTests } from './audit-step';
import type { PipelineRun } from './pipeline-run';
import { hasUnprobedChange, readDeclarations } from './weakened-tests/select-doubtful-tests';
import { TestCodeIndex } from './weakened-tests/test-code-index';

/** In the order in which the steps need them. */
function* startAnalyses({ state, detection }: PipelineRun, change: Change): Generator<Promise<unknown>> {
  const { files, analyzedFiles, sources } = state;
  const texts = analyzedFiles.flatMap(({ base, candidate }) => [base.lines.text, candidate.lines.text]);
  if (!texts.every(canCacheAnalysis)) return;
  if (!state.audit) yield auditChangedTests(change, files, analyzedFiles);
  for (const { path, basePath } of analyzedFiles.filter(({ kind }) => kind === 'test')) {
    yield new TestCodeIndex(change.candidate).read(path);
    yield new TestCodeIndex(change.base).read(basePath);
  }
  if (!sources.some(hasUnprobedChange)) return;
  for (const file of detection.testFiles) yield readDeclarations(file, change.base);
}

/** Returns a function that goes on with the work until its signal is aborted. */
export function createAnalysisPrefetcher(
  pipeline: PipelineRun,
  change: Change,
): (ended: AbortSignal) => void {
  const analyses = startAnalyses(pipeline, change);
  const prefetch = async (ended: AbortSignal): Promise<void> => {
    while (!ended.aborted) {
      const next = analyses.next();
      if (next.done) return;
      await next.value;
      await setImmediate();
    }
  };
  // The step that needs an analysis reports its error.
  return (ended) => void prefetch(ended).catch(() => undefined);
}
