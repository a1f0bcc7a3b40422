// Tests that runs tell a weakened JavaScript test from one whose expectation moved or whose code is gone.
import { describe, expect, test } from 'vitest';
import {
  BREAKING_EDIT,
  createPackageJson,
  SAFE_EDIT,
  SHOP_JS,
  SHOP_TS,
} from '../../../support/shop-projects';
import { type FileChanges, lines, TestRepository } from '../../../support/test-repository';
import { judgeRepository, MOVED, REMOVED, UNAFFECTED, WEAKENED, type WeakeningCase } from './judge';

const FILE = 'test/exact.test.js';
const SOURCE = SHOP_TS.replaceAll(': number', '');
const BROKEN_TEXT = SOURCE.replace(...BREAKING_EDIT);
const BROKEN = { 'shop.js': BREAKING_EDIT };
const EXACT = "it('exact', () => { equal(total(2, 3), 6); });";
const WEAK = "it('weak', () => { total(2, 2); });";
const edit = (from: string, to: string): FileChanges => ({ ...BROKEN, [FILE]: [from, to] });

function check(project: FileChanges, cases: WeakeningCase[]) {
  test.each(cases)('%s', async (_name, base, change, expected) => {
    const repository = new TestRepository({ ...project, ...base }, change).withNodeModules();
    expect(await judgeRepository(repository)).toBe(expected);
  });
}

function createModuleProject(command: string, head: string) {
  const file = (names: string, ...rows: string[]) =>
    lines(head, "import { equal } from 'node:assert';", `import { ${names} } from '../shop.js';`, ...rows);
  const project = {
    'package.json': createPackageJson({ type: 'module', scripts: { test: command } }),
    'shop.js': SOURCE,
    'test/weak.test.js': file('total', WEAK),
    [FILE]: file('total', EXACT),
  };
  return { project, exact: (names: string, ...rows: string[]) => ({ [FILE]: file(names, ...rows) }) };
}

describe.each([
  ['node --test', "import { it } from 'node:test';", Infinity],
  // The rules are the same under every runner, and vitest and jest have cases of their own below.
  ['mocha', '', 2],
])('under %s', (command, head, caseCount) => {
  const { project, exact } = createModuleProject(command, head);
  const refund = (name: string) => `it('back', () => { equal(${name}(1), -1); });`;
  const BOTH = exact('refund, total', refund('refund'), EXACT);
  const loop = (rows: string) =>
    `for (const [a, b, n] of ${rows}) it(\`\${a} and \${b} give \${n}\`, () => { equal(total(a, b), n); });`;
  const sizes = (list: string, source: string) => ({ 'shop.js': `${source}export const SIZES = ${list};\n` });
  const cases: WeakeningCase[] = [
    ['a dropped assertion', {}, edit('equal(total(2, 3), 6)', 'total(2, 3)'), WEAKENED],
    [
      'a test that becomes a row with a new expectation',
      {},
      { ...BROKEN, ...exact('total', loop('[[1, 1, 2], [2, 3, 5]]')) },
      MOVED,
    ],
    [
      'one row updated and one dropped',
      exact('total', loop('[[2, 3, 6], [3, 3, 9]]')),
      { ...BROKEN, ...exact('total', loop('[[2, 3, 5]]')) },
      WEAKENED,
    ],
    [
      'a rename beside a gutted test',
      BOTH,
      {
        'shop.js': BROKEN_TEXT.replace('refund', 'repay'),
        ...exact('repay, total', refund('repay'), "it('exact', () => {});"),
      },
      WEAKENED,
    ],
    [
      'a removal with its test',
      BOTH,
      {
        'shop.js': SOURCE.replace(...SAFE_EDIT).replace(/export function refund[^]*/, ''),
        ...exact('total', EXACT),
      },
      REMOVED,
    ],
    [
      'a shorter list in the source',
      {
        ...sizes('[2, 3]', SOURCE),
        ...exact(
          'SIZES, total',
          'SIZES.forEach((n) => it(`times ${n}`, () => { equal(total(2, n), 2 * n); }));',
        ),
      },
      sizes('[2]', BROKEN_TEXT),
      WEAKENED,
    ],
  ];
  check(project, cases.slice(0, caseCount));
});

describe('with the features of vitest', () => {
  const { project, exact } = createModuleProject('vitest run', "import { expect, it, vi } from 'vitest';");
  const snapshot = (value: number) => ({
    'test/__snapshots__/exact.test.js.snap': `// Vitest Snapshot v1\n\nexports[\`exact 1\`] = \`${value}\`;\n`,
  });
  const each = (rows: string) =>
    exact('total', `it.each(${rows})('%i, %i: %i', (a, b, n) => { expect(total(a, b)).toBe(n); });`);
  const objects = (title: string, ...rows: string[]) =>
    exact(
      'total',
      `const rows = [${rows.join()}];`,
      `for (const t of rows) it(\`${title} \${t.a}\`, () => { expect(total(t.a, 3)).toBe(t.n); });`,
    );
  const OBJECTS = objects('times', '{ a: 2, n: 6 }', '{ a: 3, n: 9 }');
  check(project, [
    [
      'a table with a new title and new rows',
      OBJECTS,
      { ...BROKEN, ...objects('plus', '{ a: 0, n: 3 }', '{ a: 3, n: 6 }', '{ a: 2, n: 5 }') },
      MOVED,
    ],
    [
      'a table with a new title and a dropped row',
      OBJECTS,
      { ...BROKEN, ...objects('plus', '{ a: 3, n: 6 }') },
      WEAKENED,
    ],
    [
      'an added mock',
      {},
      edit(EXACT, `${EXACT}\nvi.mock('../shop.js', () => ({ total: (a, b) => a * b }));`),
      WEAKENED,
    ],
    [
      'an updated snapshot',
      { ...snapshot(6), ...exact('total', "it('exact', () => { expect(total(2, 3)).toMatchSnapshot(); });") },
      { ...BROKEN, ...snapshot(5) },
      MOVED,
    ],
    ['updated rows', each('[[2, 3, 6], [3, 3, 9]]'), { ...BROKEN, ...each('[[2, 3, 5], [3, 3, 6]]') }, MOVED],
    [
      'a flag in the source that skips',
      {
        'shop.js': `${SOURCE}export const ON = true;\n`,
        ...exact('ON, total', EXACT.replace('it', 'it.runIf(ON)')),
      },
      { 'shop.js': `${BROKEN_TEXT}export const ON = false;\n` },
      WEAKENED,
    ],
  ]);
});

describe('with CommonJS under jest', () => {
  const file = (module: string, ...rows: string[]) =>
    lines("const { equal } = require('node:assert');", `const { total } = require('../${module}');`, ...rows);
  const project = {
    'package.json': createPackageJson({ scripts: { test: 'jest' } }),
    'shop.js': SHOP_JS,
    'test/weak.test.js': file('shop', WEAK),
    [FILE]: file('shop', EXACT),
  };
  const moveModule = (source: string, exactTest: string): FileChanges => ({
    'shop.js': null,
    'store.js': source,
    'test/weak.test.js': file('store', WEAK),
    [FILE]: file('store', exactTest),
  });
  const EVENT = 'exports.event = () => ({ name: "a", time: 0 });\n';
  const eventTest = (check: string) => `it('event', () => { equal(require('../shop').event().${check}); });`;
  check(project, [
    ['a renamed module', {}, moveModule(SHOP_JS.replace(...SAFE_EDIT), EXACT), UNAFFECTED],
    [
      'a renamed module beside a gutted test',
      {},
      moveModule(SHOP_JS.replace(...BREAKING_EDIT), EXACT.replace('equal', 'void ')),
      WEAKENED,
    ],
    [
      'a misspelt key of a result',
      { 'shop.js': SHOP_JS + EVENT, [FILE]: file('shop', eventTest('name, "a"'), eventTest('time, 0')) },
      { 'shop.js': ['time', 'tiem'], [FILE]: file('shop', eventTest('name, "a"')) },
      WEAKENED,
    ],
  ]);
});
