// `npm run package`: builds the extension's .vsix, and passes its arguments on to vsce.
import { node } from './tools.mjs';

node('scripts/build.mjs');
node(
  'node_modules/@vscode/vsce/vsce',
  'package',
  // Everything is bundled.
  '--no-dependencies',
  // The README's links cannot be made absolute without a public repository.
  '--allow-missing-repository',
  '--no-rewrite-relative-links',
  ...process.argv.slice(2),
);
