import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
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
    // The tests start thousands of processes. None should read certificates, compile anew or load unused plugins.
    env: { NODE_EXTRA_CA_CERTS: '', PYTHONDONTWRITEBYTECODE: '', PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' },
  },
});
