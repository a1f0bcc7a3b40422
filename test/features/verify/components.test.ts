// Verifies changes in a project that has components but no compiler for them. test/toolchains has the real compilers.
import { expect, test } from 'vitest';
import { createSkeleton } from '../../../server/src/features/test-writing/skeleton/create-skeleton';
import type { Finding } from '../../../server/src/model/results/finding';
import { lines, summarizeVerification, TestRepository } from '../../support/test-repository';

const PROJECT = {
  'package.json': JSON.stringify({ type: 'module', scripts: { test: 'node --test' } }),
  'price.js': lines('export const net = (a) => a - 1;', 'export function gross(a) {', '  return a + 1;', '}'),
  'price.test.js': lines(
    "import assert from 'node:assert';",
    "import { test } from 'node:test';",
    "import { net } from './price.js';",
    "test('net', () => assert.equal(net(2), 1));",
  ),
  'format.js': lines('export const format = String;'),
  'price-tag.vue': lines(
    '<script setup>',
    "import { format } from './format.js';",
    '</script>',
    '<template>{{ format(1) }}</template>',
  ),
};

test('a component is unmeasured without its compiler, and the rest is measured', async () => {
  const repository = new TestRepository(PROJECT, {
    'price-tag.vue': ['(1)', '(2)'],
    'price.js': ['a + 1', 'a + 2'],
  });
  const verification = await repository.verify();
  expect(summarizeVerification(verification)).toEqual([
    'UNPROVEN uncovered',
    'uncovered-statement price.js:3',
  ]);
  expect(verification.report.coverage.unknownReason).toContain(
    'price-tag.vue (`vue/compiler-sfc` is not installed',
  );

  const start = { line: 4, column: 10 };
  const finding: Finding = {
    code: 'uncovered-statement',
    file: 'price-tag.vue',
    range: { start, end: start },
    message: '',
  };
  const files = [
    { file: finding.file, text: PROJECT['price-tag.vue'], changedLines: [4], statements: [], functions: [] },
  ];
  const skeleton = await createSkeleton(finding, { ...verification, files }, () => undefined);
  const written = skeleton?.edits.map(({ text }) => text).join('');
  expect(written).toContain("import { mount } from '@vue/test-utils';");
  expect(written).toContain("const { default: PriceTag } = await import('./price-tag.vue');");
  expect(written).toContain('mount(PriceTag, { props: {} });');
});

test("a component's imports and scripts are checked", async () => {
  const repository = new TestRepository(PROJECT, { 'format.js': null });
  expect(await repository.verifyAndSummarize()).toEqual(['UNSAFE imports', 'imports price-tag.vue:2']);
  repository.write({ 'Menu.svelte': lines('<p>a</p>', '<script lang="ts">', 'let a: = 1;', '</script>') });
  expect(await repository.verifyAndSummarize()).toEqual(['UNSAFE syntax', 'syntax Menu.svelte:3']);
});
