import { expect, test } from 'vitest';
import { findUnobservedProgram } from '../../../server/src/execution/reuse/observed-programs';

const REPORTING = new Set(['vitest', 'eslint', 'npm', 'manage.py']);

test.each([
  ['eslint . && TZ=UTC vitest run > out.txt 2>&1', undefined],
  ['cd web && npm test || exit 1', undefined],
  ['./manage.py test', undefined],
  ['python -W error -m pytest -sE', undefined],
  ['NODE_OPTIONS="$NODE_OPTIONS --trace-warnings" vitest', undefined],
  ['NODE_OPTIONS=--trace-warnings vitest', 'sh'],
  ['python -I -m pytest', 'python'],
  ['docker compose up -d; vitest', 'docker'],
  ['vitest\ncurl localhost', 'curl'],
  ['vitest | tee log', 'tee'],
  ['node_modules/.bin/vitest', undefined],
  ['node_modules/eslint-linux/eslint', 'eslint'],
  ['./prepare.sh && vitest', 'prepare.sh'],
  ['sh -c "cat list | vitest"', 'cat'],
  ['vitest $(cat list)', 'sh'],
  ['vitest < list', 'sh'],
  ['$RUNNER run', '$RUNNER'],
])('%s', (command, expected) => {
  expect(
    findUnobservedProgram({ file: '/bin/sh', args: ['-c', command], keepsRuntime: true }, REPORTING),
  ).toBe(expected);
});

test('an interpreter that was started without the runtime is unobserved', () => {
  expect(findUnobservedProgram({ file: 'C:\\bin\\node.exe', args: [], keepsRuntime: false }, REPORTING)).toBe(
    'node',
  );
});
