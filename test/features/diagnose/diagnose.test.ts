// Runs `verdict diagnose` on a small pytest project.
import { expect, test } from 'vitest';
import { createPytestProject } from '../../support/shop-projects';
import { lines, TestRepository } from '../../support/test-repository';
import { runJsonCommand } from '../../support/json-cli';

const SHOP = lines(
  'def fits(size, limit):',
  '    return size <= limit',
  'def weigh(items):',
  '    total = 0',
  '    for item in items:',
  '        total += item',
  '        total += 1',
  '    return total * 2',
);

test('diagnose counts behaviors, writes nothing, and traces once until a file changes', async () => {
  const repository = new TestRepository(
    createPytestProject(SHOP, 'assert shop.fits(1, 5) and not shop.fits(9, 5)'),
  );
  const before = repository.hashFiles();
  const fits = await runJsonCommand(repository, ['diagnose', 'shop.py::fits', '--learn']);
  expect(fits).toMatchObject({
    behaviors: { total: 2, pinned: 1, crashOnly: 0, unpinned: 1 },
    unpinned: [{ hint: expect.stringContaining('size == limit') }],
    next: 'verdict converge shop.py::fits',
    steps: expect.stringContaining('Finding the tests'),
  });
  expect(fits.learned[0]).toEqual({ kind: 'boundary', tested: 1, survived: 1 });

  const weigh = await runJsonCommand(repository, ['diagnose', 'shop.py::weigh']);
  expect(weigh).toMatchObject({
    behaviors: { pinned: 0 },
    unreached: [{ line: 3 }],
    seams: [{ line: 5, endLine: 7 }],
  });
  expect(weigh.steps).not.toContain('Finding the tests');
  expect(repository.hashFiles()).toEqual(before);

  repository.write({ 'tests/test_shop.py': ['(1, 5)', '(7, 5)'] });
  const red = await runJsonCommand(repository, ['diagnose', 'shop.py::fits']);
  expect(red).toMatchObject({ status: 1, obstacle: expect.stringContaining('test_shop failed') });
  expect(red.steps).toContain('Finding the tests');
});

test('a trace that exceeds its budget is reported as a limit, not as a finding', async () => {
  const repository = new TestRepository(createPytestProject(SHOP, '__import__("time").sleep(60)'));
  const { behaviors, unmeasured, limits, next } = await runJsonCommand(repository, [
    'diagnose',
    'shop.py::fits',
    '--trace-budget',
    '0.5',
  ]);
  expect([behaviors.total, unmeasured.length]).toEqual([0, 2]);
  expect(limits[0]).toContain('limit of measurement');
  expect(next).toContain('--trace-budget 0');
});
