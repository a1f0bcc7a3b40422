// Tests the verdict on changes that remove code, and on those that touch only tests.
import { describe, expect, test } from 'vitest';
import {
  NODE_SHOP,
  createNodeProject,
  PYTHON_SHOP,
  createPytestProject,
  SAFE_EDIT,
  SAFE,
  SHOP_JS,
  SHOP_PY,
} from '../../support/shop-projects';
import { type FileChanges, TestRepository } from '../../support/test-repository';

const REFUND = '\n\ndef refund(amount):\n    return 0 - amount\n';

/** Also makes a covered edit to `total`, so that the change is SAFE but for the removal. */
const verifyRemoval = (base: FileChanges, text: string, file = 'shop.py') =>
  new TestRepository(base, { [file]: SAFE_EDIT }).write({ [file]: [text, ''] }).verifyAndSummarize();
const createShopWith = (code: string, ...checks: string[]) =>
  createPytestProject(SHOP_PY + code, 'assert shop.total(2, 3) == 6', ...checks);

describe('removed code', () => {
  const GUARD = '    if x < 0:\n        raise ValueError\n';

  test('is not removed if it moves into a new function that is called in its place', async () => {
    const base = createShopWith(`def root(x):\n    x = int(x)\n${GUARD}    return x\n`, 'shop.root(1)');
    const moved = `def whole(x):\n    x = int(x)\n${GUARD}    return x\ndef root(x):\n    x = whole(x)\n    return x\n`;
    const { report } = await new TestRepository(base, { 'shop.py': SHOP_PY + moved }).verify();
    expect(report.reasonCodes).toEqual(['uncovered', 'branch-untaken']);
  });

  test('is unproven if no test ran it', async () => {
    expect(
      await verifyRemoval(createShopWith(`def root(x):\n${GUARD}    return x\n`, 'shop.root(1)'), GUARD),
    ).toEqual(['UNPROVEN removal-unproven', 'unproven-removal shop.py:8']);
    const guard = '  if (price < 0) throw new Error();\n';
    const base = createNodeProject(
      SHOP_JS.replace('  return price', `${guard}  return price`),
      'shop.total(1, 1);',
    );
    expect(await verifyRemoval(base, guard, 'shop.js')).toEqual([
      'UNPROVEN removal-unproven',
      'unproven-removal shop.js:2',
    ]);
  });

  test('is proven if tests ran it and pass without it', async () => {
    expect(
      await verifyRemoval(
        createShopWith('def root(x):\n    x = +x\n    return x\n', 'shop.root(1)'),
        '    x = +x\n',
      ),
    ).toEqual(SAFE);
  });

  test('needs no proof if it is a definition that nothing uses', async () => {
    expect(await verifyRemoval(createShopWith('def other(refund):\n    return refund\n'), REFUND)).toEqual(
      SAFE,
    );
  });

  test.each<[string, FileChanges, string, string?]>([
    ['a function that this file calls', createShopWith('def other():\n    return refund(1)\n'), REFUND],
    ['a function that another imports', { ...PYTHON_SHOP, 'tool.py': 'from shop import refund\n' }, REFUND],
    [
      'a function that another reaches through the module',
      { ...PYTHON_SHOP, 'tool.py': 'import shop as s\ns.refund(1)\n' },
      REFUND,
    ],
    [
      'an import that tests ran and that is still used',
      createShopWith('import os\ndef other():\n    return os.sep\n'),
      'import os\n',
    ],
    [
      'a constant that is still used',
      createShopWith('LIMIT = 1\ndef other():\n    return LIMIT\n'),
      'LIMIT = 1\n',
    ],
    [
      'a function that a star import brought',
      { ...PYTHON_SHOP, 'tool.py': 'from shop import *\nrefund(1)\n' },
      REFUND,
    ],
    [
      'a class attribute that is still read',
      createShopWith('class A:\n    LIMIT = 1\n    def f(self): return self.LIMIT\n'),
      '    LIMIT = 1\n',
    ],
    [
      'a method that an untested one still calls',
      createShopWith(
        'class A:\n    def size(self): return 1\n    def big(self): return self.size() > 1\n',
        'getattr(shop.A(), "size", int)()',
      ),
      '    def size(self): return 1\n',
    ],
    [
      'a submodule that is still used',
      createShopWith('import xml.sax\nimport xml.dom\ndef other():\n    return xml.dom.Node\n'),
      'import xml.dom\n',
    ],
    [
      'an entry point',
      { ...PYTHON_SHOP, 'pyproject.toml': '[project.scripts]\nback = "shop:refund"\n' },
      REFUND,
    ],
    [
      'an override',
      createShopWith('class A(dict):\n    x = 1\n    def get(self): return 1\n'),
      '    def get(self): return 1\n',
    ],
    [
      'a registration',
      createShopWith('import atexit\n@atexit.unregister\ndef bye(): pass\n'),
      '@atexit.unregister\ndef bye(): pass\n',
    ],
    [
      'an export that another requires',
      { ...NODE_SHOP, 'tool.js': "const { refund } = require('./shop');\n" },
      SHOP_JS.slice(SHOP_JS.indexOf('exports.refund')),
      'shop.js',
    ],
  ])('is unproven if it is %s', async (_name, base, text, file) => {
    expect((await verifyRemoval(base, text, file))[0]).toBe('UNPROVEN removal-unproven');
  });

  test('is unproven if an import is left to the type checker and still used', async () => {
    const repository = new TestRepository(
      createShopWith('TYPE_CHECKING = False\nimport os\ndef other():\n    return os.sep\n'),
      { 'shop.py': SAFE_EDIT },
    );
    expect(
      (
        await repository
          .write({ 'shop.py': ['import os', 'if TYPE_CHECKING:\n    import os'] })
          .verifyAndSummarize()
      )[0],
    ).toBe('UNPROVEN removal-unproven');
  });

  test('is unproven if it is a file that an entry point names', async () => {
    const base = {
      ...PYTHON_SHOP,
      'pyproject.toml': '[project.scripts]\nshop = "cli:main"\n',
      'cli.py': 'def main(): pass\n',
    };
    expect(
      (await new TestRepository(base, { 'shop.py': SAFE_EDIT, 'cli.py': null }).verifyAndSummarize())[0],
    ).toBe('UNPROVEN removal-unproven');
  });

  test('proves nothing when it is the whole change', async () => {
    expect(await new TestRepository(PYTHON_SHOP, { 'shop.py': [REFUND, ''] }).verifyAndSummarize()).toEqual([
      'UNPROVEN nothing-to-attest',
    ]);
  });
});

describe('a change of tests alone', () => {
  test('is SAFE when they ran and passed', async () => {
    expect(
      await new TestRepository(PYTHON_SHOP, {
        'tests/test_new.py': 'def test_new(): pass\n',
      }).verifyAndSummarize(),
    ).toEqual(SAFE);
  });

  test.each([
    ['skipped', 'tests/test_new.py', 'import pytest\n@pytest.mark.skip\ndef test_new(): pass\n'],
    [
      'not collected',
      'tests/test_new.py',
      'class TestNew:\n    def __init__(self): pass\n    def test_new(self): pass\n',
    ],
    ['a helper that nothing uses', 'tests/manual/load.py', 'broken()\n'],
    ['a fixture that nothing reads', 'cypress/fixtures/user.json', '{ "name": "a" }\n'],
  ])('is no evidence when they are %s', async (_name, file, text) => {
    expect(await new TestRepository(PYTHON_SHOP, { [file]: text }).verifyAndSummarize()).toEqual([
      'UNPROVEN nothing-to-attest',
    ]);
  });

  test('is SAFE when it edits a fixture that a passing test reads', async () => {
    const base = {
      ...PYTHON_SHOP,
      'tests/names.txt': 'a\n',
      'tests/test_names.py':
        'from pathlib import Path\ndef test_names(): assert Path("tests/names.txt").read_text()\n',
    };
    expect(await new TestRepository(base, { 'tests/names.txt': 'b\n' }).verifyAndSummarize()).toEqual(SAFE);
  });
});
