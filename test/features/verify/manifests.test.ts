// Tests that changed dependencies are compared with what is installed, and with what the tests load.
import { expect, test } from 'vitest';
import {
  createNodeProject,
  createPackageJson,
  PYTHON_SHOP,
  SAFE_EDIT,
  SHOP_JS,
  SHOP_PY,
} from '../../support/shop-projects';
import { type FileChanges, TestRepository } from '../../support/test-repository';

function createNodeRepository(before: object, after: object, change: FileChanges = {}): TestRepository {
  const manifest = (fields: object) => ({
    'package.json': createPackageJson({ scripts: { test: 'node --test' }, ...fields }),
  });
  const project = createNodeProject(`require('used');\nrequire('dropped');\n${SHOP_JS}`);
  const packages = ['used', 'idle', 'old', 'dropped', 'tool'].flatMap((name) => [
    [`node_modules/${name}/package.json`, '{ "version": "2.1.0" }'],
    [`node_modules/${name}/index.js`, ''],
  ]);
  return new TestRepository(
    { ...project, ...manifest(before) },
    { ...manifest(after), ...Object.fromEntries(packages), ...change },
  );
}

test('a bump that is installed and loaded is SAFE, with its lock file and a development tool', async () => {
  const lock = JSON.stringify({ packages: { 'node_modules/used': { version: '2.1.0' } } });
  const after = { dependencies: { used: '^2' }, devDependencies: { tool: '~2.1' } };
  const repository = createNodeRepository({ dependencies: { used: '^1' } }, after, {
    'package-lock.json': lock,
  });
  expect((await repository.verify()).report.verdict).toBe('SAFE');
});

test('each dependency that the run does not show is named, with its remedy', async () => {
  const repository = createNodeRepository(
    { dependencies: { dropped: '2' } },
    { dependencies: { idle: '2', old: '^3' } },
  );
  const { report, obstacle } = await repository.verify();
  expect(report.reasonCodes).toEqual(['coverage-unknown']);
  expect(report.reason).toContain('asks for old ^3 (2.1.0 is installed). Run `npm install`');
  expect(report.reason).toContain('No passing test loads idle');
  expect(report.reason).toContain('shop.js imports dropped');
  expect(obstacle?.fix).toMatchObject({ kind: 'run', command: 'npm install' });
});

test('in Python a package counts if the project loads it, and not if only the runner does', async () => {
  const base = { ...PYTHON_SHOP, 'shop.py': `import pip\n${SHOP_PY}` };
  const change: FileChanges = {
    'shop.py': SAFE_EDIT,
    'requirements.txt': 'pip>=1\npluggy>=1\npytest==1.0\n',
  };
  const { reason } = (await new TestRepository(base, change).verify()).report;
  expect(reason).toMatch(
    /^requirements.txt asks for pytest 1.0 \(\S+ is installed\).* -r requirements.txt.* loads pluggy, /,
  );
});

test('a setting of the runner that hides a warning is a weakened test', async () => {
  const base = { ...PYTHON_SHOP, 'pytest.ini': '[pytest]\nfilterwarnings = error\n' };
  const warns: [string, string] = ['return price', '__import__("warnings").warn("old")\n    return price'];
  const { report } = await new TestRepository(base, {
    'shop.py': warns,
    'pytest.ini': '[pytest]\n',
  }).verify();
  expect(report.reasonCodes).toEqual(['tests-weakened']);
});
