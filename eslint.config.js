import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** Each folder of the server, and the folders that it may import. Everything points towards `model`. */
const LAYERS = {
  model: [],
  languages: [],
  sandbox: [],
  change: ['languages', 'sandbox'],
  project: ['languages', 'sandbox'],
  runners: ['languages', 'project', 'sandbox'],
  mutation: ['languages', 'project', 'runners', 'sandbox'],
  scaffold: ['languages', 'project'],
  search: ['languages', 'runners', 'sandbox'],
  witness: ['languages', 'mutation', 'runners'],
  audit: ['languages', 'project'],
  verify: ['audit', 'change', 'languages', 'mutation', 'project', 'runners', 'sandbox', 'witness'],
  contract: [
    'change',
    'languages',
    'mutation',
    'project',
    'runners',
    'sandbox',
    'scaffold',
    'search',
    'verify',
  ],
  report: [],
  live: [
    'change',
    'contract',
    'languages',
    'mutation',
    'project',
    'runners',
    'sandbox',
    'scaffold',
    'verify',
  ],
  lsp: ['change', 'contract', 'live', 'project', 'report', 'sandbox', 'scaffold', 'verify'],
  mcp: ['change', 'contract', 'report', 'verify'],
  cli: ['contract', 'report', 'sandbox', 'verify'],
};

const layering = Object.entries(LAYERS).map(([layer, allowed]) => {
  const closed = Object.keys(LAYERS).filter((other) => ![layer, 'model', ...allowed].includes(other));
  const patterns = [
    { regex: `^(\\.\\./)+(${closed.join('|')})/`, message: `${layer}/ must not know this folder.` },
    layer !== 'sandbox' && { regex: '^(execa|node:child_process)$', message: 'Only sandbox/ spawns.' },
    layer !== 'lsp' && { regex: '^vscode', message: 'Only lsp/ knows the protocol.' },
    ['model', 'languages'].includes(layer) && { regex: '^node:fs', message: `${layer}/ does no I/O.` },
  ];
  return {
    files: [`server/src/${layer}/**`],
    rules: { 'no-restricted-imports': ['error', { patterns: patterns.filter(Boolean) }] },
  };
});

export default defineConfig(
  { ignores: ['dist', '.cache'] },
  js.configs.recommended,
  { files: ['**/*.{ts,js,mjs}'], extends: [ts.configs.recommended], rules: { 'no-undef': 'off' } },
  {
    files: ['client/**/*.ts', 'server/**/*.ts'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/explicit-module-boundary-types': 'error',
    },
  },
  layering,
);
