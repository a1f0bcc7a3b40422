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
    // The tests start thousands of processes. Where a machine sets these, each would read certificates or compile anew.
    env: { NODE_EXTRA_CA_CERTS: '', PYTHONDONTWRITEBYTECODE: '' },
  },
});
