// Works out, for each finding, the probes that a test must reach and the mutants of which it must catch one.
import { isDeepStrictEqual } from 'node:util';
import { detectLanguage } from '../../languages/detect-language';
import type { Mutant } from '../../model/mutant';
import { containsSpan, type Span } from '../../model/positions';
import type { Probe } from '../../model/run';
import { type Branch, flattenStatements, type ProbePlacement, type Statement } from '../../model/statement';
import type { OutlinedSource } from './probed-region';
import type { TestGap } from './test-gap';
import { generateMutants } from '../mutation/generate-mutants';
import { locateMutant, type LocatedMutant } from '../mutation/mutant-site';
import { spanRunsOnlyIfTaken } from '../verify/coverage/coverage-sites';
import type { ProbeRegistry } from '../verify/coverage/probe-evidence';
import { disableBranch, removeStatement } from './stand-in-mutants';

export interface FindingTarget {
  finding: TestGap;
  /** Empty where no probe shows whether a test gets there, as in a data file. */
  probes: Probe[];
  mutants: LocatedMutant[];
  /** Statements taken out. They count only if none of `mutants` survives, so that a weaker check is not enough. */
  removals: LocatedMutant[];
}

/** The branches that lead into the statements nested in their conditional. */
const ENTERING_BRANCH = /^(true|loop body)$/;
const CASE_BRANCH = /^(case |default$)/;

export class TargetFinder {
  private readonly statements: Statement[];

  constructor(
    private readonly source: OutlinedSource,
    private readonly registry: ProbeRegistry,
    private readonly skipCalls: string[],
  ) {
    this.statements = flattenStatements(source.statements);
  }

  /** Undefined if the outline has no such place. */
  async find(finding: TestGap): Promise<FindingTarget | undefined> {
    const { lines } = this.source;
    const span = { start: lines.toOffset(finding.range.start), end: lines.toOffset(finding.range.end) };
    if (finding.code === 'surviving-mutant') {
      const mutant = this.locate(finding.mutant);
      const probes = this.registry.all.filter(({ id }) => mutant.site.isExact && id === mutant.site.probe);
      return { finding, probes, mutants: [mutant], removals: [] };
    }
    if (finding.code === 'uncovered-statement') return this.findForStatement(finding, span);
    for (const statement of this.statements) {
      const branch = statement.branches.find(
        (each) =>
          isDeepStrictEqual(each.span, span) &&
          (each.arm ?? each.name) === finding.arm &&
          each.condition === finding.condition,
      );
      if (branch) return this.findForBranch(finding, statement, branch);
    }
    return undefined;
  }

  private async findForStatement(finding: TestGap, span: Span): Promise<FindingTarget | undefined> {
    // In a template, one finding stands for all the statements of a line.
    const isMarked = ({ head }: Statement): boolean =>
      detectLanguage(finding.file) ? isDeepStrictEqual(head, span) : containsSpan(span, head);
    const marked = this.statements.filter(isMarked);
    const probes = marked.flatMap(({ placement }) => (placement ? this.getProbe(placement) : []));
    if (probes.length === 0) return undefined;
    const code = flattenStatements(marked);
    return { finding, probes, mutants: await this.listMutants(code), removals: this.listRemovals(code) };
  }

  /** Existing tests may catch a mutant of the condition itself, so one counts only where the branch has none of its own. */
  private async findForBranch(
    finding: TestGap,
    statement: Statement,
    branch: Branch,
  ): Promise<FindingTarget> {
    const body = flattenStatements(listEnteredStatements(statement, branch));
    const ofStatement = await this.listMutants([statement]);
    const inBranch = spanRunsOnlyIfTaken(branch)
      ? ofStatement.filter(({ span }) => containsSpan(branch.span, span))
      : await this.listMutants(body);
    const disabled = (await disableBranch(branch, this.source)).map((mutant) => this.locate(mutant));
    const mutants = [...disabled, ...inBranch];
    const removals = this.listRemovals(body);
    const hasOwnMutants = mutants.length + removals.length > 0;
    return {
      finding,
      probes: [this.getProbe(branch.placement)],
      mutants: hasOwnMutants ? mutants : ofStatement,
      removals: hasOwnMutants ? removals : this.listRemovals([statement]),
    };
  }

  private async listMutants(code: Statement[]): Promise<LocatedMutant[]> {
    const { file: path, lines, statements } = this.source;
    if (!detectLanguage(path) || code.length === 0) return [];
    const targets = code.map((statement) => ({ statement, tests: [], untaken: [] }));
    const mutants = await generateMutants({ path, lines, statements, targets }, this.skipCalls);
    return mutants.flat().map((mutant) => this.locate(mutant));
  }

  private listRemovals(code: Statement[]): LocatedMutant[] {
    return code.flatMap((each) => removeStatement(each, this.source)).map((mutant) => this.locate(mutant));
  }

  private locate(mutant: Mutant): LocatedMutant {
    const statement = this.statements.findLast(
      ({ span, placement }) => placement && containsSpan(span, mutant.span),
    );
    if (!statement?.placement) return { ...mutant, site: { probe: 0, isExact: false, names: [] } };
    const parts = [
      { span: statement.span, placement: statement.placement },
      ...statement.branches.filter((branch) => detectLanguage(mutant.file) && spanRunsOnlyIfTaken(branch)),
    ].filter(({ span }) => containsSpan(span, mutant.span));
    const probes = parts.map(({ span, placement }) => ({ span, id: this.getProbe(placement).id }));
    const located = locateMutant(mutant, { statement, probes }, this.source.statements);
    // A default value or a decorator is evaluated by tests that never enter the function.
    const isInSignature = statement.category.startsWith('function');
    return { ...located, site: { ...located.site, isExact: located.site.isExact && !isInSignature } };
  }

  private getProbe(placement: ProbePlacement): Probe {
    return this.registry.getOrAdd(this.source.file, placement);
  }
}

function listEnteredStatements({ children }: Statement, branch: Branch): Statement[] {
  if (branch.normalizedSyntax !== undefined) return [];
  if (ENTERING_BRANCH.test(branch.name)) return children;
  return CASE_BRANCH.test(branch.name) ? children.filter(({ head }) => containsSpan(head, branch.span)) : [];
}
