import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/editor/*.test.ts'],
    fileParallelism: false,
    // The workbench logs much that is of use only after a failure.
    silent: 'passed-only',
    // Generous, since a workbench starts slowly on a busy machine. Nothing waits longer than it must.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 90_000, interval: 200 } },
  },
});
