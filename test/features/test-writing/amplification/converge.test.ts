// Writes tests for code that needs a fixture, under a real runner. test/toolchains has the clients and renderers.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readProjectFile, runJsonCommand } from '../../../support/json-cli';
import { lines, TestRepository } from '../../../support/test-repository';

test('copies the test with its fixture, and lets no copy use the network or write outside the project', async () => {
  const repository = new TestRepository({
    'pytest.ini': lines('[pytest]', 'pythonpath = .'),
    'orders.py': lines(
      'import os, socket',
      'def place(mailer, amount):',
      '    if amount == 7:',
      '        socket.getaddrinfo("192.0.2.1", 80)  # verdict: no mutate',
      '    if amount == 8:',
      '        open(os.environ["OUTSIDE"], "w")  # verdict: no mutate',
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
  const outside = path.join(repository.root, 'written-by-a-trial');
  repository.env.OUTSIDE = outside;
  const { written, residuals } = await runJsonCommand(repository, ['converge', 'orders.py::place', '--fast']);

  expect(written).toEqual(['test_orders.py']);
  expect(readProjectFile(repository, 'test_orders.py')).toMatch(
    /def test_pinned_place_calls_send_with_amount_101\(mailer\):\n.*\n {4}place\(mailer, 101\)\n {4}mailer.send.assert_called_once_with\("large"\)/,
  );
  expect(residuals).toContainEqual(
    expect.objectContaining({ line: 3, reason: expect.stringContaining('use the network') }),
  );
  expect(residuals).toContainEqual(
    expect.objectContaining({ line: 5, reason: expect.stringContaining('written-by-a-trial') }),
  );
  expect(fs.existsSync(outside)).toBe(false);
});
