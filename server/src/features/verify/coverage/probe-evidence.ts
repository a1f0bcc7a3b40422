// Reads runs with probes, and says for each probe whether a passing test reached it, none did, or that is unknown.
import { findProbeToolchain } from '../../../execution/runners/registry';
import { formatSiteHit } from '../../../model/runtime/framework-protocol';
import { LEFTOVER_SERVER } from '../../../model/runtime/leftover-owner';
import type { HitOwner, TestResult } from '../../../model/runtime/run-protocol';
import { groupBy } from '../../../model/group-by';
import { listFailures, isGreen, type Probe, type TestRun, testKey, uniqueTests } from '../../../model/run';
import type { ProbePlacement } from '../../../model/statement';
import type { TestId } from '../../../model/test';

export type ProbeReading =
  { status: 'covered'; tests: TestId[] } | { status: 'uncovered' } | { status: 'unknown'; cause: string };

/** Gives each placement one probe. */
export class ProbeRegistry {
  private readonly byPlacement = new Map<ProbePlacement, Probe>();

  get all(): Probe[] {
    return [...this.byPlacement.values()];
  }

  getOrAdd(file: string, placement: ProbePlacement, isOptional = false): Probe {
    const probe = this.byPlacement.get(placement) ?? {
      id: this.byPlacement.size + 1,
      file,
      placement,
      isOptional,
    };
    probe.isOptional &&= isOptional;
    this.byPlacement.set(placement, probe);
    return probe;
  }
}

/** `probed` is undefined if the suite did not run to its end. `plain` is the same suite without probes. */
export interface ProbedAndPlainRuns {
  probed: TestRun | undefined;
  plain: TestRun | undefined;
}

/** The tests and test files that hit any probe of the run. */
export function listHitOwners({ hits }: TestRun): HitOwner[] {
  return [...hits.values()].flatMap((owners) => [...owners]).filter((owner) => owner !== undefined);
}

function listProbeOwners(run: TestRun, { id, file, placement }: Probe): (HitOwner | undefined)[] {
  if (placement.kind !== 'hook') return [...(run.hits.get(id) ?? [])];
  return placement.sites.flatMap((site) => [...(run.siteHits.get(formatSiteHit(file, site)) ?? [])]);
}

class RunCoverage {
  private readonly results: Map<string, TestResult[]>;
  /** Cached so that a test is one object in memory, however many statements it runs. */
  private readonly passingTestsByOwner = new Map<HitOwner, (TestId | undefined)[]>();

  constructor(readonly run: TestRun) {
    this.results = groupBy(run.results, testKey);
  }

  /** The passing tests that reached the probe, with `undefined` for a hit during an import or in a fixture. */
  listCoveringTests(probe: Probe): (TestId | undefined)[] {
    // Without an observed runner, a hit in a red run may belong to the test that failed.
    if (this.run.runners.size === 0 && !isGreen(this.run)) return [];
    return listProbeOwners(this.run, probe).flatMap((owner) => {
      if (!owner?.name) return [undefined];
      const tests = this.passingTestsByOwner.get(owner) ?? this.findPassingTests(owner);
      this.passingTestsByOwner.set(owner, tests);
      return tests;
    });
  }

  private findPassingTests(owner: HitOwner): (TestId | undefined)[] {
    const results = this.results.get(testKey(owner));
    if (!results) return [];
    if (owner.inFixture) return results.some((result) => result.setupFailed) ? [] : [undefined];
    // Names repeat, so every test of that name must have passed.
    const ran = results.filter(({ outcome }) => outcome !== 'skipped');
    return ran.length > 0 && ran.every(({ outcome }) => outcome === 'passed')
      ? ran.map(({ file, name }) => ({ file, name }))
      : [];
  }
}

/** Why tests that ran without probes may not have run with them. */
function explainUnreliableRun({ probed, plain }: ProbedAndPlainRuns): string | undefined {
  if (!probed) return 'the suite did not run to its end';
  if (probed.exitCode === undefined) return 'the suite ran out of time while coverage was measured';
  const countPassed = (run: TestRun): number =>
    run.results.filter(({ outcome }) => outcome === 'passed').length;
  if (!isGreen(probed) && countPassed(probed) === 0) {
    return plain && isGreen(plain) ? 'the command fails while coverage is measured' : 'no test passed';
  }
  const isWorseWithProbes =
    plain &&
    (countPassed(probed) < countPassed(plain) || listFailures(probed).length > listFailures(plain).length);
  return isWorseWithProbes ? 'some tests fail while coverage is measured' : undefined;
}

export class ProbeEvidence {
  private readonly runCoverages: RunCoverage[];
  private readonly unreliableRunReason: string | undefined;

  constructor(runs: ProbedAndPlainRuns[]) {
    this.runCoverages = runs.flatMap(({ probed }) => (probed ? new RunCoverage(probed) : []));
    this.unreliableRunReason = runs.map(explainUnreliableRun).find(Boolean);
  }

  /** Whether any process reached the probe, in a passing test or not. */
  wasHit(probe: Probe): boolean {
    return this.runCoverages.some(({ run }) => listProbeOwners(run, probe).length > 0);
  }

  findOtherLoadedCopy(file: string): string | undefined {
    return this.runCoverages.map(({ run }) => run.otherCopies.get(file)).find(Boolean);
  }

  read(probe: Probe): ProbeReading {
    const covering = this.runCoverages.flatMap((coverage) => coverage.listCoveringTests(probe));
    if (covering.length > 0) {
      return { status: 'covered', tests: uniqueTests(covering.filter((test) => test !== undefined)) };
    }
    const cause = this.findUnknownReason(probe);
    return cause ? { status: 'unknown', cause } : { status: 'uncovered' };
  }

  private findUnknownReason(probe: Probe): string | undefined {
    const toolchain = findProbeToolchain(probe);
    const runs = this.runCoverages.map(({ run }) => run);
    if (!toolchain || runs.some((run) => run.unplaced.has(probe.id))) {
      return 'Verdict could not add its measuring code there';
    }
    if (this.unreliableRunReason) return this.unreliableRunReason;
    const server = runs
      .flatMap((run) => listProbeOwners(run, probe))
      .find((owner) => owner?.name === LEFTOVER_SERVER);
    if (server) {
      return `it ran only in a server or worker that a test in ${server.file} started, and that test did not pass; start it in a fixture`;
    }
    const { language, programName } = toolchain;
    if (!runs.some((run) => run.started.has(language))) {
      return `no ${programName} process of the run reported back; give a test command that starts the tests on this machine`;
    }
    return runs.map((run) => run.unobserved.get(language)).find(Boolean);
  }
}
