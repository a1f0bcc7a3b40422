// Checks the code that a change removes. A removal is proven only if tests ran the code on the base, and nothing
// still refers to it by name.
import { findRunner } from '../../../execution/runners/registry';
import { type Scenario, selectFiles } from '../../../execution/scenario';
import { detectLanguage } from '../../../languages/detect-language';
import { mapBaseLineToCandidate } from '../../../languages/shared/analysis/line-diff';
import type { Change, ClassifiedFile } from '../../../model/change';
import type { Finding } from '../../../model/results/finding';
import { listFailures, isGreen, type Probe } from '../../../model/run';
import { listTestFiles } from '../../../model/test';
import type { ConcurrentRun } from '../../mutation/concurrent-run';
import type { VerificationContext } from '../verification-context';
import type { VerificationState } from '../verification-state';
import type { CoveredStatement } from '../coverage/coverage-sites';
import { findDanglingReferences } from './dangling-references';
import { ProbeEvidence, ProbeRegistry, type ProbedAndPlainRuns } from '../coverage/probe-evidence';
import type { AnalyzedFile } from '../analyze-files';
import { isUnprovenMigration } from '../migrations/migration-coverage';
import { findRemovedMigration } from '../migrations/removed-migrations';
import type { SuiteOutcome } from '../suite/run-suite';
import { findDispensableTests, findLikelyTestFiles } from './likely-tests';
import type { Removal, RemovalContext, RemovalRequirement } from './removal-proof';
import { findRemovedAssets } from './removed-assets';
import { findRemovedDecorators } from './removed-decorators';
import { findRemovedEntries } from './removed-entries';
import { findRemovedEffectImports } from './removed-imports';
import { findRemovedMarkup } from './removed-markup';
import { findRemovedMembers } from './removed-members';
import { findRemovedStatements } from './removed-statements';
import { findTemplateRemovals } from './removed-template-parts';
import { SourceIndex } from './source-index';

interface SuiteEvidence {
  covered: CoveredStatement[];
  editedTestFiles: string[];
  outcomes: SuiteOutcome[];
  concurrentRun: ConcurrentRun | undefined;
}

/** The line of the candidate where code of the base used to be. */
function findRemovalLine(file: AnalyzedFile, offset: number): number {
  return mapBaseLineToCandidate(file.hunks, file.base.lines.toPosition(offset).line);
}

function createRemovalFinding(file: AnalyzedFile, { offset, message, hint }: RemovalRequirement): Finding {
  const { lines } = file.candidate;
  const line = Math.max(Math.min(findRemovalLine(file, offset), lines.lineCount), 1);
  return { code: 'unproven-removal', file: file.path, range: lines.getTrimmedLineRange(line), message, hint };
}

/** Lists what the change removes, each with what tests must show. No test is run. */
export async function findRemovals(
  files: AnalyzedFile[],
  classified: ClassifiedFile[],
  change: Change,
): Promise<Removal[]> {
  const sources = files.filter(({ path }) => detectLanguage(path));
  const existing = sources.filter(({ before }) => before);
  const context: RemovalContext = {
    sources,
    base: new SourceIndex(change.base, new Map(existing.map((file) => [file.basePath, file.base]))),
    candidate: new SourceIndex(change.candidate, new Map(sources.map((file) => [file.path, file.candidate]))),
    written: new Set(
      sources.flatMap((file) => file.changed.map(({ statement }) => statement.normalizedSyntax)),
    ),
  };
  const removals: Removal[] = [];
  for (const file of existing) {
    for (const find of [
      findRemovedMigration,
      findDanglingReferences,
      findRemovedMembers,
      findRemovedDecorators,
      findRemovedStatements,
      findRemovedEffectImports,
    ]) {
      removals.push(...(await find(file, context)));
    }
  }
  removals.push(
    ...(await findRemovedEntries(context)),
    ...(await findRemovedMarkup(context)),
    ...findRemovedAssets(classified, change.candidate),
  );
  // The parsers of data are slow to load, and most changes have none.
  const data = classified.filter(({ kind }) => kind === 'data');
  if (data.length > 0)
    removals.push(...(await (await import('./removed-data-keys')).findRemovedDataKeys(data, context)));
  for (const template of files.filter((file) => !sources.includes(file))) {
    removals.push(...findTemplateRemovals(template, change.candidate));
  }
  return removals.filter(({ requirements }) => requirements.length > 0);
}

/**
 * Runs one version of the project with probes, and gives a finding for each removal that stays unproven. One passing
 * test is enough for a probe, so in a large suite the likely test files run before the whole suite does.
 */
async function measureRemovals(
  version: Removal['version'],
  removals: Removal[],
  { covered, editedTestFiles, outcomes, concurrentRun }: SuiteEvidence,
  { change, executor, progress }: VerificationContext,
): Promise<Finding[]> {
  const tree = change[version];
  const registry = new ProbeRegistry();
  const listProbes = ({ sites }: RemovalRequirement): Probe[] =>
    sites.map(({ file, placement }) => registry.getOrAdd(file, placement));
  const requiredProbes = removals.flatMap(({ requirements }) => requirements).map(listProbes);
  const probes = registry.all;
  const places = removals.flatMap(({ file, requirements }) =>
    requirements.slice(0, 1).map(({ offset }) => ({ file: file.path, line: findRemovalLine(file, offset) })),
  );
  const attempts = [
    ...outcomes.flatMap(({ suite, run }) => {
      const files = findLikelyTestFiles(places, covered, editedTestFiles, run, tree);
      const selectsFiles = [...run.runners].every((name) => findRunner(name)?.selectsFiles);
      if (!selectsFiles || files.length === 0 || run.collected.size <= files.length * 2) return [];
      const omit = findDispensableTests(places, covered, run);
      return { suite, scenario: { kind: 'selection', files, omit, probes } satisfies Scenario };
    }),
    ...outcomes.map(({ suite }) => ({ suite, scenario: selectFiles(undefined, probes) })),
  ];
  const runs: ProbedAndPlainRuns[] = [];
  const isReached = (alternatives: Probe[], evidence: ProbeEvidence): boolean =>
    alternatives.some((probe) => evidence.read(probe).status === 'covered');
  for (const { suite, scenario } of attempts) {
    const evidence = new ProbeEvidence(runs);
    if (requiredProbes.every((alternatives) => isReached(alternatives, evidence))) break;
    progress(
      version === 'base'
        ? 'Checking whether tests ran the removed statements'
        : 'Checking the uses of removed names',
    );
    const probed = await executor.run(suite, tree, scenario);
    runs.push({ probed, plain: undefined });
    if (!concurrentRun?.wasDisturbed || isGreen(probed)) continue;

    // A mutant's tests may have held a resource that these tests needed. Such mutants now wait, so try again.
    const failedFiles = listTestFiles(listFailures(probed)).filter(Boolean);
    const retry = await executor.run(
      suite,
      tree,
      failedFiles.length > 0 ? selectFiles(failedFiles, probes) : scenario,
    );
    runs.push({ probed: retry, plain: undefined });
  }
  const evidence = new ProbeEvidence(runs);
  return removals.flatMap(({ file, requirements }) => {
    const unmet = requirements.find((requirement) => !isReached(listProbes(requirement), evidence));
    return unmet ? createRemovalFinding(file, unmet) : [];
  });
}

/** Keeps the first finding of each line. */
function keepOnePerLine(findings: Finding[]): Finding[] {
  const entries = findings
    .toReversed()
    .map((finding) => [`${finding.file}:${finding.range.start.line}`, finding] as const);
  return [...new Map(entries).values()].reverse();
}

export async function checkRemovals(
  { sourcesAndTemplates, files, coverage: { covered } }: VerificationState,
  outcomes: SuiteOutcome[],
  context: VerificationContext,
  concurrentRun?: ConcurrentRun,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  const measurable: Removal[] = [];
  const reached = new Set(covered.map(({ statement }) => statement.placement));
  for (const removal of await findRemovals(sourcesAndTemplates, files, context.change)) {
    if (isUnprovenMigration(removal.file, covered)) continue;
    const requirements = removal.requirements.filter(
      ({ sites }) => !sites.some(({ placement }) => reached.has(placement)),
    );
    const unprovable = requirements.find(({ sites }) => sites.length === 0);
    if (unprovable) findings.push(createRemovalFinding(removal.file, unprovable));
    else if (requirements.length > 0) measurable.push({ ...removal, requirements });
  }

  const editedTestFiles = files.filter(({ kind }) => kind === 'test').map(({ path }) => path);
  for (const version of ['candidate', 'base'] as const) {
    const removals = measurable.filter((removal) => removal.version === version);
    if (removals.length === 0) continue;
    const measure = (executor: VerificationContext['executor']): Promise<Finding[]> =>
      measureRemovals(
        version,
        removals,
        { covered, editedTestFiles, outcomes, concurrentRun },
        { ...context, executor },
      );
    // During a concurrent run, the mutants use the first isolated copy.
    findings.push(
      ...(await (concurrentRun ? context.executor.withSecondCopy(measure) : measure(context.executor))),
    );
  }
  return keepOnePerLine(findings);
}
