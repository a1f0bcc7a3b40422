// Tests that the editor, the command line and a commit hook reuse each other's results.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CLI } from '../../support/test-repository';
import { ReuseProject } from '../../support/reuse-project';
import { TestEditor } from './test-editor';

test('the editor runs nothing after the command line, and a commit hook nothing after the editor', async () => {
  const project = new ReuseProject('pytest');
  const { repository } = project;
  const log = path.join(repository.home, 'ran');
  for (const [name, value] of Object.entries(repository.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  repository.write(project.createSource('tax', '3\ndef unchanged():\n    return 0')).commit();
  repository.write({ 'tax.py': ['3', '4'] });

  expect(repository.runCli(['verify-diff']).stdout).toMatch(/^\[SAFE\]/);
  fs.rmSync(log);
  const editor = await TestEditor.start(repository.root, { cache: repository.env.VERDICT_CACHE_DIR });
  expect(await editor.verify()).toMatchObject({ verdict: 'SAFE' });
  expect(fs.existsSync(log)).toBe(false);

  repository.write({ 'tax.py': ['4', '5'] });
  expect(await editor.verify()).toMatchObject({ verdict: 'SAFE' });
  fs.rmSync(log);
  const hook = `#!/bin/sh\nexec "${process.execPath}" "${CLI}" verify-diff --staged --fail-on unproven\n`;
  fs.writeFileSync(path.join(repository.root, '.git/hooks/pre-commit'), hook, { mode: 0o755 });
  repository.git('commit', '-qam', 'Raise the tax');
  expect(fs.existsSync(log)).toBe(false);
});
