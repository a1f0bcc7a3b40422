import path from 'node:path';
import type { Range } from 'vscode-languageserver/node';
import type { Finding } from '../model/finding';
import type { FileEvidence, Verification } from '../model/verification';
import type { Freshness } from './freshness';
import { LineMap } from './line-map';
import type { Workspace } from './workspace';

export interface PlacedFinding {
  finding: Finding;
  range: Range;
}

/** What a result says about one file, placed on the text that the editor shows now. */
export interface FileView {
  uri: string;
  lines: LineMap;
  /** Only a changed source file has evidence. */
  evidence: FileEvidence | undefined;
  /** Those on edited lines are left out. */
  findings: PlacedFinding[];
}

/** One verification, whole or so far, and how it relates to files that go on changing. */
export class Result {
  /** The verified text of each file that has something to show. */
  private readonly texts = new Map<string, string>();
  private readonly lineMaps = new Map<string, LineMap>();

  constructor(
    private readonly workspace: Workspace,
    readonly verification: Verification,
    readonly freshness: Freshness,
    readonly complete: boolean,
  ) {
    for (const { file } of [...verification.files, ...verification.findings]) {
      const text = freshness.verifiedText(verification, file);
      if (text !== undefined) this.texts.set(file, text);
    }
  }

  get files(): string[] {
    return [...this.texts.keys()];
  }

  staleReason(): string | undefined {
    return this.freshness.staleReason(this.verification);
  }

  uriOf(file: string): string {
    return this.workspace.uriOf(path.join(this.verification.root, file));
  }

  view(file: string): FileView | undefined {
    const lines = this.lineMap(file);
    if (!lines) return undefined;
    const findings = this.verification.findings.flatMap((finding) => {
      const range = finding.file === file && lines.shownRange(finding.range);
      return range ? { finding, range } : [];
    });
    const evidence = this.verification.files.find((each) => each.file === file);
    return { uri: this.uriOf(file), lines, evidence, findings };
  }

  lineMap(file: string): LineMap | undefined {
    const verified = this.texts.get(file);
    if (verified === undefined) return undefined;
    const shown = this.workspace.text(path.join(this.verification.root, file));
    if (shown === undefined) return undefined;
    if (this.lineMaps.get(file)?.shown !== shown) this.lineMaps.set(file, new LineMap(verified, shown));
    return this.lineMaps.get(file);
  }
}
