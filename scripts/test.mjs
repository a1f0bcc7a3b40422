// `npm test`: installs what the tests need, builds, and passes its arguments on to vitest.
import { node, testEnvironment } from './tools.mjs';

/** They decide no verdict, and take two minutes. `npm run test:rest` runs them. */
const BUILT_ON_VERDICTS = ['contract', 'lsp', 'mcp', 'witness'];

const folders = BUILT_ON_VERDICTS.map((folder) => `test/${folder}/`);
const given = process.argv.slice(2).flatMap((word) => (word === '--rest' ? folders : word));
const chosen = given.length > 0 ? given : folders.map((folder) => `--exclude=${folder}**`);

testEnvironment();
node('scripts/build.mjs');
node('node_modules/vitest/vitest.mjs', 'run', ...chosen);
