// Tests probes in real runs: kind counts as covered, and that probes do not change kind the code does.
import { describe, expect, test } from 'vitest';
import {
  createPackageJson,
  NODE_SHOP,
  createNodeProject,
  PYTHON_SHOP,
  createPytestProject,
  SAFE_EDIT,
  SAFE,
  SHOP_PY,
  SHOP_TS,
  UNTESTED_EDIT,
} from '../../support/shop-projects';
import { type FileChanges, lines, listNonAuditFindings, TestRepository } from '../../support/test-repository';

/** Verifies `file` as all new. A line that ends in `missed: …` must get those findings, and other lines none. */
async function expectMarkedFindings(file: string, project: FileChanges) {
  const source = project[file] as string;
  const verification = await new TestRepository({ ...project, [file]: '' }, { [file]: source }).verify();
  const expected = source.split('\n').flatMap(
    (line, index) =>
      /missed: (.*)/
        .exec(line)?.[1]
        ?.split(', ')
        .map((kind) => `${index + 1} ${kind}`) ?? [],
  );
  const found = listNonAuditFindings(verification).map((finding) =>
    finding.code === 'untaken-branch'
      ? `${finding.line} ${finding.arm}`
      : `${finding.range.start.line} statement`,
  );
  expect(found.sort()).toEqual(expected.sort());
  expect(['uncovered', 'branch-untaken']).toEqual(expect.arrayContaining(verification.report.reasonCodes));
}

test('reports every kind of missed statement and branch in Python', () =>
  expectMarkedFindings(
    'shop.py',
    createPytestProject(
      `"""Doc."""
from __future__ import annotations
import asyncio


def called(x, *, é="é"): "Doc."; y = "é" if x else "è"; return y  # missed: false
def never(): pass  # missed: statement, statement


class Basket:
    __slots__ = ()

    def __total(self, items):
        for item in items:  # missed: loop end
            if item < 0:  # missed: true
                continue  # missed: statement
            elif item > 9:
                break
        else:
            return None  # missed: statement
        while items:
            items = items[1:]
        try:
            int("x")
            return 1  # missed: statement
        except KeyError:  # missed: statement
            raise  # missed: statement
        except ValueError:
            pass
        return [i or 5 for i in (1, 2) if i > 0], f"{1 if items else 2}"  # missed: right operand, filter false, true

    def total(self):
        return self.__total([1, 10])


async def later():
    unused = (i for i in [1]), lambda: 1  # missed: comprehension body, function body
    return len(unused)


result = asyncio.run(later())
`,
      'assert (shop.called(1), shop.called.__doc__, shop.__doc__) == ("é", "Doc.", "Doc.")',
      'assert shop.Basket().total() == ([1, 2], "2")',
    ),
  ));

test('reports every kind of missed statement and branch in JavaScript', () =>
  expectMarkedFindings(
    'shop.js',
    createNodeProject(
      `#!/usr/bin/env node
'use strict'
const strict = function () { return this === undefined }
const named = ({ f = () => {}, n = 1 } = {}) => f.name + n // missed: default value, function body, default value
function never() {} // missed: statement
class Basket extends Array {
  static kind = 'basket'
  size = () => 1 // missed: function body
  constructor() { super(); this.made = true }
  get unread() { return 1 } // missed: statement, statement
}
function loops(items) {
  let seen = ''
  outer: for (const item of items) { // missed: loop end
    for (let i = 0; i < 3; i++) // missed: loop end
      if (item > 1) break outer; else if (i) continue outer
    seen += 'never' // missed: statement
  }
  do seen += 'x'; while (seen.length < 2)
  if (seen) if (!seen) seen = 'dangling' // missed: false, true, statement
  ;[1].forEach(function () { seen += '!' })
  return seen
}
function pick(key) {
  switch (key) { // missed: case 2, no case
    case 1:
    case 2: // missed: statement
      return key ?? 0 // missed: right operand
  }
}
function parse(text) {
  try {
    JSON.parse(text)
    return 'parsed' // missed: statement
  } catch {
    return text ? 'bad' : 'empty' // missed: false
  }
}
const chain = (a, b) => [a?.list.concat?.(1), b?.[0].c] // missed: optional chain
chain({ list: [] })
module.exports = { strict, named, never, Basket, loops, pick, parse }
`,
      'const { strict } = shop;',
      "assert.deepEqual([strict(), shop.named({ n: 2 }), new shop.Basket().size.name], [true, 'f2', 'size']);",
      "assert.deepEqual([shop.loops([1, 2]), shop.pick(1), shop.parse('{')], ['xx!', 1, 'bad']);",
      "assert.equal(require('vm').runInNewContext(`(${shop.pick})(1)`), 1);",
    ),
  ));

describe('code that runs in a child process is covered', () => {
  test.each([
    ['a script', '[sys.executable, "bin/tool.py"]'],
    ['a module', '[sys.executable, "-m", "bin.tool"]'],
    ['with an empty environment', '[sys.executable, "bin/tool.py"], env={}'],
    ['in isolated mode', '[sys.executable, "-I", "bin/tool.py"]'],
    ['through a shell', '"python bin/tool.py", shell=True'],
  ])('%s', async (_name, call) => {
    const base = {
      'bin/tool.py': 'import os\nprint(1 + 2, flush=True)\nos._exit(0)\n',
      'test_tool.py': lines(
        'import subprocess, sys',
        'def test_tool():',
        `    assert int(subprocess.check_output(${call})) == 3`,
      ),
    };
    expect(
      await new TestRepository(base, { 'bin/tool.py': ['1 + 2', '2 + 1'] }).verifyAndSummarize(),
    ).toEqual(SAFE);
  });

  test('in Node, with an empty environment', async () => {
    const base = createNodeProject(
      'if (require.main === module) {\n  console.log(1 + 2);\n}\n',
      "assert.equal(+require('child_process').execFileSync(process.execPath, ['shop.js'], { env: {} }), 3);",
    );
    expect(await new TestRepository(base, { 'shop.js': ['1 + 2', '2 + 1'] }).verifyAndSummarize()).toEqual(
      SAFE,
    );
  });
});

test("coverage is measured under xdist and the project's own --cov", async () => {
  const base = {
    ...PYTHON_SHOP,
    'pytest.ini': '[pytest]\naddopts = -p xdist -p pytest_cov -n 2 --cov=shop --cov-fail-under=50\n',
  };
  expect(await new TestRepository(base, { 'shop.py': SAFE_EDIT }).verifyAndSummarize()).toEqual(SAFE);
});

test('a fixture is covered, even in a plugin that pytest compiles itself', async () => {
  const base = {
    'plugin.py': lines('import pytest', '@pytest.fixture', 'def three():', '    return 1 + 2'),
    'test_a.py': lines('pytest_plugins = ["plugin"]', 'def test_a(three):', '    assert three == 3'),
  };
  expect(await new TestRepository(base, { 'plugin.py': ['1 + 2', '2 + 1'] }).verifyAndSummarize()).toEqual(
    SAFE,
  );
});

test('a command may set PYTHONPATH itself', async () => {
  const base = { 'code/shop.py': SHOP_PY, 'tests/test_shop.py': PYTHON_SHOP['tests/test_shop.py']! };
  // Windows has no shims that would put the runtime back, so there a command must add to the variable.
  const testCommand =
    process.platform === 'win32' ? 'set PYTHONPATH=%PYTHONPATH%;code&& pytest' : 'PYTHONPATH=code pytest';
  expect(
    await new TestRepository(base, { 'code/shop.py': SAFE_EDIT }).verifyAndSummarize({ testCommand }),
  ).toEqual(SAFE);
});

test('a build step carries the probes, and a stale build is noticed', async () => {
  const base = (test: string) => ({
    'package.json': createPackageJson({ scripts: { test } }),
    'tsconfig.json': JSON.stringify({
      compilerOptions: {
        strict: true,
        module: 'node16',
        rootDir: 'src',
        outDir: 'dist',
        types: [],
        lib: ['es5'],
      },
      include: ['src'],
    }),
    'src/shop.ts': SHOP_TS,
    'dist/shop.js': NODE_SHOP['shop.js']!,
    'shop.test.js': (NODE_SHOP['shop.test.js'] as string).replace('./shop', './dist/shop'),
  });
  expect(
    await new TestRepository(base('tsc && node --test'), { 'src/shop.ts': SAFE_EDIT })
      .withNodeModules()
      .verifyAndSummarize(),
  ).toEqual(SAFE);
  const { report } = await new TestRepository(base('node --test'), { 'src/shop.ts': SAFE_EDIT }).verify();
  expect([report.reasonCode, report.reason]).toEqual([
    'coverage-unknown',
    expect.stringContaining('dist/shop.js'),
  ]);
});

test('a format check in the test command sees the code without probes', async () => {
  const base = {
    ...NODE_SHOP,
    '.prettierrc': '{}',
    'package.json': createPackageJson({ scripts: { test: 'prettier --check shop.js && node --test' } }),
  };
  expect(
    await new TestRepository(base, { 'shop.js': SAFE_EDIT }).withNodeModules().verifyAndSummarize(),
  ).toEqual(SAFE);
});

describe('coverage exclusions', () => {
  test.each([
    ['.coveragerc', '[report]\nexclude_also =\n    # Refunds\n    def refund\n'],
    ['setup.cfg', '[coverage:report]\nexclude_lines = ^\\s*return 0|-amount\n'],
    ['pyproject.toml', '[tool.coverage.report]\nexclude_also = ["def ref.nd"]\n'],
  ])('are read from %s', async (file, text) => {
    const repository = new TestRepository({ ...PYTHON_SHOP, [file]: text }, { 'shop.py': SAFE_EDIT }).write({
      'shop.py': UNTESTED_EDIT,
    });
    expect(await repository.verifyAndSummarize()).toEqual([...SAFE, 'excluded shop.py:6']);
  });

  test('prove nothing, and are pointed out when the change adds them', async () => {
    const { report } = await new TestRepository(PYTHON_SHOP, {
      'shop.py': ['0 - amount', '-amount  # pragma: no cover'],
    }).verify();
    expect(report.reasonCode).toBe('nothing-to-attest');
    expect(report.missingTests).toEqual([
      { file: 'shop.py', hint: 'review shop.py:6 by hand: this change excludes it from coverage' },
    ]);
  });
});
