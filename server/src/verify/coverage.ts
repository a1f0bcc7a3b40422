// Changed statements and evidence -> findings.
import type { ChangedStatement } from '../languages/compare';
import { changedLines } from '../languages/lines';
import type { Tree } from '../model/change';
import type { Finding } from '../model/finding';
import type { Probe } from '../model/run';
import type { Arm, Statement } from '../model/statement';
import type { TestId } from '../model/test';
import { contains, type Span } from '../model/text';
import type { FileEvidence, StatementEvidence } from '../model/verification';
import { listOf } from '../model/words';
import { type Evidence, Probes, type Reading } from './evidence';
import type { Examined } from './examine';
import { tripwires } from './stale-builds';

export interface CoveredStatement {
  file: Examined;
  statement: Statement;
  tests: TestId[];
  /** The parts of it that are already reported as never run. */
  untaken: Span[];
}

export interface Coverage {
  files: FileEvidence[];
  findings: Finding[];
  covered: CoveredStatement[];
  /** Why parts were not measured. */
  unknown: string[];
}

const isRequired = ({ statement }: ChangedStatement): boolean => statement.excludedBy === undefined;

export function requiredStatements(sources: Examined[]): number {
  return sources.reduce((sum, file) => sum + file.changed.filter(isRequired).length, 0);
}

/** The sites of a change: what to probe, and afterwards what the probes say. */
export class Sites {
  private readonly probes = new Probes();
  private readonly tripwires: Map<string, Probe[]>;

  constructor(
    private readonly sources: Examined[],
    candidate: Tree,
  ) {
    for (const file of sources) {
      for (const { statement, arms } of file.changed.filter(isRequired)) {
        for (const placement of [statement.proof, ...arms.map((arm) => arm.placement)])
          if (placement) this.probes.at(file.path, placement);
      }
    }
    this.tripwires = tripwires(
      sources.filter((file) => file.changed.some(isRequired)).map(({ path }) => path),
      candidate,
      this.probes,
    );
  }

  get all(): Probe[] {
    return this.probes.all;
  }

  /** With no evidence, every statement is unknown and nothing is said of why: an earlier gate says it. */
  measure(evidence: Evidence | undefined): Coverage {
    const coverage: Coverage = { files: [], findings: [], covered: [], unknown: [] };
    const doubts = new Map<string, string[]>();
    for (const file of this.sources.filter(({ after }) => after)) {
      const doubt = (cause: string, line: number): void =>
        void doubts.set(cause, [...(doubts.get(cause) ?? []).slice(0, 50), `${file.path}:${line}`]);
      const copy =
        evidence?.otherCopyOf(file.path) ??
        this.tripwires.get(file.path)?.find((probe) => evidence?.wasHit(probe))?.file;
      if (copy)
        coverage.unknown.push(
          `Tests loaded ${copy}, another copy of ${file.path}. Make the test command build or install the project first.`,
        );
      if (file.unreadable[0]) doubt('the syntax there is beyond the grammar', file.unreadable[0]);

      const read = (placement: Arm['placement'], offset: number): Reading => {
        const reading = evidence?.read(this.probes.at(file.path, placement));
        if (!reading || (copy && reading.status !== 'covered')) return { status: 'unknown', cause: '' };
        if (reading.status === 'unknown') doubt(reading.cause, file.candidate.lines.position(offset).line);
        return reading;
      };
      const statements = file.changed.map((changed) => judge(file, changed, read, coverage));
      coverage.files.push({
        file: file.path,
        text: file.candidate.lines.text,
        changedLines: changedLines(file.hunks),
        statements,
      });
    }
    for (const [cause, places] of doubts) {
      const named = places.length > 50 ? `${places[0] ?? ''} and many more` : listOf(places);
      coverage.unknown.push(`${named} could not be measured: ${cause}.`);
    }
    return coverage;
  }
}

function judge(
  file: Examined,
  changed: ChangedStatement,
  read: (placement: Arm['placement'], offset: number) => Reading,
  coverage: Coverage,
): StatementEvidence {
  const { statement, arms, wasExcluded } = changed;
  const { lines } = file.candidate;
  const range = lines.range(statement.head);
  const place = { file: file.path, range };

  const { excludedBy, proof } = statement;
  if (excludedBy !== undefined || !proof) {
    const isAdded =
      !wasExcluded &&
      file.hunks.some(
        ({ line, added }) => excludedBy !== undefined && line <= excludedBy && excludedBy < line + added,
      );
    const message = `${isAdded ? 'This change excludes this statement' : 'This statement is excluded'} from coverage, so no test need run it. Review it by hand.`;
    coverage.findings.push({
      ...place,
      code: 'uncovered-statement',
      message,
      exclusion: isAdded ? 'added' : 'existing',
    });
    return { range, status: 'excluded', tests: [] };
  }

  const reading = read(proof, statement.head.start);
  if (reading.status === 'uncovered')
    coverage.findings.push({ ...place, code: 'uncovered-statement', message: neverRun(statement) });
  if (reading.status !== 'covered') return { range, status: reading.status, tests: [] };

  const missed = arms.filter((arm) => read(arm.placement, arm.span.start).status === 'uncovered');
  // An arm inside one that was never taken is no news.
  const encloses = (outer: Arm, inner: Arm): boolean =>
    outer.shape !== undefined &&
    !outer.name.startsWith('filter') &&
    contains(outer.span, inner.span) &&
    !contains(inner.span, outer.span);
  for (const arm of missed.filter((inner) => !missed.some((outer) => encloses(outer, inner)))) {
    const { name, condition } = arm;
    const message = `No test takes this branch: add one in which ${condition}.`;
    coverage.findings.push({
      file: file.path,
      range: lines.range(arm.span),
      code: 'untaken-branch',
      line: lines.position(arm.origin).line,
      arm: name,
      condition,
      message,
    });
  }
  const untaken = missed
    .filter((arm) => arm.shape !== undefined && !arm.name.startsWith('filter'))
    .map((arm) => arm.span);
  coverage.covered.push({ file, statement, tests: reading.tests, untaken });
  return { range, status: 'covered', tests: reading.tests };
}

function neverRun({ family }: Statement): string {
  if (family.startsWith('function')) return 'No test calls this function.';
  return /^(except|catch|case)/.test(family) ? 'No test enters this arm.' : 'No test runs this statement.';
}
