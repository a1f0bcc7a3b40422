// Decides which changed statements and branches get a probe, and turns what the probes report into findings.
import { findToolchain } from '../../../execution/runners/registry';
import type { ChangedStatement } from '../../../languages/shared/analysis/compare-outlines';
import { listChangedLines } from '../../../languages/shared/analysis/line-diff';
import type { ProjectTree } from '../../../model/change';
import type { Finding, UncoveredStatement, UntakenBranch } from '../../../model/results/finding';
import type { Probe } from '../../../model/run';
import type { Branch, ProbePlacement, Statement } from '../../../model/statement';
import type { TestId } from '../../../model/test';
import { containsSpan, type LineIndex, type Span } from '../../../model/positions';
import type { FileEvidence, StatementEvidence } from '../../../model/verification';
import { formatList } from '../../../model/strings';
import { type ProbeEvidence, ProbeRegistry, type ProbeReading } from './probe-evidence';
import { type AnalyzedFile, findEnclosingFunctions } from '../analyze-files';
import { placeStaleBuildProbes } from './stale-builds';
import { groupBy } from '../../../model/group-by';

export interface CoveredStatement {
  file: AnalyzedFile;
  statement: Statement;
  tests: TestId[];
  /** The parts of the statement that are already reported as untaken branches. */
  untaken: Span[];
  /** The statement's probes, each with the code that it measures. The first is for the whole statement. */
  probes: { span: Span; id: number }[];
}

export interface ChangeCoverage {
  files: FileEvidence[];
  findings: Finding[];
  covered: CoveredStatement[];
  /** Why parts were not measured. */
  unknownReasons: string[];
}

const isRequired = ({ statement }: ChangedStatement): boolean => statement.exclusionLine === undefined;

export function countRequiredStatements(sources: AnalyzedFile[]): number {
  return sources.reduce((sum, file) => sum + file.changed.filter(isRequired).length, 0);
}

/**
 * The probes that show which tests reach the places of a file's removals. Undefined if one has no such probe. A file
 * that needs no other probe gets none, since that could cost a run.
 */
export function listRemovalProbes({ removalScopes, changed }: AnalyzedFile): ProbePlacement[] | undefined {
  const placements = changed.some(isRequired)
    ? [...removalScopes].flatMap((scope) => scope?.placement ?? [])
    : [];
  return placements.length === removalScopes.size ? placements : undefined;
}

/** The places of a change that tests must reach. Creates their probes, and reads the probes after a run. */
export class CoverageSites {
  readonly probes = new ProbeRegistry();
  private readonly staleBuildProbes: Map<string, Probe[]>;
  private readonly sources: AnalyzedFile[];
  private explainedFiles: string[] = [];

  constructor(
    sources: AnalyzedFile[],
    private readonly candidate: ProjectTree,
  ) {
    // A change of types alone has nothing to attest, whatever the tests did.
    this.sources = countRequiredStatements(sources) > 0 ? sources.map(includeChangedAnnotations) : sources;
    for (const file of this.sources) {
      for (const { statement, branches } of file.changed.filter(isRequired)) {
        if (statement.placement) this.probes.getOrAdd(file.path, statement.placement);
        for (const branch of branches) this.probes.getOrAdd(file.path, branch.placement);
      }
      for (const placement of listRemovalProbes(file) ?? []) this.probes.getOrAdd(file.path, placement);
    }
    this.staleBuildProbes = placeStaleBuildProbes(
      sources.filter((file) => file.changed.some(isRequired)).map(({ path }) => path),
      candidate,
      this.probes,
    );
  }

  get allProbes(): Probe[] {
    return this.probes.all;
  }

  /** For files whose lack of coverage has been explained, so that no second reason is given. */
  leaveUnmeasured(files: string[]): void {
    this.explainedFiles = files;
  }

  /** Without evidence, every statement is unknown and no reason is given: the check that failed earlier gives it. */
  measure(evidence: ProbeEvidence | undefined): ChangeCoverage {
    const coverage: ChangeCoverage = { files: [], findings: [], covered: [], unknownReasons: [] };
    const unknownPlaces: { cause: string; place: string }[] = [];
    for (const file of this.sources) {
      const { path } = file;
      const { lines } = file.candidate;
      const otherCopy = evidence && this.findOtherLoadedCopy(file, evidence);
      if (otherCopy) {
        coverage.unknownReasons.push(
          `Tests loaded another copy of ${path}: ${otherCopy}. Make the test command build or install from the changed file.`,
        );
      }
      if (!file.after) continue;
      const [unparsedLine] = file.unparsedLines;
      if (unparsedLine) {
        unknownPlaces.push({
          cause: file.candidate.outline.syntaxFault ?? "Verdict's parser cannot read the syntax there",
          place: `${path}:${unparsedLine}`,
        });
      }

      const reader: ProbeReader = {
        getProbeId: (placement) => this.probes.getOrAdd(path, placement).id,
        read: (placement, offset) => {
          const reading = evidence?.read(this.probes.getOrAdd(path, placement));
          // Code that was not reached here may have run in the other copy.
          if (!reading || (otherCopy && reading.status !== 'covered')) {
            return { status: 'unknown', cause: '' };
          }
          if (reading.status === 'unknown' && !this.explainedFiles.includes(path)) {
            unknownPlaces.push({ cause: reading.cause, place: `${path}:${lines.toPosition(offset).line}` });
          }
          return reading;
        },
      };
      const statements = file.changed.map((changed) => measureStatement(file, changed, reader, coverage));
      coverage.files.push(createFileEvidence(file, statements));
    }
    for (const [cause, group] of groupBy(unknownPlaces, (unknown) => unknown.cause)) {
      const places = formatList(group.map(({ place }) => place));
      coverage.unknownReasons.push(`${places} could not be measured: ${cause}.`);
    }
    return coverage;
  }

  private findOtherLoadedCopy(
    { path, basePath, changed }: AnalyzedFile,
    evidence: ProbeEvidence,
  ): string | undefined {
    const loaded =
      evidence.findOtherLoadedCopy(path) ??
      evidence.findOtherLoadedCopy(basePath) ??
      this.staleBuildProbes.get(path)?.find((probe) => evidence.wasHit(probe))?.file;
    if (loaded !== undefined || changed.length === 0) return loaded;
    return findToolchain(path)?.builds?.findStaleInstalledCopy(path, this.candidate);
  }
}

function createFileEvidence(file: AnalyzedFile, statements: StatementEvidence[]): FileEvidence {
  const { lines } = file.candidate;
  const functions = new Set(
    file.changed.flatMap(({ statement }) => findEnclosingFunctions(file, statement)[0] ?? []),
  );
  return {
    file: file.path,
    text: lines.text,
    changedLines: listChangedLines(file.hunks),
    statements,
    functions: [...functions].map(({ name, span }) => ({ name, range: lines.toRange(span) })),
  };
}

interface ProbeReader {
  read: (placement: ProbePlacement, offset: number) => ProbeReading;
  getProbeId: (placement: ProbePlacement) => number;
}

/** The span of a branch in a statement's header, or of a filter, is its condition, which runs either way. */
export const spanRunsOnlyIfTaken = ({ normalizedSyntax, name }: Branch): boolean =>
  Boolean(normalizedSyntax) && !name.startsWith('filter');

/** An annotation needs a probe like a changed statement, but proves nothing: it is not counted or mutated. */
function includeChangedAnnotations(file: AnalyzedFile): AnalyzedFile {
  if (file.changedAnnotations.length === 0) return file;
  const annotations = file.changedAnnotations.map((statement) => ({
    statement,
    branches: [],
    wasExcluded: false,
  }));
  return { ...file, changed: [...file.changed, ...annotations] };
}

/** Probes cannot report from the text of a function, so code there that was not reached may still have run. */
function readSerializedCode(
  file: AnalyzedFile,
  reading: ProbeReading,
  span: Span,
  coverage: ChangeCoverage,
): ProbeReading {
  const { lines, outline } = file.candidate;
  const serialized = outline.serializedSpans?.find(({ start, end }) => start < span.end && span.end <= end);
  if (reading.status !== 'uncovered' || !serialized) return reading;
  const cause = `The function at ${file.path}:${lines.toPosition(serialized.start).line} is turned into text, and what runs from that text cannot be measured. Add a test that calls the function itself.`;
  if (!coverage.unknownReasons.includes(cause)) coverage.unknownReasons.push(cause);
  return { status: 'unknown', cause };
}

/** Reads the probes of one statement, and adds its findings and its covering tests to `coverage`. */
function measureStatement(
  file: AnalyzedFile,
  changed: ChangedStatement,
  { read, getProbeId }: ProbeReader,
  coverage: ChangeCoverage,
): StatementEvidence {
  const { statement, branches } = changed;
  const range = file.candidate.lines.toRange(statement.head);
  const place = { code: 'uncovered-statement', file: file.path, range } as const;
  if (!isRequired(changed) || !statement.placement) {
    coverage.findings.push({ ...place, ...describeExclusion(file, changed) });
    return { range, status: 'excluded', tests: [] };
  }

  const readAt = (placement: ProbePlacement, span: Span): ProbeReading =>
    readSerializedCode(file, read(placement, span.start), span, coverage);
  const reading = readAt(statement.placement, statement.head);
  if (reading.status === 'uncovered') {
    coverage.findings.push({ ...place, message: describeUncoveredStatement(statement) });
  }
  if (reading.status !== 'covered') return { range, status: reading.status, tests: [] };
  if (file.changedAnnotations.includes(statement)) return { range, status: 'covered', tests: reading.tests };

  const readings = branches.map((branch) => ({ branch, ...readAt(branch.placement, branch.span) }));
  const missed = readings.filter(({ status }) => status === 'uncovered').map(({ branch }) => branch);
  const untaken = missed.filter(spanRunsOnlyIfTaken).map(({ span }) => span);
  // A branch inside another untaken branch is not reported again.
  const isOutermost = ({ span }: Branch): boolean =>
    !untaken.some((outer) => containsSpan(outer, span) && !containsSpan(span, outer));
  coverage.findings.push(
    ...missed
      .filter(isOutermost)
      .map((branch) => createUntakenBranchFinding(file.path, file.candidate.lines, branch)),
  );
  const probes = [
    { span: statement.span, placement: statement.placement },
    ...branches.filter(spanRunsOnlyIfTaken),
  ].map(({ span, placement }) => ({ span, id: getProbeId(placement) }));
  coverage.covered.push({ file, statement, tests: reading.tests, untaken, probes });
  const measured = readings
    .filter(({ status }) => status !== 'unknown')
    .map(({ branch, ...outcome }) => ({
      range: file.candidate.lines.toRange(branch.span),
      condition: branch.condition,
      isTaken: outcome.status === 'covered',
      tests: outcome.status === 'covered' ? outcome.tests : [],
    }));
  return { range, status: 'covered', tests: reading.tests, branches: measured };
}

function describeExclusion(
  { hunks }: AnalyzedFile,
  { statement: { exclusionLine = 0 }, wasExcluded }: ChangedStatement,
): Pick<UncoveredStatement, 'exclusion' | 'message'> {
  const isAdded =
    !wasExcluded && hunks.some(({ line, added }) => line <= exclusionLine && exclusionLine < line + added);
  const subject = isAdded ? 'This change excludes this statement' : 'This statement is excluded';
  return {
    exclusion: isAdded ? 'added' : 'existing',
    message: `${subject} from coverage, so no test has to run it. Review it by hand.`,
  };
}

export function describeUncoveredStatement({ category }: Statement): string {
  if (category === 'annotation')
    return 'No test runs the code that evaluates this annotation. Add one that imports this module.';
  if (category.startsWith('function')) return 'No test calls this function.';
  if (/^(template |(text|tag|component|expression)$)/.test(category)) return 'No test renders this.';
  return /^(except|catch|case)/.test(category)
    ? 'No test enters this branch.'
    : 'No test runs this statement.';
}

export function createUntakenBranchFinding(
  file: string,
  lines: LineIndex,
  { name, arm = name, event = '', condition, span, conditionalStart }: Branch,
): UntakenBranch {
  const subject = name === 'handler' || name === 'element' ? name : undefined;
  const message = {
    handler: `This handler is never called: add a test that triggers \`${event}\`.`,
    element: `This element is never rendered: add a test in which ${condition}.`,
    branch: `No test takes this branch: add one in which ${condition}.`,
  }[subject ?? 'branch'];
  return {
    code: 'untaken-branch',
    file,
    range: lines.toRange(span),
    line: lines.toPosition(conditionalStart).line,
    arm,
    subject,
    condition,
    message,
  };
}
