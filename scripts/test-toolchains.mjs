// `npm run test:toolchains`: the toolchain matrix. With --ci, the part that CI runs. Other arguments go to vitest.
import { node } from './tools.mjs';

const given = process.argv.slice(2);
if (given.includes('--ci')) process.env.TOOLCHAINS = 'ci';

node('scripts/build.mjs');
node(
  'node_modules/vitest/vitest.mjs',
  'run',
  '--config=test/toolchains/vitest.config.ts',
  // These take too long for CI. `npm test` varies tests under real runners too, though with no framework.
  ...given.map((word) => (word === '--ci' ? '--exclude=**/written-tests.test.ts' : word)),
);
