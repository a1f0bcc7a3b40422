// Tests the packages that `npm run release` builds.
import { execFileSync, execSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { NODE_SHOP, SAFE_EDIT } from '../support/shop-projects';
import { createTempFolder, TestRepository } from '../support/test-repository';

const ADDRESS = 'https://example.invalid/owner/verdict';

test('the installed tarball gives a verdict, and each link of its README leads to a file of the repository', () => {
  const out = createTempFolder();
  execFileSync(process.execPath, ['scripts/release.mjs', `${ADDRESS}.git`, '--out', out, '--no-build']);
  expect(fs.readdirSync(out).sort()).toEqual([`diff-verdict-${version}.tgz`, `diff-verdict-${version}.vsix`]);
  execSync(`npm install --offline --no-audit --prefix . ./diff-verdict-${version}.tgz`, { cwd: out });

  const installed = path.join(out, 'node_modules/diff-verdict');
  const readme = fs.readFileSync(path.join(installed, 'README.md'), 'utf8');
  const targets = [...readme.matchAll(/\]\(([^)#]+)/g)].map(([, target]) => target);
  const files = targets.map((target) =>
    target.replace(new RegExp(`^${ADDRESS}/(blob|raw)/[0-9a-f]{40}/`), ''),
  );
  expect(targets.filter((target) => !target.startsWith(ADDRESS))).toEqual([]);
  expect(files.filter((file) => !fs.existsSync(file))).toEqual([]);
  expect(readme).toMatch(/!\[.*\]\(.*\/raw\/.*\.png\)/);
  expect(JSON.parse(fs.readFileSync(path.join(installed, 'package.json'), 'utf8')).homepage).toBe(ADDRESS);

  const { root, env } = new TestRepository(NODE_SHOP, { 'shop.js': SAFE_EDIT });
  const command = `"${path.join(out, 'node_modules/.bin/verdict')}" verify-diff`;
  expect(execSync(command, { cwd: root, env: { ...process.env, ...env }, stdio: 'pipe' }).toString()).toMatch(
    /^\[SAFE\]/,
  );
});

test.for([[], ['owner/verdict'], ['http://example.invalid/a/b']])('the address %j is refused', (args) => {
  const { status, stderr } = spawnSync(process.execPath, ['scripts/release.mjs', ...args], {
    encoding: 'utf8',
  });
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(/^Usage/) });
});
