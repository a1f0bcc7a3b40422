// Presents the tests that read a data file as the tests that hit a probe, so that its mutants run like any others.
import type { Mutant } from '../../../model/mutant';
import { listPassingAccesses, uniqueTests } from '../../../model/run';
import type { TestId } from '../../../model/test';
import type { LocatedMutant } from '../../mutation/mutant-site';
import type { SuiteOutcome } from '../suite/run-suite';

/** The passing tests that read the file, with `undefined` for a read during an import or in a fixture. */
function listReaders(file: string, { run }: SuiteOutcome): (TestId | undefined)[] {
  return listPassingAccesses(run)
    .filter((access) => access.file === file && access.place === 'copy')
    .map(({ test }) => test);
}

export class DataReaders {
  /** The suites' outcomes, with a hit for each read. */
  readonly outcomes: SuiteOutcome[];

  constructor(
    private readonly files: string[],
    outcomes: SuiteOutcome[],
  ) {
    this.outcomes = outcomes.map((outcome) => {
      const hits = new Map(outcome.probed?.hits);
      for (const file of files) {
        const readers = listReaders(file, outcome);
        if (readers.length > 0) hits.set(this.getProbeId(file), new Set(readers));
      }
      return { ...outcome, probed: outcome.probed && { ...outcome.probed, hits } };
    });
  }

  wasRead(file: string): boolean {
    return this.outcomes.some((outcome) => listReaders(file, outcome).length > 0);
  }

  /** What one test has read, the program may keep for the others, so the site is not exact. */
  locate(mutant: Mutant): LocatedMutant {
    const readers = this.outcomes.flatMap((outcome) => listReaders(mutant.file, outcome));
    const tests = uniqueTests(readers.flatMap((test) => (test?.name ? test : [])));
    return { ...mutant, tests, site: { probe: this.getProbeId(mutant.file), isExact: false, names: [] } };
  }

  /** The ids of real probes are positive. */
  private getProbeId(file: string): number {
    return -1 - this.files.indexOf(file);
  }
}
