// The toolchains that Verdict is tested with. docs/toolchains.md shows this table.
import type { Installer } from './installers';
import type { ProjectName } from './projects';

export interface Toolchain {
  /** The runner's version, and whatever else is particular to this row. */
  name: string;
  /** `node 22` or `python 3.12`. A version that is not whole means its newest release. */
  runtime: `${'node' | 'python'} ${string}`;
  installer: Installer;
  packages: string[];
  project: ProjectName;
  /** The test command, where the project's usual one is not the point. */
  command?: string;
  git?: '2.30' | 'reftable';
  /** CI runs these. */
  inCi?: true;
}

const BABEL = ['@babel/core@7', '@babel/preset-env@7'];
const SWC = ['@swc/core@1', '@swc/jest@0.2'];
const DJANGO_PARALLEL = 'python manage.py test --parallel 2';

// prettier-ignore
export const TOOLCHAINS: Toolchain[] = [
  { name: 'vitest 1.0, vite 5.0', runtime: 'node 20.16', installer: 'npm', project: 'vitest', packages: ['vitest@1.0', 'vite@5.0'] },
  { name: 'vitest 1.6, vite 5, jsdom', runtime: 'node 20', installer: 'npm', project: 'vitest-jsdom', packages: ['vitest@1.6', 'vite@5', 'jsdom@24'] },
  { name: 'vitest 2, vite 5', runtime: 'node 22', installer: 'yarn 1', project: 'vitest', packages: ['vitest@2', 'vite@5'] },
  { name: 'vitest 3.2, vite 6', runtime: 'node 22', installer: 'pnpm', project: 'vitest', packages: ['vitest@3.2', 'vite@6'] },
  { name: 'vitest 3.2, vite 7, jsdom', runtime: 'node 24', installer: 'yarn 4', project: 'vitest-jsdom', packages: ['vitest@3.2', 'vite@7', 'jsdom@26'] },
  { name: 'vitest 4, vite 7, threads', runtime: 'node 24', installer: 'npm', project: 'vitest', packages: ['vitest@4', 'vite@7'], command: 'vitest --watch false --pool threads' },
  { name: 'vitest 5, vite 6', runtime: 'node 22', installer: 'npm', project: 'vitest', packages: ['vitest@5', 'vite@6'] },
  { name: 'vitest 5, vite 8, jsdom', runtime: 'node 26', installer: 'pnpm', project: 'vitest-jsdom', packages: ['vitest@5', 'vite@8', 'jsdom'], inCi: true },

  { name: 'jest 27.0, Babel', runtime: 'node 20.16', installer: 'npm', project: 'jest-babel', packages: ['jest@27.0', ...BABEL] },
  { name: 'jest 27.5, ts-jest, jsdom', runtime: 'node 20', installer: 'yarn 1', project: 'ts-jest', packages: ['jest@27.5', 'ts-jest@27', 'typescript@4.9', '@types/jest@27'], command: 'jest --env=jsdom' },
  { name: 'jest 28, SWC', runtime: 'node 22', installer: 'npm', project: 'jest-swc', packages: ['jest@28', ...SWC], command: 'jest --watchAll false' },
  { name: 'jest 29, Babel', runtime: 'node 24', installer: 'yarn 4', project: 'jest-babel', packages: ['jest@29', ...BABEL] },
  { name: 'jest 30, ts-jest', runtime: 'node 24', installer: 'pnpm', project: 'ts-jest', packages: ['jest@30', 'ts-jest@29', 'typescript@5', '@types/jest@30'] },
  { name: 'jest 30, Babel', runtime: 'node 24', installer: 'npm', project: 'jest-babel', packages: ['jest@30', ...BABEL] },
  { name: 'jest 30, SWC, jsdom', runtime: 'node 26', installer: 'npm', project: 'jest-swc', packages: ['jest@30', 'jest-environment-jsdom@30', ...SWC], command: 'jest --env=jsdom', inCi: true },

  { name: 'mocha 9', runtime: 'node 20.16', installer: 'npm', project: 'mocha', packages: ['mocha@9.0'] },
  { name: 'mocha 11, parallel', runtime: 'node 22', installer: 'pnpm', project: 'mocha', packages: ['mocha@11'], command: 'mocha --parallel --jobs 2' },
  { name: 'mocha 12', runtime: 'node 26', installer: 'npm', project: 'mocha', packages: ['mocha@12'], inCi: true },

  { name: 'node:test, git 2.30', runtime: 'node 20.16', installer: 'none', project: 'node:test', packages: [], git: '2.30', inCi: true },
  { name: 'node:test', runtime: 'node 20', installer: 'none', project: 'node:test', packages: [] },
  { name: 'node:test', runtime: 'node 22', installer: 'none', project: 'node:test', packages: [] },
  { name: 'node:test, one process', runtime: 'node 22', installer: 'none', project: 'node:test', packages: [], command: 'node --test --experimental-test-isolation=none' },
  { name: 'node:test, reftable', runtime: 'node 24.11', installer: 'none', project: 'node:test', packages: [], git: 'reftable', inCi: true },
  { name: 'node:test', runtime: 'node 24', installer: 'none', project: 'node:test', packages: [] },
  { name: 'node:test', runtime: 'node 26', installer: 'none', project: 'node:test', packages: [] },
  { name: 'node:test, one process', runtime: 'node 26', installer: 'none', project: 'node:test', packages: [], command: 'node --test --test-isolation=none', inCi: true },

  { name: 'pytest 7.0', runtime: 'python 3.9', installer: 'pip', project: 'pytest', packages: ['pytest==7.0.*'], inCi: true },
  { name: 'pytest 7.4, xdist 3.0', runtime: 'python 3.10', installer: 'pip', project: 'pytest', packages: ['pytest==7.4.*', 'pytest-xdist==3.0.*'], command: 'pytest -n 2' },
  { name: 'pytest 8', runtime: 'python 3.12', installer: 'Poetry', project: 'pytest', packages: ['pytest==8.*'] },
  { name: 'pytest 9', runtime: 'python 3.13', installer: 'pip', project: 'pytest', packages: ['pytest==9.*'] },
  { name: 'pytest 9, xdist 3', runtime: 'python 3.14', installer: 'uv', project: 'pytest', packages: ['pytest==9.*', 'pytest-xdist==3.*'], command: 'uv run pytest -n 2', inCi: true },

  { name: 'unittest', runtime: 'python 3.9', installer: 'none', project: 'unittest', packages: [] },
  { name: 'unittest', runtime: 'python 3.11', installer: 'none', project: 'unittest', packages: [] },
  { name: 'unittest', runtime: 'python 3.14', installer: 'none', project: 'unittest', packages: [] },

  { name: 'Django 3.2', runtime: 'python 3.9', installer: 'pip', project: 'django', packages: ['django==3.2.*'] },
  { name: 'Django 4.2, forked workers', runtime: 'python 3.11', installer: 'Poetry', project: 'django', packages: ['django==4.2.*', 'tblib'], command: DJANGO_PARALLEL },
  { name: 'Django 5.2, spawned workers', runtime: 'python 3.13', installer: 'uv', project: 'django-spawn', packages: ['django==5.2.*', 'tblib'], command: DJANGO_PARALLEL },
  { name: 'Django 6, spawned workers', runtime: 'python 3.14', installer: 'uv', project: 'django-spawn', packages: ['django==6.*', 'tblib'], command: DJANGO_PARALLEL },
  { name: 'Django 6, a fork server', runtime: 'python 3.14', installer: 'pip', project: 'django', packages: ['django==6.*', 'tblib'], command: DJANGO_PARALLEL },
];
