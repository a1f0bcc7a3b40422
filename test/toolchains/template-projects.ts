// Small Django and Jinja applications. In a template, a comment at the end of a line says which finding it must get.
import { type FileChanges, lines } from '../support/test-repository';

/** The findings that the comments in `files` ask for, as `summarizeVerification` gives them. */
export function listMarkedFindings(files: Record<string, string>): string[] {
  const codes: Record<string, string> = { unrendered: 'uncovered-statement', untaken: 'untaken-branch' };
  return Object.entries(files).flatMap(([file, text]) =>
    text
      .split('\n')
      .flatMap((line, index) =>
        [...line.matchAll(/\b(unrendered|untaken)\b/g)].map(
          ([word]) => `${codes[word]} ${file}:${index + 1}`,
        ),
      ),
  );
}

export const DJANGO_SITE: FileChanges = {
  'manage.py': lines(
    'import multiprocessing, os, sys',
    'os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")',
    'if __name__ == "__main__":',
    '    multiprocessing.set_start_method(os.environ.get("START_METHOD", "fork"))',
    '    from django.core.management import execute_from_command_line',
    '    execute_from_command_line(sys.argv)',
  ),
  'settings.py': lines(
    'import os',
    'SECRET_KEY = "x"',
    'INSTALLED_APPS = ["library"]',
    'DEFAULT_AUTO_FIELD = "django.db.models.AutoField"',
    'DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": os.environ["TEST_HOME"] + "/real.db"}}',
    'TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]',
  ),
  'library/__init__.py': '',
  'library/models.py': lines(
    'from django.db import models',
    'class Book(models.Model):',
    '    title = models.CharField(max_length=20)',
  ),
  'library/migrations/__init__.py': '',
  'library/migrations/0001_initial.py': lines(
    'from django.db import migrations, models',
    'class Migration(migrations.Migration):',
    '    operations = [migrations.CreateModel("Book", [',
    '        ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),',
    '        ("title", models.CharField(max_length=20)),',
    '    ])]',
  ),
  'library/templates/notice.html': lines(
    '{% if late %}',
    '  <b>Late</b>',
    '  {{ fee }}',
    '{% else %}',
    '  <b>Due</b>',
    '  {{ day }}',
    '{% endif %}',
  ),
  'library/test_books.py': lines(
    'from django.template.loader import render_to_string',
    'from django.test import TestCase',
    'from library.models import Book',
    'class Books(TestCase):',
    '    def test_count(self):',
    '        self.assertEqual(Book.objects.filter(title="Emma").count(), 0)',
    'class Notice(TestCase):',
    '    def test_due(self):',
    '        self.assertIn("Due", render_to_string("notice.html"))',
  ),
};

export const DJANGO_TEMPLATES = {
  'library/templates/base.html': lines(
    '<title>{% block title %}',
    '  Library {# unrendered #}',
    '{% endblock %}</title>',
    '{% block body %}é😀{% endblock %}',
    '{% block scripts %}{% endblock %}',
  ),
  'library/templates/shelf.html': lines(
    '{% extends "base.html" %}',
    '{% load i18n %}',
    '<!-- The shelf -->',
    'lost {# unrendered #}',
    '{% block title %}Shelf{% endblock title %}',
    '{% block sidebar %} {# unrendered #}',
    '{% endblock %}',
    '{% block body %}{{ block.super }}',
    '{% for title in titles %}',
    '  {% if title == "a" %}A',
    '  {% elif title %}{% include "row.txt" %} {# untaken #}',
    '  {% else %}{{ title|length }} {# unrendered #}',
    '  {% endif %}',
    '  {% ifchanged title|length %}new{% else %}same{% endifchanged %}',
    '{% endfor %}',
    '{% for title in none %} {# untaken #}',
    '  {{ title }} {# unrendered #}',
    '{% empty %}none{% endfor %}',
    '{% if titles %}{% endif %} {# untaken #}',
    '{% blocktrans count n=titles|length %}{{ n }} book{% plural %}{{ n }} books{% endblocktrans %}',
    '{% comment %}{% if %}{{ x }}{% endcomment %}{% verbatim %}{{ raw }}{% endverbatim %}',
    '{% with n=1 %}{% spaceless %}<i> </i> <b>{{ n }}</b>{% endspaceless %}{% endwith %}',
    '{% endblock %}',
  ).replaceAll('\n', '\r\n'),
  'library/templates/row.txt': '[{{ title }}]',
  'library/templates/unused.html': lines('<p>{{ title }}</p> {# unrendered #}'),
  'library/templates/failing.html': lines('{{ title }} {# unrendered #}'),
};

export const DJANGO_TEMPLATE_TESTS = lines(
  'from unittest import expectedFailure',
  'from django.template.loader import render_to_string',
  'from django.test import SimpleTestCase',
  'class Shelf(SimpleTestCase):',
  '    def test_shelf(self):',
  '        page = render_to_string("shelf.html", {"titles": ["a", "b"]})',
  '        self.assertEqual(" ".join(page.split()), "<title>Shelf</title> é😀 A new [b] same none 2 books {{ raw }} <i></i><b>1</b>")',
  '    @expectedFailure',
  '    def test_failing(self):',
  '        self.assertIn("Emma", render_to_string("failing.html"))',
);

export const JINJA_TEMPLATES = {
  'templates/layout.html': lines(
    '<h1>{% block title %}{% endblock %}</h1>',
    '{%- block body %}{% endblock %}',
  ),
  'templates/macros.html': lines(
    '{% macro tag(name) -%}',
    '  <{{ name }}>{{ caller() }}',
    '{%- endmacro %}',
    '{% macro unused() %} {# unrendered #}',
    '{% endmacro %}',
  ),
  'templates/page.html': lines(
    '{% extends "layout.html" %}',
    '{% from "macros.html" import tag %}',
    '{% set heading %}Hi{% endset %}',
    '{{ lost }} {# unrendered #}',
    '{% block title %}{{ heading }}{% endblock %}',
    '{% block body -%}',
    '  {%- for n in numbers if n < 9 -%} {#- untaken -#}',
    '    {%- if n == 1 %}one',
    '    {%- elif n == 2 %}{% call tag("b") %}two{% endcall %} {#- untaken #}',
    '    {%- else %}{{ n }} {#- unrendered #}',
    '    {%- endif -%}',
    '    {{ "," if not loop.last }}',
    '    {{- {"a": {"b": "}}"}}.a.b if n > 5 else "" -}} {#- untaken -#}',
    '  {%- endfor -%}',
    '  {% raw %}{{ raw }}{% endraw %}',
    '  {{-',
    '    numbers|length',
    '  }}',
    '{%- endblock %}',
  ),
  'sql/report.sql': lines(
    '# for column in columns',
    '<< column >>,',
    '# endfor',
    '<% if limit %> ## untaken',
    'LIMIT << limit >> ## unrendered',
    '<% endif %><% trans n=1 %>{{ << n >> }}<% endtrans %>',
  ),
  'prompts/greeting.txt': lines('Hello {{ name }}', '{% if name %}!{% endif %} {# untaken #}'),
};

/** Each test compares the whole output, which probes must leave as it is. */
export const JINJA_TESTS = lines(
  'import asyncio, os, pathlib',
  'import flask, jinja2, jinja2.nativetypes, jinja2.sandbox, pytest',
  'from starlette.templating import Jinja2Templates',
  'PAGE = "<h1>Hi</h1>one,<b>two{{ raw }}2"',
  'def test_flask():',
  '    with flask.Flask(__name__).app_context():',
  '        assert flask.render_template("page.html", numbers=[1, 2]) == PAGE',
  'def test_starlette():',
  '    assert Jinja2Templates(directory="templates").get_template("page.html").render(numbers=[1, 2]) == PAGE',
  '@pytest.mark.parametrize("kind", [jinja2.sandbox.SandboxedEnvironment, jinja2.nativetypes.NativeEnvironment])',
  'def test_environments(kind):',
  '    template = kind(loader=jinja2.FileSystemLoader("prompts")).get_template("greeting.txt")',
  '    assert template.render(name="you") == "Hello you\\n! "',
  'def test_async():',
  '    environment = jinja2.Environment(loader=jinja2.FileSystemLoader("templates"), enable_async=True)',
  '    assert asyncio.run(environment.get_template("page.html").render_async(numbers=[1, 2])) == PAGE',
  'def test_text_that_was_read():',
  '    assert jinja2.Template(pathlib.Path("prompts/greeting.txt").read_text()).render(name="x") == "Hello x\\n! "',
  'def test_own_delimiters_and_cache():',
  '    environment = jinja2.Environment(',
  '        "<%", "%>", "<<", ">>", line_statement_prefix="#", line_comment_prefix="##",',
  '        extensions=["jinja2.ext.i18n"], loader=jinja2.FileSystemLoader("sql"),',
  '        bytecode_cache=jinja2.FileSystemBytecodeCache(os.environ["TEST_HOME"]),',
  '    )',
  '    environment.install_null_translations()',
  '    assert environment.get_template("report.sql").render(columns="ab") == "a,\\nb,\\n{{ 1 }}"',
);
