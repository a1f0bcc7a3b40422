// Tests `verdict decompose` from the command line, on small pytest and vitest projects.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { DecomposeResult } from '../../../server/src/model/results/function-results';
import { renderDecomposeResult } from '../../../server/src/report/function-results-text';
import { createPackageJson, createPytestProject } from '../../support/shop-projects';
import { lines, TestRepository } from '../../support/test-repository';
import { runJsonCommand, readProjectFile } from '../../support/json-cli';

const createSource = (first: string, call = 'value') =>
  lines(
    'def score(values: list[int], code: int):',
    `    ${first}`,
    '',
    '    total = 0',
    '    for value in values:',
    `        total += ${call}`,
    '',
    '    return [total, code]',
  );
const SCORE = createSource('values = sorted(values)');
const DECOMPOSE = ['decompose', 'shop.py::score'];
const CHECK = 'assert shop.score([2, 5], 1) == [7, 1]';

test('an extraction is unproven until a needed input is given, and only --apply writes it', async () => {
  const source = createSource('if code * 7919 % 10007 == 9:\n        return None');
  const repository = new TestRepository(createPytestProject(source, CHECK));
  const before = repository.hashFiles();
  const refusal = await runJsonCommand(repository, [...DECOMPOSE, '--apply']);
  expect(refusal).toMatchObject({
    candidates: [{ status: 'unproven', reason: expect.stringContaining('What input score(') }],
    applied: [],
    written: [],
  });
  expect(renderDecomposeResult(refusal as DecomposeResult)).toMatch(
    /Mutants in the way\n.*shop.py:2 +`7919` changed to `7920` \(mutant id (\w+)\).*\n +verdict flag shop.py [\w ]*\1/s,
  );
  const code = Array.from({ length: 10007 }, (_, index) => index).find(
    (value) => (value * 7919) % 10007 === 9,
  );
  const input = ['--input', `([1], ${code})`];
  expect(await runJsonCommand(repository, [...DECOMPOSE, ...input])).toMatchObject({
    candidates: [{ status: 'proven', line: 5, endLine: 7, call: 'total = _compute_total(values)' }],
    applied: [],
    next: `verdict decompose shop.py::score --input '([1], ${code})' --apply`,
  });
  expect(repository.hashFiles()).toEqual(before);

  const { applied, written } = await runJsonCommand(repository, [...DECOMPOSE, ...input, '--apply']);
  expect([applied.length, written]).toEqual([1, ['tests/test_shop_pinned.py', 'shop.py']]);
  expect(readProjectFile(repository, 'shop.py')).toContain('    total = _compute_total(values)\n');
});

test('an extraction that changes behavior is rejected, with the test that shows it', async () => {
  const source = `import caller\n${createSource('values = sorted(values)', 'value * len(caller.name())')}`;
  const repository = new TestRepository({
    ...createPytestProject(source, 'assert shop.score([2, 5], 1) == [35, 1]'),
    'caller.py': lines('import sys', 'def name():', '    return sys._getframe(1).f_code.co_name'),
  });
  expect(await runJsonCommand(repository, [...DECOMPOSE, '--apply'])).toMatchObject({
    candidates: [{ status: 'rejected', reason: expect.stringMatching(/test_shop fails with it.*98/) }],
    applied: [],
  });
  expect(readProjectFile(repository, 'shop.py')).toBe(source);
});

test('a file that is edited in the meantime is not overwritten', async () => {
  const repository = new TestRepository(createPytestProject(SCORE, CHECK));
  const child = repository.spawnCli(...DECOMPOSE, '--apply');
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  child.stderr.once('data', () => fs.appendFileSync(path.join(repository.root, 'shop.py'), '# Mine.\n'));
  expect(await new Promise((resolve) => child.on('close', resolve))).toBe(2);
  expect(stderr).toContain('shop.py was edited in the meantime');
  expect(readProjectFile(repository, 'shop.py')).toBe(`${SCORE}# Mine.\n`);
});

test("the project's compiler supplies missing types, and its Prettier formats the helper", async () => {
  const repository = new TestRepository({
    'package.json': createPackageJson({
      scripts: { test: 'vitest run' },
      devDependencies: { vitest: '*', prettier: '*' },
    }),
    'tsconfig.json': JSON.stringify({ compilerOptions: { strict: true, lib: ['es2022'], types: [] } }),
    '.prettierrc': JSON.stringify({ singleQuote: true, printWidth: 39 }),
    'shop.ts': lines(
      'export function score(text: string) {',
      "  const words = text.split(',');",
      '',
      '  let total = 0;',
      '  for (const word of words) {',
      '    total += word.length;',
      '  }',
      '',
      '  return [total, words];',
      '}',
    ),
    'shop.test.ts': lines(
      "import { expect, test } from 'vitest';",
      "import { score } from './shop';",
      "test('score', () => expect(score('a,bc')).toEqual([3, ['a', 'bc']]));",
    ),
  }).withNodeModules();
  expect((await runJsonCommand(repository, ['decompose', 'shop.ts::score', '--apply'])).written).toEqual([
    'shop.ts',
  ]);
  expect(readProjectFile(repository, 'shop.ts')).toContain('function computeTotal(\n  words: string[],\n) {');
});
