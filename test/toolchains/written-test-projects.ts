// Code that only a fixture, a mock, a client or a renderer can test, each with one test that misses part of it.
export const lines = (...rows: string[]) => `${rows.join('\n')}\n`;

export interface WritingCase {
  name: string;
  target: string;
  files: Record<string, string>;
  /** Edits of the target's file. The written tests must fail on each. */
  faults: [from: string, to: string][];
  /** What the written tests must look like. */
  patterns: RegExp[];
}

export const PYTHON_PACKAGES = [
  'pytest',
  'pytest-asyncio',
  'django',
  'flask',
  'fastapi',
  'httpx',
  'ruff',
  'mypy',
];

export const DJANGO_FILES = {
  'manage.py': lines(
    'import os, sys',
    'os.environ["DJANGO_SETTINGS_MODULE"] = "settings"',
    'from django.core.management import execute_from_command_line',
    'execute_from_command_line(sys.argv)',
  ),
  'settings.py': lines(
    'SECRET_KEY = "x"',
    'INSTALLED_APPS = ["club"]',
    'ROOT_URLCONF = "club.views"',
    'DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}',
    'DEFAULT_AUTO_FIELD = "django.db.models.AutoField"',
    'IS_CLOSED = False',
  ),
  'club/__init__.py': '',
};

export const PYTHON_CASES: WritingCase[] = [
  {
    name: "Flask's client",
    target: 'notes.py::show',
    files: {
      'pyproject.toml': lines('[tool.ruff]', 'line-length = 60'),
      'notes.py': lines(
        'from flask import Flask, request',
        'app = Flask(__name__)',
        'NOTES = {1: "milk"}',
        '@app.get("/notes/<int:number>")',
        'def show(number):',
        '    if number not in NOTES:',
        '        return {"error": "no such note"}, 404',
        '    if request.args.get("case") == "upper":',
        '        return {"text": NOTES[number].upper()}',
        '    return {"text": NOTES[number]}',
      ),
      'test_notes.py': lines(
        'import pytest',
        '',
        'from notes import app',
        '',
        '',
        '@pytest.fixture',
        'def client():',
        '    return app.test_client()',
        '',
        '',
        'def test_show(client):',
        '    response = client.get("/notes/1")',
        '    assert response.json == {"text": "milk"}',
      ),
    },
    faults: [
      ['404', '400'],
      ['.upper()', ''],
    ],
    patterns: [/def test_pinned_\w+\(\s*client,?\s*\)/, /\?case=upper/, /status_code == 404/],
  },
  {
    name: "FastAPI's client, in an async test",
    target: 'api.py::order',
    files: {
      'pyproject.toml': lines('[tool.mypy]', 'strict = true'),
      'api.py': lines(
        'from fastapi import FastAPI, HTTPException',
        'from pydantic import BaseModel',
        'app = FastAPI()',
        'class Order(BaseModel):',
        '    count: int',
        '@app.post("/orders")',
        'async def order(wanted: Order) -> dict[str, int]:',
        '    if wanted.count > 12:',
        '        raise HTTPException(409, "too many")',
        '    return {"total": wanted.count * 3}',
      ),
      'test_api.py': lines(
        'import httpx',
        'import pytest',
        'from api import app',
        '@pytest.mark.asyncio',
        'async def test_order() -> None:',
        '    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://test") as client:',
        '        response = await client.post("/orders", json={"count": 2})',
        '    assert response.json() == {"total": 6}',
      ),
    },
    faults: [
      ['> 12', '>= 12'],
      ['409', '400'],
    ],
    patterns: [/async def test_pinned_\w+\(\) -> None/, /"count": 13/],
  },
  {
    name: 'a patched function that fails',
    target: 'rates.py::convert',
    files: {
      'rates.py': lines(
        'def fetch_rate(currency):',
        '    raise NotImplementedError',
        'def convert(wallet, currency):',
        '    try:',
        '        rate = fetch_rate(currency)',
        '    except TimeoutError:',
        '        wallet.warn("rates are stale")',
        '        rate = 2',
        '    return wallet.amount * rate',
      ),
      'test_rates.py': lines(
        'import unittest',
        'from unittest import mock',
        'import rates',
        'class ConvertTest(unittest.TestCase):',
        '    def setUp(self):',
        '        self.wallet = mock.Mock(amount=10)',
        "    @mock.patch('rates.fetch_rate', return_value=3)",
        '    def test_converts(self, fetch_rate):',
        "        self.assertEqual(rates.convert(self.wallet, 'EUR'), 30)",
      ),
    },
    faults: [
      ['rate = 2', 'rate = 4'],
      ['wallet.warn("rates are stale")', 'pass'],
    ],
    patterns: [
      /fetch_rate\.side_effect = TimeoutError/,
      /self\.wallet\.warn\.assert_called_once_with\('rates/,
    ],
  },
  {
    name: "a row and a setting, with Django's client",
    target: 'club/views.py::join',
    files: {
      ...DJANGO_FILES,
      'club/models.py': lines(
        'from django.db import models',
        'class Member(models.Model):',
        '    status = models.CharField(max_length=9, default="new")',
        '    visits = models.IntegerField(default=0)',
      ),
      'club/views.py': lines(
        'from django.conf import settings',
        'from django.http import HttpResponse',
        'from django.urls import path',
        'from .models import Member',
        'def join(request, pk):',
        '    if settings.IS_CLOSED:',
        '        return HttpResponse(status=503)',
        '    member = Member.objects.get(pk=pk)',
        '    if member.status == "banned":',
        '        return HttpResponse(status=403)',
        '    member.visits += 1',
        '    member.save()',
        '    return HttpResponse()',
        'urlpatterns = [path("join/<int:pk>", join)]',
      ),
      'club/tests.py': lines(
        'from django.test import TestCase',
        'from .models import Member',
        'class JoinTest(TestCase):',
        '    def setUp(self):',
        '        self.member = Member.objects.create()',
        '    def test_joins(self):',
        '        r = self.client.post(f"/join/{self.member.pk}")',
        '        self.assertEqual(r.status_code, 200)',
      ),
    },
    faults: [
      ['503', '200'],
      ['403', '200'],
      ['member.save()', 'pass'],
    ],
    patterns: [/@override_settings\(IS_CLOSED=True\)/, /self\.member\.status = "banned"/, /refresh_from_db/],
  },
];

export const NODE_PACKAGES = [
  ...['vitest@3', 'vite@7', 'jsdom@26', 'typescript@5', 'express@5', 'supertest@7'],
  ...['react@19', 'react-dom@19', '@types/react@19', '@testing-library/react@16', '@testing-library/dom@10'],
  ...['vue@3', '@vitejs/plugin-vue@6', '@vue/test-utils@2'],
];

export const NODE_SETTINGS = {
  'package.json': JSON.stringify({ type: 'module', scripts: { test: 'vitest run' } }),
  'vitest.config.js': lines(
    "import vue from '@vitejs/plugin-vue';",
    "export default { plugins: [vue()], esbuild: { jsx: 'automatic' }, test: { environment: 'jsdom', globals: true } };",
  ),
};

export const NODE_CASES: WritingCase[] = [
  {
    name: 'a service with vi.fn',
    target: 'src/users.ts::Users.rename',
    files: {
      'src/users.ts': lines(
        'export class Users {',
        '  constructor(private readonly store: { find(id: number): Promise<{ locked: boolean }>; save(name: string): void }) {}',
        '  async rename(id: number, name: string) {',
        '    const user = await this.store.find(id);',
        "    if (user.locked) throw new Error('locked');",
        '    this.store.save(name);',
        '  }',
        '}',
      ),
      'src/users.test.ts': lines(
        "import { expect, it, vi } from 'vitest';",
        "import { Users } from './users';",
        "it('renames', async () => {",
        '  const store = { find: vi.fn().mockResolvedValue({ locked: false }), save: vi.fn() };',
        "  await new Users(store).rename(1, 'ann');",
        '  expect(store.find).toHaveBeenCalled();',
        '});',
      ),
    },
    faults: [
      ['user.locked', 'false'],
      ['this.store.save(name);', ''],
    ],
    patterns: [
      /locked: true/,
      /rejects\.toThrow\('locked'\)/,
      /store\.save\)\.toHaveBeenCalledWith\('ann'\)/,
    ],
  },
  {
    name: 'supertest',
    target: 'src/app.js::listBooks',
    files: {
      'src/app.js': lines(
        "import express from 'express';",
        'function listBooks(req, res) {',
        "  if (req.query.sort === 'year') return res.status(400).json({ error: 'no years' });",
        "  res.json(['Emma']);",
        '}',
        "export const app = express().get('/books', listBooks);",
      ),
      'src/app.test.js': lines(
        '// @vitest-environment node',
        "import request from 'supertest';",
        "import { app } from './app.js';",
        "test('lists', () => request(app).get('/books').expect(200));",
      ),
    },
    faults: [
      ['400', '200'],
      ["['Emma']", '[]'],
    ],
    patterns: [/await request\(app\)\.get\('\/books\?sort=year'\)/],
  },
  {
    name: 'a click in React',
    target: 'src/Like.jsx::Like',
    files: {
      'src/Like.jsx': lines(
        "import { useState } from 'react';",
        'export function Like({ onLike, muted }) {',
        '  const [liked, setLiked] = useState(false);',
        '  const like = () => {',
        '    setLiked(true);',
        "    onLike('heart');",
        '  };',
        "  return <p>{muted && <i>muted</i>}<button onClick={like}>{liked ? 'Liked' : 'Like'}</button></p>;",
        '}',
      ),
      'src/Like.test.jsx': lines(
        "import { render, screen } from '@testing-library/react';",
        "import { Like } from './Like.jsx';",
        "describe('Like', () => {",
        "  it('offers a like', () => {",
        '    const onLike = vi.fn();',
        '    render(<Like onLike={onLike} />);',
        "    expect(screen.getByText('Like')).toBeTruthy();",
        '  });',
        '});',
      ),
    },
    faults: [
      ['setLiked(true);', ''],
      ["onLike('heart');", ''],
      ['muted && ', 'false && '],
    ],
    patterns: [/fireEvent\.click\(screen\.getByRole\('button'\)\)/, /<Like onLike=\{onLike\} muted \/>/],
  },
  {
    name: 'renderHook',
    target: 'src/useStock.js::useStock',
    files: {
      'src/useStock.js': lines(
        "import { useCallback, useState } from 'react';",
        'export function useStock(start) {',
        '  const [left, setLeft] = useState(start);',
        '  function take() {',
        '    setLeft(left - 1);',
        '  }',
        '  const refill = useCallback((count) => {',
        '    setLeft(left + count);',
        '  }, [left]);',
        '  return { left, take, refill, isLow: left < 3 };',
        '}',
      ),
      'src/useStock.test.js': lines(
        "import { renderHook } from '@testing-library/react';",
        "import { useStock } from './useStock.js';",
        "test('starts full', () => {",
        '  const { result } = renderHook(() => useStock(9));',
        '  expect(result.current.left).toBe(9);',
        '});',
      ),
    },
    faults: [
      ['left - 1', 'left + 1'],
      ['left + count', 'left - count'],
      ['< 3', '<= 3'],
    ],
    patterns: [/act\(\(\) =>.*result\.current\.take\(\)/s],
  },
  {
    name: 'Vue Test Utils',
    target: 'src/Tag.vue::close',
    files: {
      'src/Tag.vue': lines(
        '<script setup>',
        "const props = defineProps(['name', 'pinned']);",
        "const emit = defineEmits(['closed']);",
        'function close() {',
        '  if (props.pinned) return;',
        "  emit('closed', props.name);",
        '}',
        '</script>',
        '<template><span>{{ name }}<button @click="close">x</button></span></template>',
      ),
      'src/Tag.test.js': lines(
        "import { mount } from '@vue/test-utils';",
        "import Tag from './Tag.vue';",
        "test('shows its name', () => {",
        "  const wrapper = mount(Tag, { props: { name: 'news' } });",
        "  expect(wrapper.text()).toContain('news');",
        '});',
      ),
    },
    faults: [
      ["emit('closed', props.name);", ''],
      ['props.pinned', 'false'],
    ],
    patterns: [/await wrapper\.find\('button'\)\.trigger\('click'\)/, /wrapper\.emitted\('closed'\)/],
  },
];
