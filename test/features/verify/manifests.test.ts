// Tests that changed dependencies are compared with what is installed, and with what the tests load.
import { expect, test } from 'vitest';
import {
  BREAKING_EDIT,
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
  const project = createNodeProject(
    `require('used');\nrequire('dropped');\n${SHOP_JS}`,
    'assert.equal(shop.total(2, 3), 6);',
  );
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

test('a failure is not held against a change whose new dependency is not installed', async () => {
  const { report, obstacle } = await new TestRepository(PYTHON_SHOP, {
    'requirements-dev.txt': 'pytest-clock>=2\nruff\n',
    'tests/test_clock.py': 'def test_now(clock):\n    assert clock\n',
  }).verify();
  expect(report.reasonCodes).toEqual(['coverage-unknown']);
  expect(report.reason).toContain('asks for pytest-clock >=2 (not installed). Run');
  expect(obstacle?.fix).toMatchObject({ kind: 'run' });
});

test('an old version explains a failure only if the run loaded it, and a linter or an unrelated lock entry never', async () => {
  const lock = JSON.stringify({ packages: { 'node_modules/absent': { version: '1.0.0' } } });
  const verifyBroken = async (dependencies: object) => {
    const after = { dependencies, devDependencies: { 'eslint-plugin-shop': '1' } };
    const repository = createNodeRepository({}, after, {
      'shop.js': BREAKING_EDIT,
      'package-lock.json': lock,
    });
    return (await repository.verify()).report;
  };
  expect((await verifyBroken({ idle: '^3' })).reason).toMatch(/^1 test fails with this change/);
  expect((await verifyBroken({ used: '^3' })).reason).toContain('asks for used ^3 (2.1.0 is installed). Run');
});

test('a removed dependency that the project still needs is named, whether it is installed or not', async () => {
  const project = (required: string, optional: string) =>
    `[project]\nname = "shop"\ndependencies = ["pip", ${required}]\noptional-dependencies.fast = [${optional}]\n`;
  const { reason } = (
    await new TestRepository(
      {
        ...PYTHON_SHOP,
        'pyproject.toml': project('"Pillow", "django-price-tags", "soap-client", "speedy", "lazy"', ''),
        'requirements.txt': 'pip\n',
        'uv.lock': '[[package]]\nname = "pip"\nversion = "1"\n',
        Dockerfile: 'RUN pip install -r requirements.txt\n',
        'jobs.py': 'import speedy, suds\ndef run():\n    import PIL, lazy\n',
        'production.py': 'APPS = ["pricetags.apps.Config"]\n',
      },
      { 'pyproject.toml': project('', '"speedy", "lazy"'), 'requirements.txt': null, 'uv.lock': '' },
    ).verify()
  ).report;
  expect(reason).toContain('jobs.py imports pillow');
  expect(reason).toContain('production.py names "pricetags.apps.Config"');
  expect(reason).toContain('jobs.py imports suds, which nothing installed or declared provides');
  expect(reason).toContain('jobs.py always imports speedy');
  expect(reason).toContain('uv.lock no longer lists pip');
  expect(reason).toContain('requirements.txt is gone, but Dockerfile still names it');
  expect(reason).not.toContain('lazy');
});

test('a new version runs the suite only if code names the manifest', async () => {
  const verifyBump = async (check: string) => {
    const change: FileChanges = { 'package.json': ['"private"', '"version":"2","private"'] };
    return (await new TestRepository(createNodeProject(SHOP_JS, check), change).verify()).report;
  };
  expect((await verifyBump('assert(shop);')).reason).toContain('no test was run');
  expect((await verifyBump("assert(!require('./package').version);")).verdict).toBe('UNSAFE');
});
