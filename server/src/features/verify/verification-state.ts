// What one verification has found so far. The steps write to it, and `snapshot` copies it as plain data.
import { NO_AUDIT, type TestAudit } from '../../model/results/test-audit';
import type { Change, ClassifiedFile } from '../../model/change';
import type { Finding } from '../../model/results/finding';
import type { TestedMutant } from '../../model/mutant';
import { CHECK_NOT_RUN, type Report, type TestScope } from '../../model/results/report';
import { createIgnoreFix, type SetupProblem, type UnknownReason } from '../../model/setup-problem';
import type { VerdictInput } from '../../model/verdict';
import type { SuiteSummary } from '../../model/verification';
import type { WitnessResult } from '../../model/results/witness-result';
import { formatList } from '../../model/strings';
import { mayBreakSuite } from '../../workspace/files/neutral-files';
import { createNarrowedSuiteProblem } from './setup-fixes';
import type { VerificationSnapshot } from './verification-snapshot';
import { type ChangeCoverage, countRequiredStatements } from './coverage/coverage-sites';
import { type AnalyzedFile, hasNoTestableChange, type UnmeasuredFile } from './analyze-files';
import type { ActiveFlags } from './mutants/apply-flags';
import type { MutationState } from './mutants/mutation-state';

export const needsTestRun = (files: ClassifiedFile[]): boolean =>
  files.some((file) => file.kind !== 'neutral' || mayBreakSuite(file));

export class VerificationState {
  readonly checks: Report['gates'] = { syntax: CHECK_NOT_RUN, imports: CHECK_NOT_RUN, tests: CHECK_NOT_RUN };
  readonly sources: AnalyzedFile[];
  /** The changed templates, which only the run can tell from other files. They are not among `sources`. */
  templates: AnalyzedFile[] = [];
  findings: Finding[] = [];
  notes: string[] = [];
  /** Why changed data and dependencies do not count. */
  unknownReasons: UnknownReason[] = [];
  /** The tests that `notInSuite` could declare. */
  leftOutOfSuite: string[] = [];
  suites: SuiteSummary[] = [];
  reused: Report['reused'];
  /** The changed files that need a test, and have no suite in their language. */
  filesWithoutSuite: string[] = [];
  suiteProblems: VerdictInput['suiteFaults'] = [];
  coverage: ChangeCoverage = { files: [], findings: [], covered: [], unknownReasons: [] };
  scope: TestScope = { scope: 'unknown', source: 'none', signals: [] };
  noTestRan = false;
  weakenedTests: string[] = [];
  /** Why a change that only touches tests proves nothing. */
  unprovenTestChangeReason: string | undefined;
  mutation: MutationState = { tested: [], notRun: [] };
  previousSurvivors: TestedMutant[] = [];
  witness: WitnessResult | undefined;
  audit: TestAudit | undefined;

  constructor(
    private readonly change: Change,
    public files: ClassifiedFile[],
    readonly analyzedFiles: AnalyzedFile[],
    public unmeasured: UnmeasuredFile[],
    /** Undefined unless mutants were requested. */
    private readonly flags: ActiveFlags | undefined,
    private readonly configFolder: string,
  ) {
    this.sources = analyzedFiles.filter(({ kind }) => kind === 'source');
  }

  /** Makes these files source, whatever kind their names suggested. */
  setTemplates(templates: AnalyzedFile[]): void {
    const paths = new Set(templates.map(({ path }) => path));
    this.templates = templates;
    this.files = this.files.map((file) => (paths.has(file.path) ? { ...file, kind: 'source' } : file));
    this.unmeasured = this.unmeasured.filter(({ file }) => !paths.has(file));
  }

  get sourcesAndTemplates(): AnalyzedFile[] {
    return [...this.sources, ...this.templates];
  }

  get changesOnlyNeutralFiles(): boolean {
    return this.files.every(({ kind }) => kind === 'neutral');
  }

  get changesOnlyTests(): boolean {
    return this.files.every(({ kind }) => kind === 'neutral' || kind === 'test');
  }

  /** `pending` says what is still to come, and keeps the verdict from being SAFE. */
  snapshot(pending?: string): VerificationSnapshot {
    const { change, files, coverage, flags } = this;
    const unknownReasons = [...this.describeUnmeasuredFiles(), ...this.unknownReasons];
    const analyzedFiles = [...this.analyzedFiles, ...this.templates];
    return {
      facts: {
        anyChange: files.length > 0,
        findings: [...this.findings, ...coverage.findings],
        suiteFaults: this.suiteProblems,
        weakened: this.weakenedTests,
        noTestRan: this.noTestRan,
        statements: {
          total: countRequiredStatements(this.sourcesAndTemplates),
          covered: coverage.covered.length,
        },
        notCheckedCount: files.filter(({ notChecked }) => notChecked).length,
        unmeasured: [...unknownReasons.map(({ text }) => text), ...coverage.unknownReasons],
        nothingToAttest: this.explainNothingToProve(),
        scope: this.scope,
        pending,
      },
      files: files.map(({ path, kind, notChecked }) => ({ path, kind, notChecked })),
      fixable: [
        ...this.describeNarrowedScope(),
        ...unknownReasons.flatMap(({ text, fix }) => (fix ? { text, fix } : [])),
      ],
      configFolder: this.configFolder,
      gates: { ...this.checks },
      suites: this.suites,
      reused: this.reused,
      notes: [...this.notes],
      evidence: coverage.files,
      mutation: flags && { state: this.mutation, flags },
      previousSurvivors: pending ? this.previousSurvivors : [],
      witness: this.witness,
      audit: this.audit ?? NO_AUDIT,
      project: change.candidate,
      inert:
        analyzedFiles.every(hasNoTestableChange) &&
        analyzedFiles.length ===
          files.filter(({ kind, changesOnlyComments }) => kind !== 'neutral' && !changesOnlyComments).length,
    };
  }

  private describeNarrowedScope(): SetupProblem[] {
    const { scope, signals } = this.scope;
    return scope === 'narrowed' ? [createNarrowedSuiteProblem(signals, this.leftOutOfSuite)] : [];
  }

  private describeUnmeasuredFiles(): UnknownReason[] {
    const names = this.unmeasured.map(({ file, cause }) => (cause ? `${file} (${cause})` : file));
    if (names.length === 0) return [];
    const text = `What the change does to ${formatList(names, 10)} cannot be measured. Review ${names.length === 1 ? 'it' : 'them'} by hand`;
    // Ignoring a manifest or a source file would hide its later changes too.
    const ignorable = this.files.filter(({ kind }) => kind === 'unmeasured').map(({ path }) => path);
    if (ignorable.length === 0) return [{ text: `${text}.` }];
    const fix = createIgnoreFix(ignorable);
    return [{ text: `${text}, or list what no test could run in \`ignore\` in verdict.json.`, fix }];
  }

  private explainNothingToProve(): string | undefined {
    if (this.files.length === 0) return undefined;
    if (this.changesOnlyNeutralFiles) {
      return `Only files that no test could check have changed${needsTestRun(this.files) ? '' : ', so no test was run'}.`;
    }
    const judged = this.files.filter(({ kind }) => kind !== 'neutral' && kind !== 'test');
    if (judged.length > 0 && judged.every(({ changesOnlyComments }) => changesOnlyComments))
      return 'Data changed only in its comments, so no test can cover it.';
    const sources = this.sourcesAndTemplates;
    const hasNothingToCover =
      sources.length > 0 &&
      countRequiredStatements(sources) === 0 &&
      sources.every(({ unparsedLines }) => unparsedLines.length === 0);
    return hasNothingToCover
      ? 'Source changed only by removals, moves, comments, formatting, types or excluded statements, so no test can cover it.'
      : this.unprovenTestChangeReason;
  }
}
