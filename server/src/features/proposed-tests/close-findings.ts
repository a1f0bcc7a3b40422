// Finds the findings that the proposed tests close: they reach the code, and an assertion fails on a mutant of it.
import { detectLanguage } from '../../languages/detect-language';
import { outlineTemplate } from '../../languages/templates/outline-template';
import { describeMutantEdit } from '../../model/flag';
import { groupBy } from '../../model/group-by';
import { LineIndex } from '../../model/positions';
import type { Probe, TestRun } from '../../model/run';
import { pluralize } from '../../model/strings';
import type { TestId } from '../../model/test';
import type { TestGap } from '../function-analysis/test-gap';
import type { LocatedMutant } from '../mutation/mutant-site';
import { outlineText } from '../verify/analyze-files';
import { ProbeEvidence, ProbeRegistry } from '../verify/coverage/probe-evidence';
import { listTemplateEvents } from '../verify/templates/find-templates';
import { type FindingTarget, TargetFinder } from '../function-analysis/finding-targets';
import { keepTests } from './keep-tests';
import { type MutantTrial, MutantTrials } from './mutant-trials';
import { type ClosedFinding, ProposalRejection } from './proof-result';
import type { ProposalRunner } from './proposal-runner';

const MAX_MUTANTS_PER_FINDING = 8;
/** Once a finding is closed, the answer is known, so few more starts of the command are spent on the others. */
const MAX_COLD_TRIALS_AFTER_PROOF = 6;
const MAX_FINDINGS_LISTED = 8;

const MISSED_MUTANT_TEXT: Record<
  Exclude<MutantTrial['kind'], 'caught'>,
  (mutant: LocatedMutant) => string
> = {
  survived: (mutant) => `The test still passes with ${describeMutantEdit(mutant)}. ${mutant.hint}`,
  crashed: (mutant) =>
    `With ${describeMutantEdit(mutant)} the test crashes or hangs, and no assertion fails. Use an input for which the result differs, or assert that no error is raised.`,
  undecided: (mutant) => `With ${describeMutantEdit(mutant)} the test gave no repeatable result.`,
};

const formatPlace = ({ file, range }: TestGap): string => `${file}:${range.start.line}`;

/** A target that the proposed tests reach, with only the mutants that they reach. */
interface ReachedTarget extends FindingTarget {
  tests: TestId[];
}

export class FindingCloser {
  private readonly registry = new ProbeRegistry();
  private reached: ReachedTarget[] = [];
  private runsAtImport = false;

  constructor(
    private readonly findings: TestGap[],
    private readonly runner: ProposalRunner,
    private readonly skipCalls: string[],
  ) {}

  /** Runs the proposed tests with probes. */
  async measureReach(): Promise<void> {
    const inCode = await this.findTargets(this.findings.filter(({ file }) => detectLanguage(file)));
    // Only a run shows with which delimiters a template is read, so its sites are chosen afterwards.
    const others = this.findings.filter(({ file }) => !detectLanguage(file));
    for (const file of new Set(others.map((finding) => finding.file))) {
      this.registry.getOrAdd(file, { kind: 'hook', sites: [] });
    }
    const run = await this.runner.runWithProbes(this.registry.all);
    const evidence = new ProbeEvidence([{ probed: run, plain: undefined }]);
    const targets = [...inCode, ...(await this.findTargets(others, run))];
    const probesById = new Map(this.registry.all.map((probe) => [probe.id, probe]));
    this.reached = targets.flatMap((target) => this.keepReached(target, evidence, probesById) ?? []);
    this.runsAtImport = this.listMutants().some(({ site }) =>
      [...(run.hits.get(site.probe) ?? [undefined])].some((owner) => !owner?.name),
    );
  }

  /** Throws a `ProposalRejection` unless one is closed. Each of `testsToRunAlone` must also pass by itself. */
  async close(
    testsToRunAlone: TestId[],
    progress: (message: string) => void,
  ): Promise<{ closed: ClosedFinding[]; details: string[] }> {
    if (this.reached.length === 0) {
      throw new ProposalRejection(
        'not-reached',
        'The test passes, and reaches none of these findings. It must run the real code, and not a mock of it.',
        this.findings.slice(0, MAX_FINDINGS_LISTED).map((each) => `${formatPlace(each)} ${each.message}`),
      );
    }
    const closed: ClosedFinding[] = [];
    const details: string[] = [];
    const trials = await MutantTrials.start(this.runner, this.listMutants(), this.runsAtImport);
    try {
      await trials.checkEachPassesAlone(testsToRunAlone);
      for (const [index, target] of this.reached.entries()) {
        if (closed.length > 0 && trials.coldTrialCount >= MAX_COLD_TRIALS_AFTER_PROOF) {
          details.push(`Reached, and not tried: ${pluralize(this.reached.length - index, 'more finding')}.`);
          break;
        }
        progress(`Trying the mutants of finding ${index + 1} of ${this.reached.length}`);
        const result = await tryMutants(target, trials);
        if (result.kind === 'closed') closed.push(result.proof);
        else details.push(`${formatPlace(target.finding)} ${result.reason}`);
      }
    } finally {
      await trials.stop();
    }
    if (closed.length > 0) return { closed, details: [...new Set(details)] };
    const reason = 'The test reaches the code, and none of its assertions catches a mutant there.';
    throw new ProposalRejection(
      'mutant-survived',
      reason,
      [...new Set(details)].slice(0, MAX_FINDINGS_LISTED),
    );
  }

  private listMutants(): LocatedMutant[] {
    return this.reached.flatMap(({ mutants, removals }) => [...mutants, ...removals]);
  }

  /** `run` is needed for templates. A data file has no statements. */
  private async findTargets(findings: TestGap[], run?: TestRun): Promise<FindingTarget[]> {
    const { tree } = this.runner;
    const targets: FindingTarget[] = [];
    for (const [file, fileFindings] of groupBy(findings, (finding) => finding.file)) {
      const lines = new LineIndex(tree.readText(file) ?? '');
      const syntax = listTemplateEvents(run ? [run] : []).find((event) => event.file === file)?.syntax;
      const outline = detectLanguage(file)
        ? (await outlineText(file, lines.text, tree)).outline
        : syntax && outlineTemplate(file, lines, syntax);
      const source = { file, lines, statements: outline?.statements ?? [] };
      const finder = new TargetFinder(source, this.registry, this.skipCalls);
      for (const finding of fileFindings) {
        const target = await finder.find(finding);
        if (target) targets.push(target);
      }
    }
    return targets;
  }

  private keepReached(
    target: FindingTarget,
    evidence: ProbeEvidence,
    probesById: Map<number, Probe>,
  ): ReachedTarget | undefined {
    const proposed = this.runner.tests;
    const listReachingTests = (probe: Probe): TestId[] => {
      const reading = evidence.read(probe);
      if (reading.status !== 'covered') return [];
      // Code that runs at import or in a fixture belongs to no single test.
      return reading.tests.length === 0 ? proposed : keepTests(proposed, reading.tests);
    };
    const testsByProbe = target.probes.map(listReachingTests);
    if (testsByProbe.some((tests) => tests.length === 0)) return undefined;
    const keepReachedMutants = (mutants: LocatedMutant[]): LocatedMutant[] =>
      mutants
        .filter(({ site }) => {
          const probe = probesById.get(site.probe);
          return !site.isExact || !probe || listReachingTests(probe).length > 0;
        })
        .slice(0, MAX_MUTANTS_PER_FINDING);
    return {
      ...target,
      tests: testsByProbe[0] ?? proposed,
      mutants: keepReachedMutants(target.mutants),
      removals: keepReachedMutants(target.removals),
    };
  }
}

async function tryMutants(
  { finding, mutants, removals, tests }: ReachedTarget,
  trials: MutantTrials,
): Promise<{ kind: 'closed'; proof: ClosedFinding } | { kind: 'open'; reason: string }> {
  let survivor: LocatedMutant | undefined;
  let firstMiss: string | undefined;
  for (const group of [mutants, removals]) {
    for (const mutant of group) {
      const trial = await trials.test(mutant, tests);
      if (trial.kind === 'caught') return { kind: 'closed', proof: { finding, mutant, test: trial.test } };
      if (trial.kind === 'survived') survivor ??= mutant;
      firstMiss ??= MISSED_MUTANT_TEXT[trial.kind](mutant);
    }
    if (survivor) return { kind: 'open', reason: MISSED_MUTANT_TEXT.survived(survivor) };
  }
  const reason =
    firstMiss ?? 'The test reaches this code, but it has no mutant with which to check an assertion.';
  return { kind: 'open', reason };
}
