// Places a probe on each statement and branch of some functions of one file, and locates their mutants.
import type { Mutant } from '../../model/mutant';
import type { Probe } from '../../model/run';
import { type Branch, flattenStatements, type Statement } from '../../model/statement';
import { containsSpan, type LineIndex, type Span } from '../../model/positions';
import { generateMutants } from '../mutation/generate-mutants';
import { locateMutant, type LocatedMutant } from '../mutation/mutant-site';
import type { TestGap } from './test-gap';
import {
  describeUncoveredStatement,
  spanRunsOnlyIfTaken,
  createUntakenBranchFinding,
} from '../verify/coverage/coverage-sites';
import { ProbeRegistry } from '../verify/coverage/probe-evidence';

export interface OutlinedSource {
  file: string;
  lines: LineIndex;
  /** The outline of the whole file. */
  statements: Statement[];
}

/** A statement or a branch. */
export interface CoverageSite {
  probe: Probe;
  /** The finding to report if no test reaches the site. */
  gap: TestGap;
  /** The site that must be reached first. */
  parent: CoverageSite | undefined;
}

const toGapKey = (gap: TestGap): string => JSON.stringify([gap.code, gap.range, 'arm' in gap && gap.arm]);

export class ProbedRegion {
  readonly sites: CoverageSite[] = [];
  private readonly statements: Statement[] = [];
  private readonly probeRegistry = new ProbeRegistry();

  constructor(
    readonly source: OutlinedSource,
    readonly spans: Span[],
  ) {
    const allStatements = flattenStatements(source.statements);
    // The statement that defines a function belongs to the region too.
    const definitions = spans.flatMap(
      (span) => allStatements.findLast((statement) => containsSpan(statement.span, span)) ?? [],
    );
    const visit = (statement: Statement, parent: CoverageSite | undefined): void => {
      const isInRegion = definitions.includes(statement) || this.containsSpan(statement.span);
      const site =
        isInRegion && statement.exclusionLine === undefined
          ? this.addStatement(statement, parent)
          : undefined;
      for (const child of statement.children) visit(child, site ?? parent);
    };
    for (const statement of source.statements) visit(statement, undefined);
  }

  get probes(): Probe[] {
    return this.probeRegistry.all;
  }

  containsSpan(span: Span): boolean {
    return this.spans.some((outer) => containsSpan(outer, span));
  }

  async listMutants(skipCalls: string[]): Promise<LocatedMutant[]> {
    const { file: path, lines, statements } = this.source;
    const targets = this.statements.map((statement) => ({ statement, tests: [], untaken: [] }));
    const mutants = (await generateMutants({ path, lines, statements, targets }, skipCalls)).flat();
    return mutants
      .filter(({ span }) => this.containsSpan(span))
      .flatMap((mutant) => this.locateMutant(mutant) ?? []);
  }

  /** The probe that a test must reach to resolve `gap`. */
  findProbeId(gap: TestGap): number | undefined {
    if (gap.code === 'surviving-mutant') return this.locateMutant(gap.mutant)?.site.probe;
    return this.sites.find((site) => toGapKey(site.gap) === toGapKey(gap))?.probe.id;
  }

  locateMutant(mutant: Mutant): LocatedMutant | undefined {
    const { file, statements } = this.source;
    const statement = this.statements.findLast(({ span }) => containsSpan(span, mutant.span));
    if (!statement?.placement) return undefined;
    const parts = [
      { span: statement.span, placement: statement.placement },
      ...statement.branches.filter(spanRunsOnlyIfTaken),
    ];
    const probes = parts.map(({ span, placement }) => ({
      span,
      id: this.probeRegistry.getOrAdd(file, placement).id,
    }));
    return locateMutant(mutant, { statement, probes }, statements);
  }

  private addStatement(statement: Statement, parent: CoverageSite | undefined): CoverageSite | undefined {
    const { file, lines } = this.source;
    if (!statement.placement) return undefined;
    const gap: TestGap = {
      code: 'uncovered-statement',
      file,
      range: lines.toRange(statement.head),
      message: describeUncoveredStatement(statement),
    };
    const site = { probe: this.probeRegistry.getOrAdd(file, statement.placement), gap, parent };
    const toBranchSite = (branch: Branch): CoverageSite => ({
      probe: this.probeRegistry.getOrAdd(file, branch.placement),
      gap: createUntakenBranchFinding(file, lines, branch),
      parent: site,
    });
    this.statements.push(statement);
    this.sites.push(site, ...statement.branches.map(toBranchSite));
    return site;
  }
}
