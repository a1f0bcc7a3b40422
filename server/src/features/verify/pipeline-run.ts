// What the steps of one verification share, and the hooks through which the editor follows them.
import type { TestResult } from '../../model/runtime/run-protocol';
import type { VerifyRequest } from '../../model/verification';
import type { RunReuse } from '../../execution/reuse/run-reuse';
import type { SuiteDetection } from '../../execution/runners/detect-suites';
import type { ExecutorSettings } from '../../execution/test-executor';
import type { ProjectSnapshot } from '../../execution/isolation/isolated-copy';
import type { CoverageSites } from './coverage/coverage-sites';
import type { VerificationState } from './verification-state';
import type { SuiteOutcome } from './suite/run-suite';
import type { WitnessStep } from './witness-step';

export interface PipelineRun {
  state: VerificationState;
  sites: CoverageSites;
  detection: SuiteDetection;
  request: VerifyRequest;
  witness: WitnessStep | undefined;
  hooks: VerifyHooks | undefined;
}

/** What the suites are about to run with. `settings` leave reuse off. */
export interface RunSetup {
  snapshot: ProjectSnapshot;
  settings: ExecutorSettings;
  reuse: RunReuse | undefined;
}

/** Lets a caller show results while a verification runs. A hook may add probes, but never decides the verdict. */
export interface VerifyHooks {
  /** Every test that this hook starts must have ended when it returns. */
  beforeFullSuite(pipeline: PipelineRun, setup: RunSetup): Promise<void>;
  /** `failures` come from the first run. They have not yet been rerun or compared with the base. */
  onUnconfirmedFailures(failures: TestResult[]): Promise<void>;
  afterFullSuite(outcomes: SuiteOutcome[]): Promise<void>;
  /** A step has added to `PipelineRun.state`. */
  onStateChanged(): void;
}
