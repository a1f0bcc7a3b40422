// Tests that Verdict writes by varying existing ones, for the clients, mocks and renderers of applications.
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { readProjectFile, runJsonCommand } from '../support/json-cli';
import { TestRepository } from '../support/test-repository';
import { UNTESTED_NODE_CASES, UNTESTED_PYTHON_CASES } from './first-test-projects';
import { addToPath, INSTALLERS } from './installers';
import {
  NODE_CASES,
  NODE_PACKAGES,
  NODE_SETTINGS,
  PYTHON_CASES,
  PYTHON_PACKAGES,
  type WritingCase,
} from './written-test-projects';

async function check(
  repository: TestRepository,
  { name, target, files, faults, patterns }: WritingCase,
  command: string,
) {
  repository.write(files).stage();
  const passes = async () =>
    !(await execa(command, { cwd: repository.root, env: repository.env, shell: true, reject: false })).failed;
  const { written } = await runJsonCommand(repository, ['converge', target]);
  const text = written.map((file: string) => readProjectFile(repository, file)).join('\n');
  for (const pattern of patterns) expect.soft(text, name).toMatch(pattern);
  expect.soft(await passes(), `${name}: ${command}\n${text}`).toBe(true);

  const [source = ''] = target.split('::');
  for (const fault of faults) {
    repository.write({ [source]: fault });
    expect.soft(await passes(), `${name}: ${fault.join(' -> ')}\n${text}`).toBe(false);
    repository.write({ [source]: files[source] ?? '' });
  }
  repository.stage().git('reset', '--hard', '--quiet');
}

test('Python', async () => {
  const repository = new TestRepository({});
  const environment = path.join(repository.home, 'environment');
  await execa('python3', ['-m', 'venv', environment]);
  await execa(path.join(environment, 'bin/pip'), ['install', '--quiet', ...PYTHON_PACKAGES]);
  addToPath(repository, path.join(environment, 'bin'));
  // Each fault is written within a second of the last run, which cached bytecode would hide.
  repository.env.PYTHONDONTWRITEBYTECODE = '1';
  for (const each of [...UNTESTED_PYTHON_CASES, ...PYTHON_CASES]) {
    const settings = each.files['pyproject.toml'] ?? '';
    const commands = [
      'manage.py' in each.files ? 'python manage.py test' : 'pytest -q',
      ...(settings.includes('ruff') ? ['ruff format --check test_*.py'] : []),
      ...(settings.includes('mypy') ? ['mypy test_*.py'] : []),
    ];
    await check(repository, each, commands.join(' && '));
  }
});

test('JavaScript and TypeScript', async () => {
  const repository = new TestRepository(NODE_SETTINGS);
  await INSTALLERS.npm(repository, ['--legacy-peer-deps', ...NODE_PACKAGES]);
  repository.commit();
  for (const each of [...NODE_CASES, ...UNTESTED_NODE_CASES]) {
    const typeCheck = 'npx tsc --noEmit --strict --skipLibCheck --module preserve --target es2022 src/*.ts';
    await check(repository, each, each.target.includes('.ts::') ? `npm test && ${typeCheck}` : 'npm test');
  }
});
