// Reports that a step of the test command has started a runner, and can keep its failure from ending the command.
import type { RunContext } from '../run-context';

/** Set for a runner's workers, and for the process in which it restarts itself. They are no steps of their own. */
const STEP_VARIABLE = 'VERDICT_STEP';

/** A listener of ours would be too early: mocha and node:test set the exit code in listeners of their own. */
function deferExitCode(run: RunContext): void {
  const emit = process.emit.bind(process) as (event: string, ...details: unknown[]) => boolean;
  process.emit = ((event: string, ...details: unknown[]) => {
    const hadListeners = emit(event, ...details);
    if (event === 'exit' && Number(process.exitCode)) {
      run.emit({ event: 'deferred-exit', code: Number(process.exitCode) });
      process.exitCode = 0;
    }
    return hadListeners;
  }) as typeof process.emit;
}

export function beginStep(run: RunContext): void {
  if (process.env[STEP_VARIABLE] === run.folder) return;
  process.env[STEP_VARIABLE] = run.folder;
  run.emit({ event: 'runner-step' });
  if (run.plan.runsAllSteps) deferExitCode(run);
}
