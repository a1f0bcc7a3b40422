// Wraps the result of a verification, complete or partial, and places its findings on text that keeps changing.
import path from 'node:path';
import type { Range } from 'vscode-languageserver/node';
import type { VerificationUpdate } from '../../../features/live/worker-jobs';
import type { Finding } from '../../../model/results/finding';
import type { FileEvidence, LocalVerification } from '../../../model/verification';
import type { VerificationSnapshot } from '../../../features/verify/verification-snapshot';
import { finishVerification } from '../../../features/verify/verification-result';
import type { FreshnessTracker } from '../change-tracking/freshness-tracker';
import { LineMap } from './line-map';
import type { FindingFreshness } from '../protocol';
import type { PendingChanges } from '../change-tracking/pending-changes';
import type { UnsavedFiles } from '../change-tracking/unsaved-files';
import type { EditorWorkspace } from '../editor/editor-workspace';

export interface PlacedFinding {
  finding: Finding;
  range: Range;
  /** The finding's line has been edited, so `range` is the whole line that replaced it. */
  isEdited: boolean;
}

/** What a result says about one file, placed on the text that the editor shows now. */
export interface FileResultView {
  uri: string;
  lines: LineMap;
  /** Only a changed source file has evidence. */
  evidence: FileEvidence | undefined;
  /** Findings whose lines are gone are left out. */
  findings: PlacedFinding[];
}

/** What all the results of one run share. */
export interface EditorRunContext {
  workspace: EditorWorkspace;
  freshness: FreshnessTracker;
  unsaved: UnsavedFiles;
  pending: PendingChanges;
  lineMaps: Map<string, LineMap>;
}

export function getFindingFreshness(
  { finding, isEdited }: Omit<PlacedFinding, 'range'>,
  stale: boolean,
): FindingFreshness {
  if (stale || isEdited) return 'stale';
  return finding.provisional ? 'provisional' : 'current';
}

export class EditorResult {
  readonly verification: LocalVerification;
  /** The verified text of each file that has something to show. */
  readonly verifiedTexts: Map<string, string>;

  constructor(
    private readonly context: EditorRunContext,
    readonly snapshot: VerificationSnapshot,
    texts: ReadonlyMap<string, string>,
    readonly stage: VerificationUpdate['stage'],
  ) {
    this.verification = finishVerification(snapshot);
    this.verifiedTexts = new Map([
      ...texts,
      ...snapshot.evidence.map(({ file, text }) => [file, text] as const),
    ]);
  }

  get freshness(): FreshnessTracker {
    return this.context.freshness;
  }

  get files(): string[] {
    return [...this.verifiedTexts.keys()];
  }

  withSnapshot(snapshot: VerificationSnapshot): EditorResult {
    return new EditorResult(this.context, snapshot, this.verifiedTexts, this.stage);
  }

  getStaleReason(unsaved = this.context.unsaved.list()): string | undefined {
    return (
      this.freshness.getStaleReason(this.verification, unsaved) ??
      this.context.pending.getStaleReason(this.verification.project)
    );
  }

  toUri(file: string): string {
    return this.context.workspace.toUri(path.join(this.verification.root, file));
  }

  getFileView(file: string): FileResultView | undefined {
    const lines = this.getLineMap(file);
    if (!lines) return undefined;
    const findings = this.verification.findings.flatMap((finding) => {
      if (finding.file !== file) return [];
      const exact = lines.toCurrentRange(finding.range);
      const range = exact ?? lines.findMatchingLineRange(finding.range.start.line);
      return range ? { finding, range, isEdited: !exact } : [];
    });
    const evidence = this.verification.files.find((entry) => entry.file === file);
    return { uri: this.toUri(file), lines, evidence, findings };
  }

  getLineMap(file: string): LineMap | undefined {
    const { workspace, lineMaps } = this.context;
    const verified = this.verifiedTexts.get(file);
    if (verified === undefined) return undefined;
    const current = workspace.getText(path.join(this.verification.root, file));
    if (current === undefined) return undefined;
    if (lineMaps.get(file)?.currentText !== current) lineMaps.set(file, new LineMap(verified, current));
    return lineMaps.get(file);
  }
}
