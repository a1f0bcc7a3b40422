// Lists the benchmarks' default workloads: real edits between two published releases that ship their tests.

/**
 * @typedef {object} Release How to build a project from a package's newer release.
 * @property {'pypi' | 'npm'} registry
 * @property {string} name
 * @property {string} older
 * @property {string} newer
 * @property {string[]} tools What its tests need, beside its own dependencies.
 * @property {string[]} [remove] Build output, and tests that need something the package does not ship.
 * @property {Record<string, string>} [write] Configuration that the package does not ship.
 * @property {Record<string, unknown>} [manifest] Replaces fields of package.json.
 */

/**
 * The candidate is the newer release. The base is that release with the edits to `files` undone: all of them, or those
 * that start within `lines` of the newer file.
 * @typedef {{ release: Release, files: string[], lines?: [number, number] }} Workload
 */

const PYTEST = 'pytest==8.4.2';
export const VITEST = 'vitest@3.2.4';
export const JEST = 'jest@29.7.0';

/** @type {Release} */
const JINJA = {
  registry: 'pypi',
  name: 'jinja2',
  older: '3.1.4',
  newer: '3.1.5',
  tools: [PYTEST, 'markupsafe==3.0.2', 'trio==0.27.0'],
};

/** @type {Record<string, Workload>} */
export const WORKLOADS = {
  'jinja-parser': { release: JINJA, files: ['src/jinja2/parser.py'] },
  'jinja-sandbox': { release: JINJA, files: ['src/jinja2/sandbox.py'] },
  'marshmallow-errors': {
    release: {
      registry: 'pypi',
      name: 'marshmallow',
      older: '3.26.1',
      newer: '3.26.2',
      tools: [PYTEST, 'simplejson==3.19.3', 'tzdata==2025.2'],
    },
    files: ['src/marshmallow/error_store.py'],
  },
  'marshmallow-hooks': {
    release: {
      registry: 'pypi',
      name: 'marshmallow',
      older: '3.21.3',
      newer: '3.22.0',
      tools: [PYTEST, 'simplejson==3.19.3', 'pytz==2024.1'],
    },
    files: ['src/marshmallow/schema.py', 'src/marshmallow/decorators.py'],
  },
  'entities-numeric': {
    release: {
      registry: 'npm',
      name: 'entities',
      older: '6.0.1',
      newer: '7.0.0',
      tools: [VITEST],
      remove: ['dist', 'decode.js', 'escape.js', 'src/index.spec.ts'],
      write: { 'vitest.config.mjs': 'export default {};\n' },
      manifest: { scripts: { test: 'vitest run' } },
    },
    files: ['src/decode.ts'],
    lines: [190, 250],
  },
  'zod-records': {
    release: {
      registry: 'npm',
      name: 'zod',
      older: '4.1.12',
      newer: '4.1.13',
      tools: [VITEST, '@web-std/file@3.0.3', '@seriousme/openapi-schema-validator@2.5.0'],
      remove: [
        ...['index.js', 'index.cjs', 'locales', 'mini', 'v3', 'v4', 'v4-mini'],
        // The previous major version, which shares no code with the change.
        ...['src/v3', 'src/v4/core/tests/index.test.ts'],
        // This test needs a native checker of regular expressions.
        'src/v4/classic/tests/datetime.test.ts',
      ],
      write: {
        'vitest.config.mjs': "export default { ssr: { resolve: { conditions: ['@zod/source'] } } };\n",
      },
      manifest: { scripts: { test: 'vitest run' } },
    },
    files: ['src/v4/core/schemas.ts'],
    lines: [2430, 2640],
  },
  'tsconfig-extends': {
    release: {
      registry: 'npm',
      name: 'tsconfig-paths',
      older: '4.1.2',
      newer: '4.2.0',
      tools: [
        ...[JEST, 'ts-jest@29.2.5', 'typescript@4.9.5'],
        ...['@types/jest@27.5.2', '@types/minimist@1.2.2', '@types/node@16.18.0'],
      ],
      remove: ['lib', 'register.js'],
      write: {
        'tsconfig.json': JSON.stringify({
          compilerOptions: {
            target: 'es2019',
            module: 'commonjs',
            skipLibCheck: true,
            types: ['jest', 'node'],
          },
        }),
      },
      manifest: { scripts: { test: 'jest' }, jest: { preset: 'ts-jest', testMatch: ['**/*.test.ts'] } },
    },
    files: ['src/tsconfig-loader.ts'],
  },
  'cssstyle-calc': {
    release: {
      registry: 'npm',
      name: 'cssstyle',
      older: '2.2.0',
      newer: '2.3.0',
      tools: [JEST],
      manifest: { scripts: { test: 'jest' } },
    },
    files: ['lib/parsers.js'],
  },
};
