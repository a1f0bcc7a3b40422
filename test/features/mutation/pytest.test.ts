// Tests mutation with pytest's fork server: test selection, false kills, limits and cached results.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { type FileChanges, lines, TestRepository } from '../../support/test-repository';
import { verifyWithMutants, listMutantOutcomes, findMutantStatus } from './mutation-helpers';

/** All of `source` is the change. A slow, unrelated test makes Verdict select tests and not run the whole suite. */
const createProject = (source: string, tests: FileChanges) =>
  new TestRepository(
    {
      'pyproject.toml': '[project]\nname = "shop"\n',
      'tests/test_slow.py': lines('import time', 'def test_slow():', '    time.sleep(0.31)'),
      ...tests,
    },
    { 'shop.py': source },
  );
const renderTest = (...rows: string[]) =>
  lines('import shop', 'def test_shop():', ...rows.map((row) => `    ${row}`));

const FITS = lines('def fits(size, limit):', '    return size <= limit');

test('the fork server gives the same outcomes as the plain method, wherever a mutant is', async () => {
  const source = lines(
    'RATE = 2',
    'def fee(größe, log, extra=1):',
    '    if (größe):',
    '        größe += extra',
    '        log.append(f"é{größe * RATE}")',
    '    log.copy()',
    '    return größe',
    'def empty():',
    '    return list()',
  );
  const repository = createProject(source, {
    'tests/test_slow.py': '',
    'tests/test_shop.py': renderTest(
      'log = []',
      'assert shop.fee(1, log) == 2 and log',
      'assert shop.fee(0, log) == 0',
      'shop.empty()',
    ),
  });
  const fast = await verifyWithMutants(repository);
  const plain = await verifyWithMutants(
    repository.write({ 'verdict.json': '{ "mutation": { "method": "plain" } }' }),
  );
  expect([fast.methods, plain.methods]).toEqual([['warm', 'reloading'], ['plain']]);
  expect(listMutantOutcomes(fast)).toEqual(listMutantOutcomes(plain));
  expect(new Set(fast.mutants.map(({ status }) => status))).toEqual(new Set(['killed', 'survived']));
});

test('a test that does not reach a mutant is not run for it, and the search stops at the first kill', async () => {
  const renderCountingTest = (name: string, check: string) =>
    lines(
      'import os, shop',
      `def test_${name}():`,
      `    open(os.environ["TEST_HOME"] + "/${name}", "a").write("x")`,
      `    ${check}`,
    );
  const repository = createProject(FITS, {
    'tests/test_a_shop.py': renderCountingTest(
      'fits',
      'assert [shop.fits(n, 5) for n in (4, 5, 6)] == [True, True, False]',
    ),
    'tests/test_b.py': renderCountingTest('second', 'shop.fits(1, 2)'),
    'tests/test_c.py': renderCountingTest('apart', 'pass'),
  });
  expect((await verifyWithMutants(repository)).report.verdict).toBe('SAFE');
  const countRuns = (name: string) => fs.readFileSync(`${repository.home}/${name}`, 'utf8').length;
  expect([countRuns('second'), countRuns('apart')]).toEqual([1, 1]);
});

test.each<[string, string, FileChanges]>([
  [
    'a cache',
    lines(
      'seen = {}',
      'def total(a, b):',
      '    if a not in seen:',
      '        seen[a] = a + b',
      '    return seen[a]',
    ),
    {
      'tests/test_a.py': renderTest('shop.total(1, 2)'),
      'tests/test_b.py': renderTest('assert shop.total(1, 2) == 3'),
    },
  ],
  [
    'a shared fixture',
    lines('def total(a, b):', '    return a + b'),
    {
      'tests/conftest.py': lines(
        'import pytest, shop',
        '@pytest.fixture(scope="session")',
        'def three():',
        '    return shop.total(1, 2)',
      ),
      'tests/test_a.py': lines('def test_first(three):', '    pass'),
      'tests/test_b.py': lines('def test_later(three):', '    assert three == 3'),
    },
  ],
  [
    'state left by an earlier test',
    lines('def total(a, b):', '    return a + b'),
    {
      'tests/test_a.py': lines(
        'import shop',
        'got = []',
        'def test_first():',
        '    got.append(shop.total(1, 2))',
        'def test_later():',
        '    assert got == [3]',
      ),
    },
  ],
  [
    'a child process',
    lines('def total(a, b):', '    return a + b'),
    {
      'tests/test_a.py': lines(
        'import subprocess, sys',
        'def test_child():',
        '    subprocess.run([sys.executable, "-c", "import shop; assert shop.total(1, 2) == 3"], check=True)',
      ),
    },
  ],
])('a kill through %s is found', async (_, source, tests) => {
  expect(findMutantStatus(await verifyWithMutants(createProject(source, tests)), '+', '-')).toBe('killed');
});

test.each<[string, string[]]>([
  [
    'needs an earlier test',
    [
      'ready = []',
      'def test_first():',
      '    ready.append(1)',
      'def test_later():',
      '    shop.fits(1, 5)',
      '    assert ready',
    ],
  ],
  ['leaves a file behind', ['def test_file():', '    shop.fits(1, 5)', '    open("left", "x").close()']],
  [
    'needs a thread that was started at import',
    [
      'from concurrent.futures import ThreadPoolExecutor',
      'pool = ThreadPoolExecutor(1)',
      'pool.submit(int).result()',
      'def test_pool():',
      '    pool.submit(shop.fits, 1, 5).result()',
    ],
  ],
])('a test that %s causes no false kill', async (_, rows) => {
  const { mutants } = await verifyWithMutants(
    createProject(FITS, { 'tests/test_shop.py': lines('import shop', ...rows) }),
  );
  expect(new Set(mutants.map(({ status }) => status))).toEqual(new Set(['survived']));
});

test('an endless loop is stopped by the limit on hits, and a long loop is not', async () => {
  const source = lines(
    'def count(n, a, b):',
    '    step = a + b',
    '    while n > 0:',
    '        n -= step',
    '    return n',
  );
  const repository = createProject(source, {
    'tests/test_shop.py': renderTest('assert shop.count(2, 1, 1) <= 0'),
  });
  const log: string[] = [];
  const result = await repository.verify({ mutate: true, jobs: 1 }, { onLog: (text) => log.push(text) });
  expect([findMutantStatus(result, '+', '-'), findMutantStatus(result, '-=', '+=')]).toEqual([
    'timeout',
    'timeout',
  ]);
  // Only the suite and one fork server were started, so no runner had to be killed.
  expect(log.filter((text) => text.startsWith('$ '))).toHaveLength(2);

  repository.write({
    'shop.py': lines('def count(n):', '    for i in range(n):', '        last = i + n', '    return last'),
    'tests/test_shop.py': renderTest('assert shop.count(150_000)'),
  });
  expect(findMutantStatus(await verifyWithMutants(repository), '+', '-')).toBe('survived');
});

test('a mutant that uses too much memory is stopped, and is inconclusive', async () => {
  const source = lines('def pad(a, b):', '    return a - b');
  const memoryHungryTest = renderTest(
    'import time',
    'held = b"x" * (shop.pad(6, 6) * 100_000_000)',
    'time.sleep(0.6 if held else 0)',
  );
  expect(
    findMutantStatus(
      await verifyWithMutants(createProject(source, { 'tests/test_shop.py': memoryHungryTest })),
      '-',
      '+',
    ),
  ).toBe('timeout');
});

test('a kill is not reused after a change to a file that only the run of the mutant looked for', async () => {
  const switchableTest = renderTest(
    'import os',
    'assert not shop.fits(9, 5)',
    'assert shop.fits(5, 5) or os.path.exists(os.environ["TEST_HOME"] + "/lax")',
  );
  const repository = createProject(FITS, { 'tests/test_shop.py': switchableTest });
  repository.env.CI = '';
  const verify = () => repository.verify({ mutate: true, reuse: true });
  expect((await verify()).report.verdict).toBe('SAFE');
  expect((await verify()).report.reused?.mutants).toBeGreaterThan(0);

  fs.writeFileSync(`${repository.home}/lax`, '');
  expect(findMutantStatus(await verify(), '<=', '<')).toBe('survived');
});

test('tests that share a port cause no false kill in two workers', async () => {
  const serverTest = renderTest(
    'import socket, time',
    'shop.fits(1, 5)',
    'with socket.socket(socket.AF_UNIX) as port:',
    '    port.bind(path := __import__("os").environ["TEST_HOME"] + "/port")',
    '    time.sleep(0.8)',
    '    __import__("os").remove(path)',
  );
  const { mutants } = await verifyWithMutants(createProject(FITS, { 'tests/test_shop.py': serverTest }), {
    jobs: 2,
  });
  expect(new Set(mutants.map(({ status }) => status))).toEqual(new Set(['survived']));
});

test('a mutant is killed by a test that fails only in the second step of the command', async () => {
  const repository = createProject(FITS, {
    'tests/test_shop.py': renderTest('import sys', 'assert shop.fits(1 + ("-v" in sys.argv), 2)'),
  });
  const testCommand = 'python -m pytest && python -m pytest -v';
  const result = await verifyWithMutants(repository, { testCommand });
  expect(findMutantStatus(result, '<=', '<')).toBe('killed');
});
