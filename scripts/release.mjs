// `npm run release -- ADDRESS`: builds the packages for the Marketplace and npm, with links to the public repository.
// It publishes nothing, and edits no tracked file.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { fail, MANIFEST, node, ROOT, run, WINDOWS } from './tools.mjs';

const USAGE = 'Usage: npm run release -- https://HOST/OWNER/REPOSITORY [--out FOLDER] [--no-build]';

/** What .vscodeignore and .npmignore choose from. */
const PACKAGED = [
  'dist',
  'docs',
  'media',
  'syntaxes',
  'LICENSE',
  'THIRD-PARTY-NOTICES.txt',
  '.vscodeignore',
  '.npmignore',
];

function parseCommandLine() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: { out: { type: 'string' }, 'no-build': { type: 'boolean' } },
    });
    const [text = '', extra] = positionals;
    const address = text.replace(/(\.git)?\/*$/, '');
    // The Marketplace shows pictures only from https addresses.
    if (extra !== undefined || !/^https:\/\/[\w.:-]+(\/[\w.-]+){2,}$/.test(address)) return fail(USAGE);
    return {
      address,
      out: path.resolve(values.out ?? path.join(ROOT, 'release')),
      builds: !values['no-build'],
    };
  } catch {
    return fail(USAGE);
  }
}

const { address, out, builds } = parseCommandLine();
// GitLab puts `/-` between a project and its pages.
const pages = new URL(address).hostname.includes('gitlab') ? `${address}/-` : address;
// A link to a commit keeps showing the manual of this version.
const commit = execFileSync('git', ['rev-parse', 'HEAD'], { cwd: ROOT, encoding: 'utf8' }).trim();

if (builds) node('scripts/build.mjs');
const staging = fs.mkdtempSync(path.join(os.tmpdir(), 'verdict-release-'));
process.on('exit', () => fs.rmSync(staging, { recursive: true, force: true }));
for (const name of PACKAGED) fs.cpSync(path.join(ROOT, name), path.join(staging, name), { recursive: true });

const readme = fs
  .readFileSync(path.join(ROOT, 'README.md'), 'utf8')
  .replace(/(!?)(\[[^\]]*\])\((?!\w+:|#)([^)]+)\)/g, (_link, picture, label, target) => {
    return `${picture}${label}(${pages}/${picture ? 'raw' : 'blob'}/${commit}/${target})`;
  });
const manifest = {
  ...MANIFEST,
  repository: { type: 'git', url: `${address}.git` },
  homepage: address,
  bugs: { url: `${pages}/issues` },
  // Everything is built and bundled.
  scripts: undefined,
  devDependencies: undefined,
};
fs.writeFileSync(path.join(staging, 'README.md'), readme);
fs.writeFileSync(path.join(staging, 'package.json'), `${JSON.stringify(manifest, undefined, 2)}\n`);

const name = `${MANIFEST.name}-${MANIFEST.version}`;
const vsce = path.join(ROOT, 'node_modules/@vscode/vsce/vsce');
run(process.execPath, [vsce, 'package', '--no-dependencies'], { cwd: staging });
run('npm', ['pack', '--loglevel=error'], { cwd: staging, shell: WINDOWS });
fs.mkdirSync(out, { recursive: true });
for (const file of [`${name}.vsix`, `${name}.tgz`])
  fs.copyFileSync(path.join(staging, file), path.join(out, file));

console.log(`
The packages link to commit ${commit}. Push it to ${address}, and then publish them:
  npx vsce publish --packagePath ${path.join(out, name)}.vsix
  npm publish ${path.join(out, name)}.tgz`);
