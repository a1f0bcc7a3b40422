// Verifications of projects that state their own way to test, or that have a second suite.
import { expect, test } from 'vitest';
import { findOtherSuiteFiles } from '../../../server/src/features/verify/suite/other-suite-files';
import { readVerificationInput } from '../../../server/src/features/verify/verification-input';
import type { VerifyRequest } from '../../../server/src/model/verification';
import { type FileChanges, lines, TestRepository } from '../../support/test-repository';

test('doctests and variables that only tox names are part of the suite', async () => {
  const repository = new TestRepository(
    {
      'shop.py': lines(
        'def total(price, count):',
        '    """',
        '    >>> total(2, 3)',
        '    6',
        '    """',
        '    return price * count',
      ),
      'tests/test_shop.py': lines(
        'import os, shop',
        'def test_total():',
        '    assert shop.total(2, int(os.environ["COUNT"])) == 4',
      ),
      'tox.ini': lines(
        '[testenv]',
        'setenv = COUNT = 2',
        'commands =',
        '    pip install no-such-package',
        '    coverage run -m pytest',
        '    python -m doctest shop.py',
      ),
    },
    { 'shop.py': ['price * count', 'count * price'] },
  );
  const { report } = await repository.verify();
  expect([report.verdict, report.testScope.scope]).toEqual(['SAFE', 'full']);
  expect(report.notes).toEqual([
    'The test command comes from tox.ini (py), without `pip install no-such-package`.',
  ]);

  repository.write({ 'shop.py': ['count * price', 'count + price'] });
  expect((await repository.verify()).report).toMatchObject({
    verdict: 'UNSAFE',
    reason: expect.stringContaining('doctest'),
  });
});

test('a variable that the change adds cannot skip a failing test unnoticed', async () => {
  const repository = new TestRepository(
    {
      'shop.py': lines('def total(price, count):', '    return price * count'),
      'test_shop.py': lines(
        'import os, pytest, shop',
        'def test_runs():',
        '    shop.total(1, 1)',
        '@pytest.mark.skipif("QUICK" in os.environ, reason="slow")',
        'def test_total():',
        '    assert shop.total(2, 3) == 6',
      ),
      'noxfile.py': lines('import nox', '@nox.session', 'def tests(session):', '    session.run("pytest")'),
    },
    {
      'shop.py': ['price * count', 'price + count'],
      'noxfile.py': ['"pytest"', '"pytest", env={"QUICK": "1"}'],
    },
  );
  const { report } = await repository.verify();
  expect(report.reasonCode).toBe('tests-weakened');
  expect(report.reason).toContain('test_shop.py::test_total (skipped)');
});

const nodeTest = (title: string, from: string): string =>
  lines(
    "import assert from 'node:assert';",
    "import { test } from 'node:test';",
    `import { total } from '${from}';`,
    `test('${title}', () => assert.equal(total(2, 3), 6));`,
  );
const playwrightTest = (title: string): string =>
  lines(
    "import { test } from '@playwright/test';",
    `test('${title}', ({ page }) => page.goto('/${title}'));`,
  );
const TOTAL = lines('export function total(price, count) {', '  return price * count;', '}');

const APPLICATION: FileChanges = {
  'package.json': JSON.stringify({
    type: 'module',
    scripts: { test: 'node --test src/*.test.js && playwright test' },
    devDependencies: { '@playwright/test': '1' },
  }),
  'src/shop.js': TOTAL,
  'src/shop.test.js': nodeTest('total', './shop.js'),
  'src/cart.test.js': nodeTest('cart', './shop.js'),
  'e2e/home.spec.js': playwrightTest('home'),
};

test("Playwright's tests are another suite, unless the change moves tests there", async () => {
  const repository = new TestRepository(APPLICATION, {
    'src/shop.js': ['price * count', 'count * price'],
    'e2e/login.spec.js': playwrightTest('login'),
    'e2e/home.spec.js': playwrightTest('start'),
  });
  const { report } = await repository.verify();
  expect(report.verdict, report.reason).toBe('SAFE');
  expect(report.notes.join()).toMatch(
    /`playwright test`.*change to e2e\/home\.spec\.js and e2e\/login\.spec\.js was not run/,
  );

  repository.write({ 'src/cart.test.js': null, 'e2e/cart.spec.js': playwrightTest('cart') });
  expect((await repository.verify()).report.testScope.signals).toEqual([
    'the change moves tests to e2e/cart.spec.js, which only Playwright runs',
  ]);
});

test('a second configuration is another suite, unless the change leaves its files to it', async () => {
  const config = (settings: object): string => `module.exports = ${JSON.stringify(settings)};\n`;
  const files = {
    'jest.config.js': config({}),
    'jest.e2e.config.js': config({ testMatch: ['<rootDir>/e2e/*.test.js'] }),
    'e2e/home.test.js': "test('home', () => {});\n",
  };
  const findSignals = async (edits: Record<string, string>): Promise<string[]> => {
    const repository = new TestRepository(files, edits);
    const request = {
      folder: repository.root,
      mode: { kind: 'working-tree' },
      overrides: {},
    } as VerifyRequest;
    const { change } = await readVerificationInput(request, new AbortController().signal);
    const { owned, signals } = await findOtherSuiteFiles(['e2e/home.test.js'], ['src/shop.test.js'], change);
    expect([...owned]).toEqual(['e2e/home.test.js']);
    return signals;
  };
  expect(await findSignals({ 'jest.config.js': config({ verbose: true }) })).toEqual([]);
  expect(await findSignals({ 'jest.config.js': config({ testPathIgnorePatterns: ['e2e'] }) })).toEqual([
    'the change moves tests to e2e/home.test.js, which only jest.e2e.config.js runs',
  ]);
});
