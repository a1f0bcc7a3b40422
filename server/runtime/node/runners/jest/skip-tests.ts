// Skips single tests under jest. A name pattern would replace the project's own, and so run tests outside its suite.
import { testKey } from '../../../../src/model/run';
import type { TestId } from '../../../../src/model/test';
import type { RunContext } from '../../run-context';
import { skipJestTestsWhere } from './internals';

export function skipJestTests(run: RunContext, tests: TestId[]): void {
  const keys = new Set(tests.map(testKey));
  skipJestTestsWhere((name, path) => keys.has(testKey({ file: run.projectPath(path), name })));
}
