import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/editor/**', 'test/toolchains/**'],
    testTimeout: 120_000,
    // A worker often waits for a process to end.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    isolate: false,
  },
});
