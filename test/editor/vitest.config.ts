// Configures vitest for the tests that need a real editor.
import { defineConfig } from 'vitest/config';
import { QUICK_START_VARIABLES } from '../support/quick-start-variables.ts';

export default defineConfig({
  test: {
    include: ['test/editor/*.test.ts'],
    fileParallelism: false,
    env: QUICK_START_VARIABLES,
    // The workbench logs much that is of use only after a failure.
    silent: 'passed-only',
    // The limits are generous, because a workbench starts slowly on a busy machine.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 90_000, interval: 200 } },
  },
});
