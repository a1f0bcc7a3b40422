// The commands, requests and notifications that Verdict adds to LSP.
// The VS Code client imports this file too, so it holds only types.
import type { DiagnosticSeverity, Location, Position, Range } from 'vscode-languageserver';
import type { Finding } from '../../model/results/finding';
import type { SetupProblem } from '../../model/setup-problem';
import type { ReasonCode, TestScope, Verdict } from '../../model/results/report';

export type ServerCommand =
  | 'verdict.verifyWorkingTree'
  | 'verdict.verifyStaged'
  | 'verdict.verifyBranch'
  | 'verdict.checkHunks'
  | 'verdict.cancel'
  | 'verdict.markEquivalent'
  | 'verdict.unmarkEquivalent'
  | 'verdict.writeTest'
  | 'verdict.writeAllTests'
  | 'verdict.diagnoseFunction'
  | 'verdict.extractFunction'
  | 'verdict.runCoveringTests'
  | 'verdict.doctor';

/** Shows the last result of a repository again, if nothing has changed since. It takes a URI, and runs no test. */
export type RestoreResultCommand = 'verdict.restoreResult';

/** The argument of `verdict.verifyBranch`. Later saves also verify against `base`, until a command picks another change. */
export interface VerifyBranchParams {
  uri?: string;
  /** By default, the first of `verdict/bases`. */
  base?: string;
}

/** The argument of `verdict.markEquivalent`. The quick fix adds a second argument, which describes the mutant for a prompt. */
export interface MarkEquivalentParams {
  /** The file of the surviving mutant. */
  uri: string;
  id: string;
  reason?: string;
}

export interface FindingIdentifier {
  /** The file of the finding. */
  uri: string;
  /** The key of the finding, as the quick fix passes it. */
  finding: string;
}

/** The argument of `verdict.writeTest`. */
export interface WriteTestParams extends FindingIdentifier {
  /** Arguments from which the input search starts, such as `("team", 3)`, or a whole call. */
  input?: string;
}

/** The other argument of `verdict.writeTest`, with which it runs nothing and adds skeletons in one edit. */
export interface AddSkeletonsParams {
  skeletonsFor: FindingIdentifier[];
}

/** The part of a command's result with which the client asks the user for an input. */
export interface InputRequest {
  /** Trying again with an `input` from the user may help. */
  wantsInput?: boolean;
  /** An input for this function, in the form that the nearest test uses. */
  inputExample?: string;
  /** The `input` was refused, and `message` says why. A client without `hasVerdictUi` gets an error instead. */
  isInputRefused?: boolean;
}

/** The result of `verdict.writeTest` and `verdict.writeAllTests`, sent after the edit has been applied. */
export interface WriteTestsResult extends InputRequest, Partial<AddSkeletonsParams> {
  /** The number of proven tests. */
  proven: number;
  /** What was written, and why a finding got no proven test. Missing if one test was asked for and proven. */
  message?: string;
  /** The findings that got no proven test. `skeletonsFor` has one of them for each path without a skeleton. */
  unresolved?: FindingIdentifier[];
}

/** The commands with which a client has a language model write the test for a finding. */
export type ProposalCommand = 'verdict.createTestPrompt' | 'verdict.proveTest';

/** The result of `verdict.createTestPrompt`, which takes a `FindingIdentifier`. */
export interface TestPromptResult {
  text: string;
  /** Each thing of the project's that `text` contains, for the user to approve. */
  contents: string[];
}

/** The argument of `verdict.proveTest`. */
export interface ProveTestParams extends FindingIdentifier {
  /** A reply to the prompt, with the test in a fenced code block. */
  answer: string;
}

/** The result of `verdict.proveTest`, sent after the edit of a proven test has been applied. */
export interface ProveTestResult {
  proven: boolean;
  message: string;
  /** The output or the mutants that explain a rejection. */
  details: string[];
}

/** The argument of `verdict.diagnoseFunction`, which answers with text, and of `verdict.runCoveringTests`. */
export interface CursorParams {
  uri: string;
  position: Position;
}

/** The argument of `verdict.extractFunction`. */
export interface ExtractFunctionParams extends CursorParams {
  /** Where the selection ends. Without it, the best blocks of the function around `position` are extracted. */
  end?: Position;
  /** Arguments from which the input search starts, such as `("team", 3)`, or a whole call. */
  input?: string;
  /** Mutants of the function that are flagged as equivalent first. */
  equivalent?: { ids: string[]; reason?: string };
}

/** The result of `verdict.extractFunction`, sent after the edit has been applied. */
export interface ExtractFunctionResult extends InputRequest {
  /** The names of the new functions. */
  applied: string[];
  message: string;
  wantsInput: boolean;
  /** The mutants that keep the extraction from being proven. `line` starts at 1, and `edit` describes the mutant. */
  blockingMutants?: { id: string; line: number; edit: string }[];
}

/** The result of `verdict.runCoveringTests`. */
export interface CoveringTestsResult {
  passed: number;
  failed: number;
  /** One sentence. */
  summary: string;
  /** Each test with its outcome, and the output of those that failed. */
  text: string;
}

/** A client command that quick fixes and links refer to. It takes a `Location`. */
export type ShowLocationCommand = 'verdict.showLocation';

/** A client command that a quick fix refers to. It takes a `MutantIdentifier`. */
export type ShowMutantCommand = 'verdict.showMutant';

/** Also the argument of `verdict.unmarkEquivalent`. */
export interface MutantIdentifier {
  uri: string;
  id: string;
}

/** The whole file as it was verified, without and with the mutant. */
export interface MutantDiff {
  original: string;
  mutated: string;
  /** The mutant's edit, in a few words. */
  title: string;
  /** The mutant's line, counted from 0. */
  line: number;
}

/** A value in the setting `verdict.severity`, whose keys are diagnostic codes. */
export type SeverityName = 'error' | 'warning' | 'information' | 'hint' | 'off';

export type VerifyOnSave = 'afterFirstRun' | 'always' | 'never';

export interface InitializationOptions {
  /** The client registers the commands and shows the status itself, so the server does neither. */
  hasVerdictUi?: boolean;
}

/** What one repository's verification is doing. Only `done` has a verdict. */
export type RepositoryState =
  | { state: 'idle'; reason?: string }
  | {
      state: 'running';
      reason: string;
      /** What this run has found so far. `provisional` is true until the whole suite has run. */
      soFar?: { provisional: boolean; failures: number; findings: number };
    }
  | { state: 'stale'; reason: string }
  | { state: 'error'; reason: string; obstacle?: SetupProblem }
  | {
      state: 'done';
      reason: string;
      verdict: Verdict;
      reasonCode: ReasonCode;
      staged: boolean;
      /** The base, if a branch was verified. */
      base?: string;
      obstacle?: SetupProblem;
      /** The test runner is missing, or cannot start. */
      couldNotRunTests?: true;
      /** The repository has no commit, so the whole project is the change. */
      hasNoCommit?: true;
    };

/** `root` is an absolute path. `unsaved` names the buffers that differ from their files, and so are not verified. */
export type RepositoryStatus = RepositoryState & { root: string; unsaved?: string[] };

/** `provisional`: found by the affected tests, before the whole suite. `stale`: found in text that has changed since. */
export type FindingFreshness = 'current' | 'provisional' | 'stale';

export interface OverviewFinding {
  code: Finding['code'];
  message: string;
  /** The message in a few words, for a row of a list. */
  label: string;
  severity: DiagnosticSeverity;
  standing: FindingFreshness;
  /** Missing for an advisory finding. */
  mark?: GutterMarkKind;
  /** The place in the current text, or the nearest line if the finding's line is gone. */
  range: Range;
  /** Set for a surviving mutant. */
  mutantId?: string;
}

/** The newest result, complete or partial, for a list view. Its verdict is in `RepositoryStatus`. */
export interface ResultOverview {
  /** The files have changed since they were verified. */
  stale: boolean;
  /** Every reason for the verdict that applies. Empty until the run has ended. */
  reasons: string[];
  /** `text` has the name and the state in words. */
  gates: { name: string; state: 'passed' | 'failed' | 'not run'; text: string; durationMs: number }[];
  /** Missing until the whole suite has run. */
  scope?: Pick<TestScope, 'scope' | 'signals'> & { text: string };
  suites: { folder: string; command: string }[];
  statements: { total: number; covered: number; unmeasured: number; text: string };
  mutants?: { killed: number; survived: number; notRun: number; total: number; text: string };
  /** Set after `verdict.checkHunks`. `summary` holds sentences on contrast, sufficiency and interaction. */
  hunks?: { witnessed: number; total: number; summary: string[] };
  /** The files with findings, sorted by path. Each file's findings are sorted by position. */
  files: { file: string; uri: string; findings: OverviewFinding[] }[];
  notes: string[];
}

/** A changed statement or branch that was measured. `tests` are indexes into `ChangeCoverageResult.tests`. */
export interface CoveredRange {
  range: Range;
  ran: boolean;
  tests: number[];
}

export type CoveredStatementRange = CoveredRange & { branches: (CoveredRange & { condition: string })[] };

/** The coverage of the change, placed on the current text. */
export interface ChangeCoverageResult {
  files: { uri: string; statements: CoveredStatementRange[] }[];
  /** The label of each test that ran a changed statement. */
  tests: string[];
}

/** The most serious thing that is known about a line. */
export type GutterMarkKind = 'failed' | 'uncovered' | 'branch' | 'mutant' | 'covered';

export interface FileGutterMarks {
  uri: string;
  /** Lines start at 0. */
  marks: { line: number; kind: GutterMarkKind }[];
}

export interface ReportDocument {
  text: string;
  /** `range` lies in `text`, and `target` in the file as it is now. */
  links: { range: Range; target: Location }[];
}

/** From the server to the client. */
export interface CustomNotifications {
  'verdict/status': RepositoryStatus;
  'verdict/marks': FileGutterMarks;
  /** The progress of a command that is still running. */
  'verdict/step': { message: string };
}

/** From the client to the server. */
export interface CustomRequests {
  'verdict/report': { params: { root: string }; result: ReportDocument | null };
  'verdict/overview': { params: { root: string }; result: ResultOverview | null };
  'verdict/mutant': { params: MutantIdentifier; result: MutantDiff | null };
  /** The branches against which the current one can be verified, the likeliest first. */
  'verdict/bases': { params: { uri?: string }; result: string[] | null };
  /** Why a branch cannot be verified against `base`. Null if it can. */
  'verdict/checkBase': { params: Required<VerifyBranchParams>; result: string | null };
  /** Null unless the result is complete and current. */
  'verdict/coverage': { params: { root: string }; result: ChangeCoverageResult | null };
}
