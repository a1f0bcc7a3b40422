// `npm run package`: builds the extension's .vsix, and passes its arguments on to vsce.
import { node } from './tools.mjs';

node('scripts/build.mjs');
node(
  'node_modules/@vscode/vsce/vsce',
  'package',
  // Everything is bundled.
  '--no-dependencies',
  // `npm run release` makes the README's links absolute.
  '--allow-missing-repository',
  '--no-rewrite-relative-links',
  ...process.argv.slice(2),
);
