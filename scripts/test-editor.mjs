// `npm run test:editor`: tests the extension in a real VS Code, and passes its arguments on to vitest.
import fs from 'node:fs';
import path from 'node:path';
import { installPackages, node, ROOT, testEnvironment } from './tools.mjs';

const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--config', 'test/editor/vitest.config.ts'];

installPackages();
testEnvironment();

if (process.env.CODE_SERVER) {
  // Packaging builds anew, which would disturb tests that are running. They can give a package that is already made.
  if (!process.env.VERDICT_VSIX) {
    process.env.VERDICT_VSIX = path.join(ROOT, '.cache/editor/verdict.vsix');
    fs.mkdirSync(path.dirname(process.env.VERDICT_VSIX), { recursive: true });
    node('scripts/package.mjs', '--out', process.env.VERDICT_VSIX);
  }
  node(...vitest, ...process.argv.slice(2));
} else {
  console.error('CODE_SERVER is not set: the suite runs in desktop VS Code, and the UI test does not run.');
  node('scripts/build.mjs');
  node(...vitest, 'extension.test', ...process.argv.slice(2));
}
