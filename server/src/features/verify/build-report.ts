// Builds the JSON report from the verdict and the facts behind it. Its keys are a released format.
import { version } from '../../../../package.json';
import { toAuditReport } from '../../model/results/test-audit';
import { type Finding, filterFindings } from '../../model/results/finding';
import type { TestedMutant } from '../../model/mutant';
import type { CoverageReport, MutantReport, Report, Truncation } from '../../model/results/report';
import type { FileLine } from '../../model/positions';
import { testLabel } from '../../model/test';
import type { VerdictDecision, VerdictInput } from '../../model/verdict';
import { toWitnessReport } from '../../model/results/witness-result';
import { describeBlockedWrite } from './mutants/mutant-findings';
import type { FinalSnapshot } from './verification-snapshot';

const MAX_UNCOVERED = 200;
const MAX_MISSING_TESTS = 50;
const MAX_TESTS_PER_MUTANT = 10;

/** Keeps `limit` entries, in their order. Every file keeps one entry before any file keeps a second. */
function truncateAcrossFiles<T extends { file: string }>(
  entries: T[],
  limit: number,
): [T[], Truncation | undefined] {
  if (entries.length <= limit) return [entries, undefined];
  const countByFile = new Map<string, number>();
  const ranked = entries.map((entry, index) => {
    const rankInFile = countByFile.get(entry.file) ?? 0;
    countByFile.set(entry.file, rankInFile + 1);
    return { entry, index, rankInFile };
  });
  const kept = ranked
    .sort((a, b) => a.rankInFile - b.rankInFile)
    .slice(0, limit)
    .sort((a, b) => a.index - b.index);
  return [kept.map(({ entry }) => entry), { shown: limit, total: entries.length }];
}

const toFileLine = ({ file, range }: Finding): FileLine => ({ file, line: range.start.line });

/** A line of markup often holds several statements. */
function keepOnePerLine<T extends FileLine>(places: T[]): T[] {
  return [...new Map(places.map((place) => [`${place.file}:${place.line}`, place])).values()];
}

function buildCoverageReport(facts: VerdictInput): CoverageReport {
  const { findings, statements, suiteFaults } = facts;
  const unobserved = suiteFaults.filter(({ code }) => code === 'coverage-unknown').map(({ text }) => text);
  const unmeasured = [...unobserved, ...facts.unmeasured];
  const allUncovered = filterFindings(findings, 'uncovered-statement');
  const required = allUncovered.filter(({ exclusion }) => !exclusion);
  const excluded = allUncovered
    .filter(({ exclusion }) => exclusion)
    .map((finding) => ({ ...toFileLine(finding), excluded: true as const }));
  const [uncovered, uncoveredTruncated] = truncateAcrossFiles(
    [...keepOnePerLine(required.map(toFileLine)), ...keepOnePerLine(excluded)],
    MAX_UNCOVERED,
  );
  const isUnknown = required.length === 0 && (unmeasured.length > 0 || statements.covered < statements.total);
  return {
    tool: 'verdict-probes',
    changedLinesCovered: isUnknown ? 'unknown' : required.length === 0,
    unknownReason:
      unmeasured.join(' ') ||
      (isUnknown
        ? 'The changed code was not measured, because no suite that covers it ran and passed.'
        : undefined),
    changedStatements: statements,
    uncovered,
    uncoveredTruncated,
    filesWithUncovered: new Set(allUncovered.map(({ file }) => file)).size,
    untakenBranches: filterFindings(findings, 'untaken-branch').map(({ file, line, arm }) => ({
      file,
      line,
      arm,
    })),
    unprovenRemovals: filterFindings(findings, 'unproven-removal').map(toFileLine),
  };
}

function describeMissingTest(finding: Finding): string | undefined {
  const place = `${finding.file}:${finding.range.start.line}`;
  switch (finding.code) {
    case 'uncovered-statement':
      if (finding.hint) return finding.hint;
      if (!finding.exclusion) return `add a test exercising ${place}`;
      return `review ${place} by hand: ${finding.exclusion === 'added' ? 'this change excludes it' : 'it is excluded'} from coverage`;
    case 'untaken-branch':
      return `add a test for ${finding.file}:${finding.line} in which ${finding.condition}`;
    case 'unproven-removal':
      return finding.hint ?? `add a test for what was removed at ${place}`;
    case 'surviving-mutant':
      return `strengthen the tests of ${place}: ${finding.mutant.hint}`;
    default:
      return undefined;
  }
}

function buildMutantReport(mutant: TestedMutant): MutantReport {
  const { id, file, range, original, replacement, status } = mutant;
  const entry = { id, file, line: range.start.line, original, replacement, status };
  if (mutant.status === 'killed') return { ...entry, killedBy: mutant.killedBy };
  if (status === 'error') return { ...entry, hint: describeBlockedWrite(mutant) };
  if (status !== 'survived' && status !== 'equivalent') return entry;
  const [tests, testsTruncated] = truncateAcrossFiles(mutant.tests, MAX_TESTS_PER_MUTANT);
  const detail = mutant.status === 'equivalent' ? { reason: mutant.reason } : { hint: mutant.hint };
  return { ...entry, ...detail, tests: tests.map(testLabel), testsTruncated };
}

export function buildReport(
  { verdict, reasons }: VerdictDecision,
  facts: VerdictInput,
  { files, gates, mutation, witness, audit, suites, reused, notes }: FinalSnapshot,
): Report {
  const fileByHint = new Map(facts.findings.map((finding) => [describeMissingTest(finding), finding.file]));
  const [missingTests, missingTestsTruncated] = truncateAcrossFiles(
    [...fileByHint].flatMap(([hint, file]) => (hint ? { file, hint } : [])),
    MAX_MISSING_TESTS,
  );
  const flakyTests = filterFindings(facts.findings, 'flaky-test').map(({ test }) => testLabel(test));
  const notChecked = files.flatMap(({ path, notChecked: why }) => (why ? { file: path, why } : []));
  return {
    reportVersion: 1,
    engineVersion: version,
    verdict,
    reasonCode: reasons[0].code,
    reasonCodes: [...new Set(reasons.map(({ code }) => code))],
    reason: reasons[0].text,
    changedFiles: files.map(({ path }) => path),
    testFilesChanged: files.filter(({ kind }) => kind === 'test').map(({ path }) => path),
    gates,
    coverage: buildCoverageReport(facts),
    missingTests,
    missingTestsTruncated,
    testScope: facts.scope,
    suites: suites.map(({ folder, command, interpreter }) => ({ folder, command, interpreter })),
    flakyTests: flakyTests.length > 0 ? flakyTests : undefined,
    mutation: mutation && {
      mutants: mutation.tested.map(buildMutantReport),
      notRun: mutation.notRun.length,
    },
    witness: witness && toWitnessReport(witness),
    audit: toAuditReport(audit),
    notChecked: notChecked.length > 0 ? notChecked : undefined,
    reused,
    notes,
  };
}
