import js from '@eslint/js';
import { createTypeScriptImportResolver } from 'eslint-import-resolver-typescript';
import { importX } from 'eslint-plugin-import-x';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

const CORE = ['languages', 'workspace', 'execution', 'features'];

/** Each folder of server/src, and what it may import besides `model`. */
const LAYERS = {
  model: [],
  languages: [],
  // It runs git.
  workspace: ['languages', 'execution/process'],
  execution: ['languages', 'workspace'],
  features: CORE,
  report: [],
  'hosts/cli': [...CORE, 'report'],
  'hosts/lsp': [...CORE, 'report'],
  'hosts/mcp': [...CORE, 'report'],
  'hosts/worker': CORE,
};

const layerZones = Object.entries(LAYERS).map(([layer, allowed]) => ({
  target: `server/src/${layer}`,
  from: 'server/src',
  except: [...new Set([layer, 'model', 'dist-path.ts', ...allowed])],
  message: `${layer}/ may import only ${['model', ...allowed].join(', ')}.`,
}));

const otherZones = [
  {
    target: 'server/runtime',
    from: 'server/src',
    except: ['model'],
    message: 'The runtime shares only model/.',
  },
  { target: 'server/runtime', from: 'node_modules', message: 'The runtime has no dependencies.' },
  {
    target: 'client',
    from: 'server/src',
    except: ['model', 'hosts/lsp/protocol.ts', 'report/markup.ts', 'workspace/files/disk-paths.ts'],
    message: 'The extension asks the server through protocol.ts.',
  },
];

const packageRules = Object.keys(LAYERS).map((layer) => {
  const patterns = [
    layer !== 'execution' && {
      regex: '^(execa|cross-spawn|node:child_process)$',
      message: 'Only execution/ spawns.',
    },
    layer !== 'hosts/lsp' && { regex: '^vscode', message: 'Only hosts/lsp/ knows the protocol.' },
    ['model', 'languages'].includes(layer) && { regex: '^node:fs', message: `${layer}/ does no I/O.` },
  ];
  return {
    files: [`server/src/${layer}/**`],
    rules: { 'no-restricted-imports': ['error', { patterns: patterns.filter(Boolean) }] },
  };
});

const NAME =
  'Literal[value=/^(python|javascript|typescript|tsx|pytest|unittest|vitest|jest|mocha|node:test|\\.(pyw?|[cm]?[jt]sx?))$/]';

const NAME_COMPARISONS = [
  `BinaryExpression[operator=/^[!=]==$/] > ${NAME}`,
  `SwitchCase > ${NAME}`,
  `CallExpression[callee.property.name=/^(has|includes|endsWith)$/] > ${NAME}`,
  `MemberExpression[property.name='includes'] > ArrayExpression > ${NAME}`,
].map((selector) => ({ selector, message: 'Ask the Language, the Toolchain or the RunnerSpec instead.' }));

export default defineConfig(
  { ignores: ['dist', '.cache'] },
  js.configs.recommended,
  { files: ['**/*.{ts,js,mjs}'], extends: [ts.configs.recommended], rules: { 'no-undef': 'off' } },
  {
    files: ['client/**/*.ts', 'server/**/*.ts'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts'],
      'import-x/resolver-next': [createTypeScriptImportResolver()],
    },
    rules: {
      'import-x/no-cycle': ['error', { includeTypes: true, ignoreExternal: true }],
      'import-x/no-restricted-paths': ['error', { zones: [...layerZones, ...otherZones] }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/explicit-module-boundary-types': 'error',
    },
  },
  packageRules,
  {
    files: ['client/**/*.ts', 'server/src/**/*.ts'],
    ignores: ['server/src/languages/**', 'server/src/execution/runners/**'],
    rules: { 'no-restricted-syntax': ['error', ...NAME_COMPARISONS] },
  },
);
