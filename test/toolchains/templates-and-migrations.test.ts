// Templates and migrations, under the oldest and the newest Django, Jinja and Alembic that Verdict supports.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { TestEditor } from '../hosts/lsp/test-editor';
import { type FileChanges, lines, summarizeVerification, TestRepository } from '../support/test-repository';
import { addToPath } from './installers';
import { installRuntime } from './programs';
import {
  DJANGO_SITE,
  DJANGO_TEMPLATE_TESTS,
  DJANGO_TEMPLATES,
  JINJA_TEMPLATES,
  JINJA_TESTS,
  listMarkedFindings,
} from './template-projects';

// Removing a virtual environment takes a while.
vi.setConfig({ hookTimeout: 120_000 });

interface Environment {
  name: string;
  python: string;
  packages: string[];
  testCommand?: string;
  variables?: Record<string, string>;
  inCi?: true;
}

const choose = (environments: Environment[]) =>
  environments.filter(({ inCi }) => inCi || process.env.TOOLCHAINS !== 'ci');

/** Returns a function that verifies one change to `base`, and then undoes it. */
async function setUp(base: FileChanges, { python, packages, testCommand, variables }: Environment) {
  const repository = new TestRepository(base);
  Object.assign(repository.env, { PATH: process.env.PATH, ...variables });
  // Outside the project, so that it is not copied for each verification.
  const environment = path.join(repository.home, 'environment');
  await execa(path.join(await installRuntime(`python ${python}`), 'python'), ['-m', 'venv', environment]);
  await execa(path.join(environment, 'bin/pip'), ['install', '--quiet', '--no-compile', ...packages]);
  addToPath(repository, path.join(environment, 'bin'));
  const check = async (change: FileChanges, command = testCommand, mutate = false) => {
    const verification = await repository.write(change).verify({ testCommand: command, mutate });
    repository.stage().git('reset', '--hard', '--quiet');
    const [answer, ...findings] = summarizeVerification(verification);
    return { ...verification.report, answer, findings: findings.sort() };
  };
  return { check, repository, home: repository.home, python: path.join(environment, 'bin/python') };
}

const DJANGO_EDIT: FileChanges = { 'library/templates/notice.html': ['{{ day }}', '{{ day|default:1 }}'] };
const PARALLEL = 'python manage.py test --parallel 2';
const PYTEST_DJANGO = 'python -m pytest --ds settings';
// prettier-ignore
const DJANGO: Environment[] = [
  { name: 'Django 2.2', python: '3.9', packages: ['django==2.2.*'] },
  { name: 'Django 4.2, forked workers', python: '3.11', packages: ['django==4.2.*', 'tblib'], testCommand: PARALLEL },
  { name: 'Django 5.2, pytest-django', python: '3.13', packages: ['django==5.2.*', 'pytest-django'], testCommand: PYTEST_DJANGO },
  { name: 'Django 6, spawned workers', python: '3.14', packages: ['django==6.*', 'tblib'], testCommand: PARALLEL, variables: { START_METHOD: 'spawn' }, inCi: true },
];

const djangoMigration = (operation: string, ...functions: string[]): FileChanges => ({
  'library/migrations/0002_next.py': lines(
    'from django.db import migrations, models',
    ...functions,
    'class Migration(migrations.Migration):',
    '    dependencies = [("library", "0001_initial")]',
    `    operations = [migrations.${operation}]`,
  ),
});
const LONGER_TITLE: FileChanges = { 'library/models.py': ['20', '30'] };
const ALTER_TITLE = djangoMigration('AlterField("book", "title", models.CharField(max_length=30))');
const CAPITALIZE = djangoMigration(
  'RunPython(forward, backward)',
  'def forward(apps, editor):',
  '    for book in apps.get_model("library", "Book").objects.all():',
  '        book.title = book.title.upper()',
  '        book.save()',
  'def backward(apps, editor):',
  '    raise NotImplementedError',
);

test.for(choose(DJANGO))('templates and migrations under $name', async (environment) => {
  const { check, home } = await setUp(DJANGO_SITE, environment);
  const added = await check({
    ...DJANGO_TEMPLATES,
    ...CAPITALIZE,
    ...LONGER_TITLE,
    'library/test_shelf.py': DJANGO_TEMPLATE_TESTS,
  });
  expect(
    added.findings.filter((finding) => !finding.startsWith('excluded')),
    added.reason,
  ).toEqual(listMarkedFindings(DJANGO_TEMPLATES).sort());
  expect(added.coverage.unknownReason).toMatch(
    /^The data migration \S+ ran on empty tables \(library_book\).*makemigrations --check.*title on book/,
  );
  expect(await check({ ...DJANGO_EDIT, ...LONGER_TITLE, ...ALTER_TITLE })).toMatchObject({
    answer: 'SAFE covered',
  });
  expect(fs.existsSync(path.join(home, 'real.db'))).toBe(false);
});

const ONE_DJANGO = choose([DJANGO[2]]);
const NOTICE = 'library/templates/notice.html';

test.for(ONE_DJANGO)('edits to a template under $name', async (environment) => {
  const { check } = await setUp(
    {
      ...DJANGO_SITE,
      'library/templates/unused.html': lines('{% load static %}', '{% if a %}{% static "a" %}{% endif %}'),
      'library/mail.py': 'TEMPLATE = "unused.html"\n',
    },
    environment,
  );
  expect(await check(DJANGO_EDIT, PYTEST_DJANGO, true)).toMatchObject({
    answer: 'SAFE covered',
    mutation: { mutants: [] },
  });
  expect((await check({ [NOTICE]: ['<b>Late', '{# why #}\n<b>Late'] })).answer).toBe(
    'UNPROVEN nothing-to-attest',
  );
  expect((await check({ [NOTICE]: ['  {{ day }}\n', ''] })).answer).toBe('UNPROVEN nothing-to-attest');
  expect((await check({ [NOTICE]: ['  {{ fee }}\n', ''] })).findings).toEqual([
    `unproven-removal ${NOTICE}:3`,
  ]);
  expect((await check({ [NOTICE]: ['fee', 'fee|missing'] })).reasonCodes).toEqual(['tests-failed']);
  expect(
    (await check({ ...DJANGO_EDIT, 'library/templates/unused.html': ['{% endif %}', ''] })).verdict,
  ).toBe('UNPROVEN');
  expect((await check({ 'library/templates/unused.html': null })).reason).toContain(
    'library/mail.py still names it',
  );
  expect((await check({ 'web/templates/page.html': '{{ title }}' })).reason).toContain(
    'no test rendered it with Django or Jinja',
  );

  const swallowed = await check({
    'library/templates/broken.html': '{{ a|missing }}',
    'library/test_broken.py': lines(
      'import contextlib, django.template.loader as loader',
      'def test_broken():',
      '    with contextlib.suppress(Exception):',
      '        loader.render_to_string("broken.html")',
    ),
  });
  expect(swallowed.reason).toContain("Django refuses to compile it (Invalid filter: 'missing')");
});

test.for(ONE_DJANGO)('kinds of migration under $name', async (environment) => {
  const { check } = await setUp(DJANGO_SITE, environment);
  const notRun = await check(CAPITALIZE, `${PYTEST_DJANGO} --nomigrations`);
  expect(notRun).toMatchObject({
    answer: 'UNPROVEN uncovered',
    findings: { length: 1 },
    missingTests: { length: 1 },
  });
  expect((await check(djangoMigration(`RunSQL("UPDATE library_book SET title = 'x'")`))).answer).toBe(
    'UNPROVEN coverage-unknown',
  );
  const seed = djangoMigration(
    'RunPython(seed)',
    'def seed(apps, editor):',
    '    apps.get_model("library", "Book").objects.get_or_create(title="Ulysses")',
  );
  expect((await check(seed)).answer).toBe('SAFE covered');

  const withRows = await check({
    ...CAPITALIZE,
    'library/test_migration.py': lines(
      'from importlib import import_module',
      'import pytest',
      'from django.db import connection',
      'from django.db.migrations.executor import MigrationExecutor',
      'from library.models import Book',
      '@pytest.mark.django_db(transaction=True)',
      'def test_capitalizes():',
      '    MigrationExecutor(connection).migrate([("library", "0001_initial")], fake=True)',
      '    Book.objects.create(title="Emma")',
      '    MigrationExecutor(connection).migrate([("library", "0002_next")])',
      '    assert Book.objects.get().title == "EMMA"',
    ),
  });
  expect(withRows).toMatchObject({ answer: 'SAFE covered', missingTests: { length: 1 } });
  expect(withRows.coverage.uncovered.map(({ excluded }) => excluded)).toEqual([true, true]);

  const wrongLength = djangoMigration('AlterField("book", "title", models.CharField(max_length=21))');
  expect((await check(wrongLength)).reason).toContain('Alter field title on book');
  const newField: FileChanges = { 'library/models.py': ['=20)', '=20)\n    year = models.IntegerField()'] };
  expect((await check(newField, `${PYTEST_DJANGO} --nomigrations`)).reason).toContain(
    'Add field year to book',
  );
});

test.for(ONE_DJANGO)('a model that already lacked its migration, under $name', async (environment) => {
  const models = (DJANGO_SITE['library/models.py'] as string).replace('20', '25');
  const { check } = await setUp({ ...DJANGO_SITE, 'library/models.py': models }, environment);
  expect((await check({ 'library/models.py': ['class Book', 'LIMIT = 3\nclass Book'] })).answer).toBe(
    'SAFE covered',
  );
  expect((await check({ 'library/models.py': ['25', '26'] })).answer).toBe('UNPROVEN coverage-unknown');
});

test.for(ONE_DJANGO)('the editor marks a template under $name', async (environment) => {
  const settings = (DJANGO_SITE['settings.py'] as string).replace(/os\.environ.*db"/, '":memory:"');
  const { repository, python } = await setUp({ ...DJANGO_SITE, 'settings.py': settings }, environment);
  repository.write(DJANGO_EDIT).write({ [NOTICE]: ['<b>Late</b>', '<b>{{ days }} late</b>'] });
  const editor = await TestEditor.start(repository.root, { settings: { python, mutation: true } });
  expect(await editor.verify()).toMatchObject({ verdict: 'UNPROVEN' });
  expect(editor.getDiagnostics(NOTICE)).toMatchObject([{ message: 'No test renders this line.' }]);
  expect(editor.getUnderlinedText(NOTICE, 'uncovered-statement')).toEqual(['2: <b>{{ days }} late</b>']);
  expect(editor.getGutterMarks(NOTICE)).toEqual(['2: uncovered', '6: covered']);
});

const ALEMBIC_PROJECT: FileChanges = {
  'db/env.py': lines(
    'from alembic import context',
    'context.configure(connection=context.config.attributes["connection"])',
    'with context.begin_transaction():',
    '    context.run_migrations()',
  ),
  'db/versions/a.py': lines(
    'from alembic import op',
    'import sqlalchemy as sa',
    'revision, down_revision = "a", None',
    'def upgrade():',
    '    op.create_table("book", sa.Column("title", sa.Text))',
    '    op.create_table("shelf", sa.Column("name", sa.Text))',
  ),
  'test_schema.py': lines(
    'import alembic.command, alembic.config, sqlalchemy as sa',
    'def test_upgrade():',
    '    config = alembic.config.Config()',
    '    config.set_main_option("script_location", "db")',
    '    with sa.create_engine("sqlite://").begin() as connection:',
    '        config.attributes["connection"] = connection',
    '        alembic.command.upgrade(config, "a")',
    `        connection.execute(sa.text("INSERT INTO book VALUES ('Emma')"))`,
    '        alembic.command.upgrade(config, "c")',
  ),
};

const revision = (name: string, previous: string, statement: string): FileChanges => ({
  [`db/versions/${name}.py`]: lines(
    'from alembic import op',
    `revision = "${name}"`,
    `down_revision = "${previous}"`,
    'def upgrade():',
    `    ${statement}`,
    'def downgrade():',
    '    pass',
  ),
});

// prettier-ignore
const JINJA: Environment[] = [
  { name: 'Jinja 2.11, Flask 1.1, SQLAlchemy 1.3', python: '3.9', packages: ['pytest', 'jinja2==2.11.*', 'markupsafe<2.1', 'flask==1.1.4', 'starlette==0.14.*', 'alembic==1.5.*', 'sqlalchemy==1.3.*'] },
  { name: 'Jinja 3.1, Flask 3, SQLAlchemy 2', python: '3.13', packages: ['pytest', 'jinja2==3.1.*', 'flask==3.*', 'starlette', 'alembic', 'sqlalchemy==2.*'], inCi: true },
];

test.for(choose(JINJA))('templates and Alembic revisions under $name', async (environment) => {
  const { check, home } = await setUp({ ...ALEMBIC_PROJECT, ...revision('c', 'a', 'pass') }, environment);
  const added = await check({ ...JINJA_TEMPLATES, 'test_pages.py': JINJA_TESTS });
  expect(added.findings, added.reason).toEqual(listMarkedFindings(JINJA_TEMPLATES).sort());
  expect(added.reasonCodes, added.coverage.unknownReason).toEqual(['uncovered', 'branch-untaken']);
  expect(fs.readdirSync(home).filter((name) => name.endsWith('.cache'))).toEqual([]);

  const revisions = await check({
    ...revision('b', 'a', `op.execute("UPDATE book SET title = 'x'")`),
    ...revision('c', 'b', 'op.execute("DELETE FROM shelf")'),
    ...revision('d', 'c', 'op.drop_table("shelf")'),
  });
  expect(revisions.findings).toEqual([
    'excluded db/versions/b.py:6',
    'excluded db/versions/b.py:7',
    'uncovered-statement db/versions/d.py:4',
  ]);
  expect(revisions.coverage.unknownReason).toMatch(
    /^The data migration db\/versions\/c.py ran on empty tables \(shelf\)[^/]*$/,
  );
});
