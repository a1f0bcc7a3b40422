// Django's commands before the tests run in the isolated copy, and never reach outside it.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { lines, TestRepository } from '../support/test-repository';
import { addToPath } from './installers';

const SITE = {
  Makefile: lines(
    'test:',
    '\tpython manage.py migrate',
    '\tpython manage.py collectstatic',
    '\tpython -m unittest',
  ),
  'manage.py': lines(
    'import os, sys',
    'from django.core.management import execute_from_command_line',
    'os.environ["DJANGO_SETTINGS_MODULE"] = "settings"',
    'execute_from_command_line(sys.argv)',
  ),
  'settings.py': lines(
    'import os',
    'DATA = os.environ.get("SITE_DATA", os.path.dirname(__file__))',
    'SECRET_KEY = "key"',
    'INSTALLED_APPS = ["django.contrib.contenttypes", "django.contrib.staticfiles"]',
    'DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA + "/site.db"}}',
    'STATIC_URL, STATIC_ROOT, STATICFILES_DIRS = "/static/", DATA + "/collected", ["assets"]',
  ),
  'assets/site.css': '',
};
const TESTS = lines(
  'import os, unittest, django, settings',
  'os.environ["DJANGO_SETTINGS_MODULE"] = "settings"',
  'django.setup()',
  'class Site(unittest.TestCase):',
  '    def test_styles(self):',
  '        os.stat(settings.STATIC_ROOT + "/site.css")',
  '    def test_tables(self):',
  '        import sqlite3',
  '        sqlite3.connect(f"file:{settings.DATA}/site.db?mode=ro", uri=True).execute("SELECT 1 FROM django_content_type")',
);

test('migrate and collectstatic run only inside the project', async () => {
  const repository = new TestRepository(
    {
      ...SITE,
      'test_old.py': lines('import unittest', 'class Old(unittest.TestCase):', '    def test_a(self): pass'),
    },
    { 'test_site.py': TESTS },
  );
  const environment = path.join(repository.home, 'environment');
  await execa('python3', ['-m', 'venv', environment]);
  await execa(path.join(environment, 'bin/pip'), ['install', '--quiet', '--no-compile', 'django']);
  repository.env.PATH = process.env.PATH;
  addToPath(repository, path.join(environment, 'bin'));
  const inside = (await repository.verify()).report;
  expect(inside.verdict, inside.reason).toBe('SAFE');

  const data = path.join(repository.home, 'data');
  fs.mkdirSync(data);
  repository.env.SITE_DATA = data;
  const outside = (await repository.verify()).report;
  expect(fs.readdirSync(data)).toEqual([]);
  expect(outside.reasonCode, outside.reason).toBe('coverage-unknown');
  expect(outside.reason).toMatch(
    /test_styles fails without `python manage.py collectstatic.*outside the project/,
  );
  expect(outside.reason).toMatch(/test_tables fails without `python manage.py migrate.*outside the project/);
});
