// What Verdict adds to LSP. The client imports this file too, so it holds no code.
import type { Location, Position, Range } from 'vscode-languageserver';
import type { Verdict } from '../model/report';

export type ServerCommand =
  | 'verdict.verifyWorkingTree'
  | 'verdict.verifyStaged'
  | 'verdict.cancel'
  | 'verdict.markEquivalent'
  | 'verdict.writeTest'
  | 'verdict.writeAllTests'
  | 'verdict.diagnoseFunction';

/** The argument of `verdict.markEquivalent`. The quick fix gives a second one: the edit in words, for a prompt. */
export interface MarkEquivalent {
  /** The file of the surviving mutant. */
  uri: string;
  id: string;
  reason?: string;
}

/** The argument of `verdict.writeTest`. */
export interface WriteTest {
  /** The file of the finding. */
  uri: string;
  /** As the quick fix gives it. */
  finding: string;
  /** Arguments to start from, as in `("team", 3)`. */
  input?: string;
}

/** What `verdict.writeTest` and `verdict.writeAllTests` answer, when the edit has been made. */
export interface TestsWritten {
  /** The number of proven tests. */
  proven: number;
  /** Why something got none. */
  message?: string;
  /** An input of the user's may help. */
  wantsInput?: boolean;
}

/** The argument of `verdict.diagnoseFunction`, which answers with the text of the diagnosis. */
export interface DiagnoseFunction {
  uri: string;
  position: Position;
}

/** A command of the client, which quick fixes and links name. It takes a `Location`. */
export type ShowLocationCommand = 'verdict.showLocation';

export type VerifyOnSave = 'afterFirstRun' | 'always' | 'never';

export interface InitializationOptions {
  /** The client registers the commands and shows the status itself, so the server does neither. */
  hasVerdictUi?: boolean;
}

/** What one repository's verification is doing. Only `done` has a verdict. */
export type RunState =
  | { state: 'idle'; reason?: string }
  | { state: 'running' | 'stale' | 'error'; reason: string }
  | { state: 'done'; reason: string; verdict: Verdict; staged: boolean };

/** `root` is an absolute path. */
export type Status = RunState & { root: string };

/** The worst that is known of one line. */
export type MarkKind = 'failed' | 'uncovered' | 'branch' | 'mutant' | 'covered';

export interface FileMarks {
  uri: string;
  /** Lines start at 0. */
  marks: { line: number; kind: MarkKind }[];
}

export interface ReportDocument {
  text: string;
  /** `range` lies in `text`, and `target` in the file as it is now. */
  links: { range: Range; target: Location }[];
}

/** From the server to the client. */
export interface Notifications {
  'verdict/status': Status;
  'verdict/marks': FileMarks;
  /** What a command that is still to answer is doing. */
  'verdict/step': { message: string };
}

/** From the client to the server. */
export interface Requests {
  'verdict/report': { params: { root: string }; result: ReportDocument | null };
}
