// Our set-up file for vitest, which runs before each test file is collected. It marks a file in which a test or a suite
// is declared with `only`, since before version 5 reporters are told nothing of that.
import { RUNTIME, type Runtime } from '../../runtime';
import { onFileCollecting, onTasksCollected } from './internals';
import { flattenTask } from './results';

// The runtime must know the tests' realm from the first test on, and a probe may be reached only much later.
(Reflect.get(process, RUNTIME) as Runtime | undefined)?.createProbeFunction(globalThis);

onFileCollecting((file) => {
  onTasksCollected(file, (tasks) => {
    if (file.meta && tasks.flatMap(flattenTask).some(({ mode }) => mode === 'only'))
      file.meta.containsOnly = true;
  });
});
