// Chooses the stored run that saves the most: one that stands for a whole run, or else for the most test files.
import { isDeepStrictEqual } from 'node:util';
import type { ProjectTree } from '../../model/change';
import { groupBy } from '../../model/group-by';
import type { Probe, TestRun } from '../../model/run';
import { formatList } from '../../model/strings';
import { findProbeToolchain, findToolchain } from '../runners/registry';
import { InputChanges, type ProjectState } from './input-changes';
import { listInputSets } from './run-inputs';
import { type StoredRun, toProbeKey } from './stored-run';

export interface RunQuery {
  tree: ProjectTree;
  state: ProjectState;
  probes: Probe[];
  sourceFiles: string[];
  timeoutMs: number;
  /** The command's other steps, such as a linter, are of no interest. */
  isForTestsOnly: boolean;
}

export type ReusableRun =
  { kind: 'whole'; stored: StoredRun } | { kind: 'test-files'; stored: StoredRun; files: string[] };

function isWhollyReusable(
  stored: StoredRun,
  changes: InputChanges,
  missing: Probe[],
  query: RunQuery,
): boolean {
  const { run, inputs } = stored;
  const listInterpreted = (files: string[]): string[] =>
    files.filter((file) => {
      const toolchain = findToolchain(file);
      return toolchain?.usesInterpreter && run.started.has(toolchain.language);
    });
  const couldBeHit = (probe: Probe): boolean => {
    const language = findProbeToolchain(probe)?.language;
    return !language || run.started.has(language);
  };
  return (
    changes.isHarmlessIfUnused(run.started) &&
    !missing.some(couldBeHit) &&
    isDeepStrictEqual(listInterpreted(stored.sourceFiles), listInterpreted(query.sourceFiles)) &&
    !listInputSets(inputs).some((each) => changes.affects(each))
  );
}

/** `unsettled` are probes of which the stored run does not tell whether a given test file hits them. */
function listReusableFiles({ run, inputs }: StoredRun, changes: InputChanges, unsettled: Probe[]): string[] {
  const probedFiles = [...new Set(unsettled.map(({ file }) => file))];
  const loadsProbedFile = (file: string): boolean =>
    probedFiles.some((each) => inputs.byTestFile.get(file)?.read.has(each));
  return changes
    .listUnaffectedTestFiles(inputs)
    .filter((file) => run.collected.has(file) && !loadsProbedFile(file));
}

function withoutQuickest(files: string[], run: TestRun): string[] {
  const results = groupBy(run.results, ({ file }) => file);
  const timeFile = (file: string): number =>
    (results.get(file) ?? []).reduce((sum, { durationMs = 0 }) => sum + durationMs, 0);
  return files.toSorted((a, b) => timeFile(a) - timeFile(b)).slice(1);
}

function compareWithStored(stored: StoredRun, required: Map<Probe, string>, query: RunQuery): ReusableRun {
  const { run, probeIds } = stored;
  const findId = (probe: Probe): number => probeIds.get(required.get(probe) ?? '') ?? NaN;
  const missing = [...required.keys()].filter((probe) => Number.isNaN(findId(probe)));
  const hitOutsideTests = [...required.keys()].filter((probe) => run.hits.get(findId(probe))?.has(undefined));
  const changes = new InputChanges(stored.state, query.state, query.tree);
  if (isWhollyReusable(stored, changes, missing, query)) return { kind: 'whole', stored };
  const files = listReusableFiles(stored, changes, [...missing, ...hitOutsideTests]);
  const reusable = new Set(files);
  if ([...run.collected].some((file) => !reusable.has(file) && query.tree.exists(file)))
    return { kind: 'test-files', stored, files };

  const hasSameTests =
    files.length > 0 && missing.length === 0 && changes.paths.every((file) => changes.isEdited(file));
  if (hasSameTests && query.isForTestsOnly) return { kind: 'whole', stored };
  // The command may have other steps or new tests. A runner that finds no test fails, so one file runs.
  return { kind: 'test-files', stored, files: withoutQuickest(files, run) };
}

export function findReusableRun(entries: Iterable<StoredRun>, query: RunQuery): ReusableRun | undefined {
  const probes = query.probes.filter(({ isOptional }) => !isOptional);
  const required = new Map(probes.map((probe) => [probe, toProbeKey(probe)]));
  let best: (ReusableRun & { kind: 'test-files' }) | undefined;
  for (const stored of entries) {
    if (stored.run.durationMs > query.timeoutMs) continue;
    const reusable = compareWithStored(stored, required, query);
    if (reusable.kind === 'whole') return reusable;
    if (reusable.files.length > (best?.files.length ?? 0)) best = reusable;
  }
  return best;
}

/** Why `findReusableRun` found nothing. `newest` is the first of its entries. */
export function explainMiss(
  newest: StoredRun | undefined,
  { state, tree }: Pick<RunQuery, 'state' | 'tree'>,
): string {
  if (!newest) return 'no run of today is stored for this command, these packages and these variables';
  const { paths } = new InputChanges(newest.state, state, tree);
  return paths.length > 0
    ? `the last stored run had another version of ${formatList(paths)}`
    : 'the last stored run measured other statements, or used something outside the project that may have changed';
}
