// Checks the changed data files. One counts when a passing test read it, and fails once it is spoiled.
import type { ClassifiedFile } from '../../../model/change';
import type { TestedMutant } from '../../../model/mutant';
import { createIgnoreFix, type UnknownReason } from '../../../model/setup-problem';
import { formatList } from '../../../model/strings';
import type { LocatedMutant } from '../../mutation/mutant-site';
import { testMutants } from '../../mutation/test-mutants';
import { canJudgeMutants, type SuiteOutcome } from '../suite/run-suite';
import type { VerificationContext } from '../verification-context';
import { createSpoilingMutant, generateValueMutants } from './data-mutants';
import { DataReaders } from './data-readers';

export interface DataCheck {
  unknownReasons: UnknownReason[];
  /** For each file that counts, the mutants of its changed values. */
  planMutants: () => LocatedMutant[][];
  /** The outcomes by which those mutants are judged. */
  outcomes: SuiteOutcome[];
}

/** Each file takes runs of its own. */
const MAX_SPOILED_FILES = 30;

async function findNoticedFiles(
  files: string[],
  readers: DataReaders,
  { change: { candidate }, config, executor, progress }: VerificationContext,
): Promise<string[]> {
  const tested = new Map<string, TestedMutant>();
  await testMutants(
    {
      tree: candidate,
      baselines: readers.outcomes,
      mutants: files.map((file) =>
        readers.locate(createSpoilingMutant(file, candidate.readText(file) ?? '')),
      ),
      jobs: config.jobs,
      plain: config.mutationMethod === 'plain',
      cacheName: 'spoiled-data',
      progress: () => progress('Checking whether the tests depend on the changed data'),
      onTested: (mutant) => tested.set(mutant.file, mutant),
    },
    executor,
  );
  return files.filter((file) => tested.get(file)?.status === 'killed');
}

function describeFiles(files: string[], describe: (names: string, it: string) => string): UnknownReason[] {
  if (files.length === 0) return [];
  const it = files.length === 1 ? 'it' : 'them';
  return [{ text: describe(formatList(files, 10), it), fix: createIgnoreFix(files) }];
}

export async function checkDataFiles(
  changed: ClassifiedFile[],
  outcomes: SuiteOutcome[],
  context: VerificationContext,
): Promise<DataCheck> {
  const { base, candidate } = context.change;
  const files = changed.map(({ path }) => path);
  const readers = new DataReaders(files, outcomes);
  const read = files.filter((file) => readers.wasRead(file));
  const spoiled = outcomes.every(canJudgeMutants) ? read.slice(0, MAX_SPOILED_FILES) : [];
  const noticed = await findNoticedFiles(spoiled, readers, context);
  const subtract = (all: string[], some: string[]): string[] => all.filter((file) => !some.includes(file));
  return {
    outcomes: readers.outcomes,
    planMutants: () =>
      changed
        .filter(({ path }) => noticed.includes(path))
        .map(({ path, basePath }) =>
          generateValueMutants(path, candidate.readText(path) ?? '', base.readText(basePath)),
        )
        .map((mutants) => mutants.map((mutant) => readers.locate(mutant))),
    unknownReasons: [
      ...describeFiles(
        subtract(files, read),
        (names, it) =>
          `No passing test reads ${names}. Add a test that depends on ${it}, or review ${it} by hand.`,
      ),
      ...describeFiles(
        subtract(spoiled, noticed),
        (names, it) =>
          `Tests read ${names}, but none fails when ${it === 'it' ? 'it is' : 'they are'} made invalid or emptied. Add a test that depends on what is in ${it}.`,
      ),
      ...describeFiles(
        subtract(read, spoiled),
        (names, it) =>
          `Whether the tests depend on ${names} was not checked, which needs a steady suite and at most ${MAX_SPOILED_FILES} changed data files. Review ${it} by hand.`,
      ),
    ],
  };
}
