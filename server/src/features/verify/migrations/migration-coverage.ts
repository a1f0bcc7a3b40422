// Measures a change with the rules for migrations: one that did not run is one finding, one that ran needs no test of
// the code that undoes it, and one that ran on empty tables has shown nothing.
import type { Finding } from '../../../model/results/finding';
import { MIGRATION_SITES } from '../../../model/runtime/framework-protocol';
import { flattenStatements, type ProbePlacement } from '../../../model/statement';
import { formatList } from '../../../model/strings';
import type { StatementEvidence } from '../../../model/verification';
import { type AnalyzedFile, hasNoTestableChange } from '../analyze-files';
import type { ChangeCoverage, CoverageSites, CoveredStatement } from '../coverage/coverage-sites';
import {
  type ProbedAndPlainRuns,
  ProbeEvidence,
  type ProbeReading,
  type ProbeRegistry,
} from '../coverage/probe-evidence';
import { type Migration, readMigration } from './read-migration';

interface ChangedMigration extends Migration {
  file: AnalyzedFile;
}

const hasRequiredChange = ({ changed }: AnalyzedFile): boolean =>
  changed.some(({ statement }) => statement.exclusionLine === undefined);

function listChangedMigrations(sources: AnalyzedFile[]): ChangedMigration[] {
  return sources.flatMap((file) => {
    const migration = !hasNoTestableChange(file) && readMigration(file.candidate.outline.statements);
    return migration ? { ...migration, file } : [];
  });
}

export function watchMigrations(sources: AnalyzedFile[], probes: ProbeRegistry): void {
  for (const { file, placement } of listChangedMigrations(sources)) {
    probes.getOrAdd(file.path, placement);
    probes.getOrAdd(file.path, { kind: 'hook', sites: [] });
  }
}

/** Marks both outlines, so that the exclusion also holds for the count of statements, for removals and for mutants. */
function excludeReverseFunctions({ base, candidate }: AnalyzedFile): void {
  for (const { outline } of [base, candidate]) {
    const functions = readMigration(outline.statements)?.reverseFunctions ?? [];
    for (const statement of flattenStatements(functions)) statement.exclusionLine ??= 0;
  }
}

/** All that is excluded in one migration shares one entry in `missingTests`. */
function describeExcludedCode({ file, reverseFunctions }: ChangedMigration, finding: Finding): Finding {
  if (
    finding.file !== file.path ||
    finding.code !== 'uncovered-statement' ||
    finding.exclusion !== 'existing'
  )
    return finding;
  const offset = file.candidate.lines.toOffset(finding.range.start);
  const isReverse = reverseFunctions.some(({ span }) => span.start <= offset && offset < span.end);
  return {
    ...finding,
    message: isReverse
      ? 'This only undoes the migration, so no test has to run it. Review it by hand.'
      : finding.message,
    hint: `review by hand what is excluded from coverage in the migration ${file.path}`,
  };
}

function getStatements(coverage: ChangeCoverage, { path }: AnalyzedFile): StatementEvidence[] {
  return coverage.files.find(({ file }) => file === path)?.statements ?? [];
}

/** What ran at import is withdrawn. The file keeps one mark, on its entry. */
function reportNotRun(
  coverage: ChangeCoverage,
  { file, entry }: ChangedMigration,
  reading: ProbeReading,
): void {
  const { path, candidate } = file;
  const range = candidate.lines.toRange(entry.head);
  coverage.covered = coverage.covered.filter((each) => each.file.path !== path);
  coverage.findings = coverage.findings.filter((each) => each.file !== path);
  getStatements(coverage, file).splice(0, Infinity, { range, status: reading.status, tests: [] });
  if (reading.status === 'unknown') {
    coverage.unknownReasons.push(`Whether the migration ${path} ran could not be seen: ${reading.cause}.`);
    return;
  }
  coverage.findings.push({
    code: 'uncovered-statement',
    file: path,
    range,
    message: 'No test runs this migration. Have the tests build their database with the migrations.',
    hint: `add a test that runs the migration ${path}:${range.start.line}`,
  });
}

/** The code that was not reached for want of rows has the same cause, and gets no findings of its own. */
function reportEmptyTables(coverage: ChangeCoverage, { file }: ChangedMigration, tables: string[]): void {
  coverage.covered = coverage.covered.filter((each) => each.file.path !== file.path);
  coverage.findings = coverage.findings.filter((each) => each.file !== file.path || 'exclusion' in each);
  for (const statement of getStatements(coverage, file)) {
    if (statement.status !== 'excluded') statement.status = 'unknown';
  }
  coverage.unknownReasons.push(
    `The data migration ${file.path} ran on empty tables (${formatList(tables)}), so what it does to rows was not seen. Add a test that migrates to the step before it, adds rows and runs it.`,
  );
}

export function measureWithMigrations(
  sources: AnalyzedFile[],
  sites: CoverageSites,
  runs: ProbedAndPlainRuns[],
): ChangeCoverage {
  const evidence = new ProbeEvidence(runs);
  const read = ({ path }: AnalyzedFile, placement: ProbePlacement): ProbeReading =>
    evidence.read(sites.probes.getOrAdd(path, placement));
  const events = runs.flatMap(({ probed }) => probed?.frameworkEvents ?? []);
  const listEmptyTables = (file: AnalyzedFile): string[] =>
    events
      .flatMap((event) => (event.event === 'empty-table' && event.file === file.path ? event.table : []))
      .filter(
        (table) => read(file, { kind: 'hook', sites: [MIGRATION_SITES.rows(table)] }).status !== 'covered',
      );

  const migrations = listChangedMigrations(sources).map((each) => ({
    ...each,
    reading: read(each.file, each.placement),
  }));
  for (const { file, reading } of migrations) if (reading.status === 'covered') excludeReverseFunctions(file);
  const coverage = sites.measure(evidence);
  for (const migration of migrations) {
    const { file, reading } = migration;
    coverage.findings = coverage.findings.map((finding) => describeExcludedCode(migration, finding));
    if (reading.status !== 'covered') {
      if (hasRequiredChange(file)) reportNotRun(coverage, migration, reading);
      continue;
    }
    const tables = listEmptyTables(file);
    const removesCode = file.removed.flat().some(({ exclusionLine }) => exclusionLine === undefined);
    if (tables.length > 0 && (hasRequiredChange(file) || removesCode))
      reportEmptyTables(coverage, migration, tables);
  }
  return coverage;
}

/** Such a migration already has its one finding, which also stands for what was removed from it. */
export function isUnprovenMigration(file: AnalyzedFile, covered: CoveredStatement[]): boolean {
  return (
    hasRequiredChange(file) &&
    !covered.some((each) => each.file.path === file.path) &&
    readMigration(file.candidate.outline.statements) !== undefined
  );
}
