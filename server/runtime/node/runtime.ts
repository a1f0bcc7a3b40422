// The object through which probes and warm runners reach the preload. It is kept on `process`, which every realm and
// bundle of a process can reach.
import type { RunRequest } from '../../src/model/runtime/run-protocol';
import type { Realm } from './probes/hit-recorder';
import type { EvaluatorHost } from './evaluator/call-evaluator';
import type { SwitchState } from './probes/switch-state';
import type { Trial } from './trials/trial-recorder';

export const RUNTIME = Symbol.for('verdict');

export interface Runtime {
  /** True from the start of vitest or jest until it creates our reporter. */
  isLoadingSettings?: boolean;
  /** Creates the function that a module's probes call. For a mutant switch it returns whether the mutant is on. */
  createProbeFunction(realm: Realm): (probe: number) => unknown;
  switches(): SwitchState | undefined;
  beginRequest(request: RunRequest): void;
  endRequest(): void;
  /** Called by a trial as its body begins. */
  beginTrial(id: number, mutantSwitch: number): Trial | undefined;
  /** Called by the test file of a call evaluator. It never resolves. */
  serveCallEvaluator(host: EvaluatorHost): Promise<void>;
}

export function getRuntime(): Runtime {
  return Reflect.get(process, RUNTIME) as Runtime;
}
