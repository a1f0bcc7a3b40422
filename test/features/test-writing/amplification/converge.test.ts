// Writes tests for code that needs a fixture, under a real runner. test/toolchains has the clients and renderers.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readProjectFile, runJsonCommand } from '../../../support/json-cli';
import { lines, TestRepository } from '../../../support/test-repository';

test('copies the test with its fixture, and lets no copy use the network or change a file', async () => {
  const repository = new TestRepository({
    'pytest.ini': lines('[pytest]', 'pythonpath = .'),
    'orders.py': lines(
      'import os, socket',
      'def place(mailer, amount):',
      '    if amount == 7:',
      '        socket.getaddrinfo("192.0.2.1", 80)  # verdict: no mutate',
      // A mutant of this condition may delete a temporary file.
      '    if amount == 8:  # verdict: no mutate',
      '        os.remove(os.environ["TEMPORARY"])  # verdict: no mutate',
      '    if amount == 9:',
      '        os.remove("pytest.ini")  # verdict: no mutate',
      '    if amount > 100:',
      '        mailer.send("large")',
    ),
    'test_orders.py': lines(
      'from unittest.mock import Mock',
      'import pytest',
      'from orders import place',
      '@pytest.fixture',
      'def mailer():',
      '    return Mock()',
      'def test_place(mailer):',
      '    assert place(mailer, 20) is None',
    ),
  });
  const temporary = path.join(repository.home, 'keep.txt');
  fs.writeFileSync(temporary, '');
  repository.env.TEMPORARY = temporary;
  const { written, residuals } = await runJsonCommand(repository, ['converge', 'orders.py::place', '--fast']);

  expect(written).toEqual(['test_orders.py']);
  expect(readProjectFile(repository, 'test_orders.py')).toMatch(
    /def test_pinned_place_calls_send_with_amount_101\(mailer\):\n {4}place\(mailer, 101\)\n {4}mailer.send.assert_called_once_with\("large"\)/,
  );
  expect(residuals).toContainEqual(
    expect.objectContaining({ line: 3, reason: expect.stringContaining('use the network') }),
  );
  expect(residuals).toContainEqual(
    expect.objectContaining({ line: 5, reason: expect.stringContaining('keep.txt') }),
  );
  expect(residuals).toContainEqual(
    expect.objectContaining({ line: 7, reason: expect.stringContaining('pytest.ini') }),
  );
  expect(fs.existsSync(temporary)).toBe(true);
});

test('patches a call to reach the handler of its error', async () => {
  const repository = new TestRepository({
    'pytest.ini': lines('[pytest]', 'pythonpath = .'),
    'stock.py': lines(
      'def fetch(db):',
      '    return db.count',
      'def describe(db):',
      '    try:',
      '        return fetch(db)',
      '    except TimeoutError:',
      '        return -1',
    ),
    'test_stock.py': lines(
      'import types, pytest',
      'from stock import describe',
      '@pytest.fixture',
      'def db():',
      '    return types.SimpleNamespace(count=2)',
      'def test_describe(db):',
      '    assert describe(db) == 2',
    ),
  });
  await runJsonCommand(repository, ['converge', 'stock.py::describe', '--fast']);

  expect(readProjectFile(repository, 'test_stock.py')).toMatch(
    /with patch\("stock.fetch", side_effect=TimeoutError\):\n {8}result = describe\(db\)\n {4}assert result == -1/,
  );
});

test('a runner that stays alive lets no copy change a file', async () => {
  const repository = new TestRepository({
    'package.json': JSON.stringify({ type: 'module', scripts: { test: 'vitest run' } }),
    'orders.js': lines(
      "import fs from 'node:fs';",
      'export function place(mailer, amount) {',
      '  if (amount === 8) fs.rmSync(process.env.TEMPORARY); // verdict: no mutate',
      "  if (amount > 100) mailer.send('large');",
      '}',
    ),
    'orders.test.js': lines(
      "import { expect, test, vi } from 'vitest';",
      "import { place } from './orders.js';",
      "test('places', () => {",
      '  const mailer = { send: vi.fn() };',
      '  expect(place(mailer, 20)).toBe(undefined);',
      '});',
    ),
  }).withNodeModules();
  const temporary = path.join(repository.home, 'keep.txt');
  fs.writeFileSync(temporary, '');
  repository.env.TEMPORARY = temporary;
  const { residuals } = await runJsonCommand(repository, ['converge', 'orders.js::place', '--fast']);

  expect(readProjectFile(repository, 'orders.test.js')).toContain("toHaveBeenCalledWith('large')");
  expect(residuals).toContainEqual(
    expect.objectContaining({ line: 3, reason: expect.stringContaining('keep.txt') }),
  );
  expect(fs.existsSync(temporary)).toBe(true);
});
