// Splits the tests that a change may affect into short batches, so that a result can be shown after each.
import { groupBy } from '../../model/group-by';
import { testKey, uniqueTests } from '../../model/run';
import { listTestFiles, type TestId } from '../../model/test';

export interface TestTimings {
  suiteMs: number;
  /** To load one test file. */
  fileLoadMs: number;
  getTestMs(test: TestId): number;
}

/** The share of the full suite's time that one batch may take, and that all batches may take. */
const BATCH_SHARE = 0.03;
const TOTAL_SHARE = 0.15;
const MIN_BATCH_MS = 250;
const MAX_BATCH_MS = 1500;

export function estimateBatchMs(tests: TestId[], timings: TestTimings): number {
  return tests.reduce(
    (sum, test) => sum + timings.getTestMs(test),
    listTestFiles(tests).length * timings.fileLoadMs,
  );
}

/** Adds to `batch` the tests that fit in `limitMs`. An empty batch always takes one. */
function fillBatch(batch: TestId[], tests: TestId[], limitMs: number, timings: TestTimings): TestId[] {
  const filled = [...batch];
  const files = new Set(listTestFiles(batch));
  const keys = new Set(batch.map(testKey));
  let spent = estimateBatchMs(batch, timings);
  for (const test of tests.filter((each) => !keys.has(testKey(each)))) {
    const cost = timings.getTestMs(test) + (files.has(test.file) ? 0 : timings.fileLoadMs);
    if (spent + cost > limitMs && filled.length > 0) continue;
    spent += cost;
    filled.push(test);
    files.add(test.file);
  }
  return filled;
}

/** The files that hold the most of them come first. */
function orderByFile(tests: TestId[]): TestId[] {
  const groups = groupBy(tests, ({ file }) => file);
  return [...groups.values()].sort((a, b) => b.length - a.length).flat();
}

/** `urgent` tests get twice the time, since findings would be wrong without them. Tests that do not fit are dropped. */
export function planTestBatches(urgent: TestId[], others: TestId[], timings: TestTimings): TestId[][] {
  const suiteMs = timings.suiteMs || 0;
  const batchMs = Math.min(Math.max(suiteMs * BATCH_SHARE, MIN_BATCH_MS), MAX_BATCH_MS);
  const isQuickEnough = (test: TestId): boolean => timings.getTestMs(test) <= suiteMs / 3;
  let waiting = uniqueTests([...urgent, ...orderByFile(others)]).filter(isQuickEnough);
  let batch = fillBatch([], uniqueTests(urgent).filter(isQuickEnough), 2 * batchMs, timings);
  const batches: TestId[][] = [];
  for (let spent = 0; waiting.length > 0; batch = []) {
    // The first result does not wait for more than the urgent tests.
    if (batch.length === 0) batch = fillBatch(batch, waiting, batchMs, timings);
    spent += estimateBatchMs(batch, timings);
    if (batches.length > 0 && spent > suiteMs * TOTAL_SHARE) break;
    const taken = new Set(batch.map(testKey));
    waiting = waiting.filter((test) => !taken.has(testKey(test)));
    batches.push(orderByFile(batch));
  }
  return batches;
}
