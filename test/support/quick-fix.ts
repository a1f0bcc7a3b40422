// Runs the quick fix that writes a missing test, without an editor.
import fs from 'node:fs';
import path from 'node:path';
import { expect, vi } from 'vitest';
import { isTestGap, type TestGap } from '../../server/src/features/function-analysis/test-gap';
import { writeMissingTests } from '../../server/src/features/test-writing/missing-tests';
import type { TestRepository } from './test-repository';

/** The new text of each test file, and the number of rounds, for the first finding that `accepts` takes. */
export async function runQuickFix(
  repository: TestRepository,
  mutate: boolean,
  accepts: (gap: TestGap) => boolean,
) {
  const verified = await repository.verify({ mutate });
  // The proof of a slow suite leaves files out.
  const verification = {
    ...verified,
    suites: verified.suites.map((suite) => ({ ...suite, durationMs: 60_000 })),
  };
  const gaps = verification.findings.filter(isTestGap).filter(accepts).slice(0, 1);
  expect(gaps).toHaveLength(1);
  fs.rmSync(path.join(repository.home, 'log'), { force: true });
  const progress: string[] = [];
  for (const [name, value] of Object.entries(repository.env)) vi.stubEnv(name, value);
  const { files, unresolved } = await writeMissingTests(
    { verification, gaps, overrides: {}, openText: () => undefined },
    { signal: new AbortController().signal, onProgress: (message) => progress.push(message) },
  ).finally(() => vi.unstubAllEnvs());
  return {
    reasons: [...unresolved.values()].map(({ reason }) => reason),
    texts: Object.fromEntries([...files].map(([file, { after }]) => [file, after])),
    rounds: progress.filter((message) => message.startsWith('Trying variations')).length,
  };
}
