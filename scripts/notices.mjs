// Writes the licences of all bundled packages to THIRD-PARTY-NOTICES.txt. With --check, fails if the file is out of date.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { BUNDLE, ENGINE_BUNDLE, GRAMMARS } from './bundle.mjs';
import { fail, ROOT } from './tools.mjs';

const NOTICES = 'THIRD-PARTY-NOTICES.txt';

process.chdir(ROOT);

/** @param {string} file */
const read = (file) => fs.readFileSync(file, 'utf8').replaceAll('\r\n', '\n').trim();

/** @param {string} folder */
function readNotice(folder) {
  const { name } = JSON.parse(read(path.join(folder, 'package.json')));
  const files = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|notice|thirdpartynotices)/i.test(file));
  const texts = files.sort().map((file) => read(path.join(folder, file)));
  // A package without a licence file may end its README with the licence.
  const text = texts.join('\n\n') || /^Copyright .*/ms.exec(read(path.join(folder, 'README.md')))?.[0];
  if (!text) fail(`${name} is bundled, but ships no licence.`);
  return { name, text };
}

const entryPoints = { ...BUNDLE.entryPoints, ...ENGINE_BUNDLE.entryPoints };
const { metafile } = await build({ ...BUNDLE, entryPoints, write: false, metafile: true });
const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
folders.add('node_modules/tree-sitter-wasms');
folders.add('node_modules/koffi');

// The package of compiled grammars lacks their licences. They use the same licence as this project.
const grammars = GRAMMARS.map(({ project, copyright }) => ({
  name: project,
  text: read('LICENSE').replace(/^Copyright .*/m, copyright),
}));

/** Packages that share a text share one entry. @type {Map<string, Set<string>>} */
const byText = new Map();
for (const { name, text } of [...[...folders].map(readNotice), ...grammars].sort((a, b) =>
  a.name < b.name ? -1 : 1,
)) {
  byText.set(text, (byText.get(text) ?? new Set()).add(name));
}

const entries = [...byText].map(([text, names]) => `${'-'.repeat(79)}\n${[...names].join('\n')}\n\n${text}`);
const notices = [
  'Verdict bundles the following software. `npm run format` writes this file.',
  ...entries,
].join('\n\n');

if (!process.argv.includes('--check')) fs.writeFileSync(NOTICES, `${notices}\n`);
else if (read(NOTICES) !== notices) fail(`${NOTICES} is out of date. Run \`npm run format\`.`);
