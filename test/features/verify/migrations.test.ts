import { expect, test } from 'vitest';
import { readMigration } from '../../../server/src/features/verify/migrations/read-migration';
import { querySyntax } from '../../../server/src/languages/registry';
import { LineIndex } from '../../../server/src/model/positions';
import { lines, TestRepository } from '../../support/test-repository';

/** Undefined if the text is no migration. */
async function listReverseFunctions(text: string): Promise<string[] | undefined> {
  const source = { file: 'step.py', lines: new LineIndex(text), exclusions: [] };
  const { statements } = await querySyntax(source.file, text, (language, root) =>
    language.buildOutline(root, source),
  );
  return readMigration(statements)?.reverseFunctions.flatMap(({ binding }) => binding?.names ?? []);
}

const django = (operations: string) =>
  lines(
    'from django.db import migrations',
    'def shared(): pass',
    'def helper(): pass',
    'def fill(apps, editor): shared()',
    'def clear(apps, editor): helper(shared())',
    'class Migration(migrations.Migration):',
    `    operations = [${operations}]`,
  );

test.for<[string, string[]]>([
  ['migrations.RunPython(fill, clear)', ['clear', 'helper']],
  ['RunPython(reverse_code=clear, code=fill, atomic=True)', ['clear', 'helper']],
  ['migrations.RunPython(lambda a, e: fill(a, e), lambda a, e: clear(a, e))', ['clear', 'helper']],
  ['migrations.RunPython(fill, migrations.RunPython.noop), other(fill, clear)', []],
  ['migrations.RunPython(fill, fill)', []],
  ['migrations.RunPython(fill, clear), migrations.RunPython(clear)', []],
])('the reverse functions of %s', async ([operations, expected]) => {
  expect(await listReverseFunctions(django(operations))).toEqual(expected);
});

const revision = (name: string) =>
  lines(
    `revision: str = "${name}"`,
    'down_revision: "str | None" = None',
    'def upgrade() -> None:',
    '    print("up")',
    'def downgrade() -> None:',
    '    print("down")',
  );

test('names alone do not make a migration', async () => {
  expect(await listReverseFunctions(revision('a'))).toEqual(['downgrade']);
  expect(await listReverseFunctions(lines('def upgrade(): a()', 'def downgrade(): b()'))).toBeUndefined();
  expect(await listReverseFunctions(lines('class Migration(Step):', '    operations = []'))).toBeUndefined();
});

test('a revision that was only imported is one finding despite `omit`, and one that ran needs no test of its downgrade', async () => {
  const repository = new TestRepository(
    { 'pytest.ini': '', '.coveragerc': lines('[run]', 'omit = applied.py, imported.py') },
    {
      'applied.py': revision('a'),
      'imported.py': revision('b'),
      'test_steps.py': lines(
        'import applied, imported',
        'def test_step():',
        '    assert applied.upgrade() is None',
      ),
    },
  );
  const { coverage, missingTests } = (await repository.verify()).report;
  expect(coverage.uncovered).toEqual([
    { file: 'imported.py', line: 3 },
    { file: 'applied.py', line: 5, excluded: true },
    { file: 'applied.py', line: 6, excluded: true },
  ]);
  expect(coverage.changedStatements).toEqual({ total: 10, covered: 4 });
  expect(missingTests.map(({ file }) => file)).toEqual(['applied.py', 'imported.py']);
});

test('a deleted migration is an unproven removal, unless a squashed one replaces it', async () => {
  const { report } = await new TestRepository(
    {
      'pytest.ini': '',
      'test_nothing.py': 'def test_nothing(): assert True\n',
      'steps/0001_squashed.py': `${django('')}    replaces = [("shop", "0001_first")]\n`,
      'steps/0001_first.py': django(''),
      'steps/0002_second.py': django('migrations.RunPython(fill)'),
    },
    { 'steps/0001_first.py': null, 'steps/0002_second.py': null },
  ).verify();
  expect(report.coverage.unprovenRemovals).toEqual([{ file: 'steps/0002_second.py', line: 1 }]);
});
