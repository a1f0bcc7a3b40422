import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/toolchains/*.test.ts'],
    // The files share the folder into which programs are installed.
    fileParallelism: false,
    // The first test that needs a Node or a Python installs it.
    testTimeout: 600_000,
    // Deleting a project's packages and their copy takes long.
    hookTimeout: 120_000,
    reporters: ['verbose'],
  },
});
