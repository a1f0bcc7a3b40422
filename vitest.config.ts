import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { QUICK_START_VARIABLES } from './test/support/quick-start-variables.ts';
import { SlowFirstSequencer } from './test/support/slow-first-sequencer.ts';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/editor/**', 'test/toolchains/**'],
    testTimeout: 120_000,
    // A worker often waits for a process to end.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    sequence: { sequencer: SlowFirstSequencer },
    isolate: false,
    env: QUICK_START_VARIABLES,
  },
});
