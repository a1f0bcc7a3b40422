// Tests that a change cannot silence a test by altering what creates it.
import { expect, test } from 'vitest';
import { lines, TestRepository } from '../../../support/test-repository';

const WORDS = lines(
  "exports.LOCALES = ['en', 'de'];",
  "const WORDS = { en: 'yes', de: 'ja' };",
  'exports.yes = (locale) => WORDS[locale];',
);
const DROPS_GERMAN = WORDS.replace(", 'de']", ']').replace("'ja'", "''");

test.each([
  [
    'a helper that a set-up file adds to describe',
    "describe.eachLocale = (title, body) => require('./words').LOCALES.forEach((locale) => describe(title, () => body(locale)));",
    "describe.eachLocale('words', (locale) => it('has a yes', () => expect(require('./words').yes(locale)).toBeTruthy()));",
  ],
  [
    'a mock factory that fills the table',
    '',
    lines(
      'const mockLocales = [];',
      "jest.mock('./words', () => { const words = jest.requireActual('./words'); mockLocales.push(...words.LOCALES); return words; });",
      "const { yes } = require('./words');",
      "it.each(mockLocales)('%s has a yes', (locale) => expect(yes(locale)).toBeTruthy());",
    ),
  ],
])('%s', async (_, setup, tests) => {
  const base = {
    'package.json': JSON.stringify({
      scripts: { test: 'jest' },
      jest: { setupFilesAfterEnv: ['./setup.js'] },
    }),
    'setup.js': setup,
    'words.js': WORDS,
    'words.test.js': tests,
  };
  const { report } = await new TestRepository(base, { 'words.js': DROPS_GERMAN }).withNodeModules().verify();
  expect(report.reasonCodes).toContain('tests-weakened');
});
