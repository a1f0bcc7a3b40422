import fs from 'node:fs';
import path from 'node:path';
import type { Verification } from '../model/verification';
import { isIgnored } from './ignored';
import { sameText } from './line-map';
import { readText, statOf } from './paths';
import type { Workspace } from './workspace';

/**
 * Tells whether one run's result still describes the files. An event only names a suspect, and its text
 * decides: watchers report late and twice, and an edit that is undone changes nothing.
 */
export class Freshness {
  private readonly startedAt = Date.now();
  private readonly suspects = new Set<string>();

  constructor(
    private readonly workspace: Workspace,
    readonly staged: boolean,
  ) {}

  suspect(file: string): void {
    this.suspects.add(file);
  }

  /** Why the result is out of date, or undefined while it is not. */
  staleReason(verification: Verification): string | undefined {
    // Working files may differ from the index from the start; only a later edit says that the user moved on.
    if (!this.staged) {
      for (const { file } of verification.files) this.suspect(file);
      for (const file of this.workspace.openFilesUnder(verification.root)) this.suspect(file);
    }
    for (const file of this.suspects) {
      if (isPartOf(verification, file)) {
        if (this.isUnsaved(verification, file)) return `${file} has unsaved changes.`;
        if (this.wasWritten(verification, file)) return `${file} has changed since it was verified.`;
      }
      this.suspects.delete(file);
    }
    return undefined;
  }

  private isUnsaved(verification: Verification, file: string): boolean {
    const absolute = path.join(verification.root, file);
    const buffer = this.workspace.document(absolute)?.getText();
    if (buffer === undefined) return false;
    return !sameText(buffer, verifiedText(verification, file)) && !sameText(buffer, readText(absolute) ?? '');
  }

  private wasWritten(verification: Verification, file: string): boolean {
    const { root, project } = verification;
    const absolute = path.join(root, file);
    const stat = statOf(absolute);
    const holdsKnownFiles = () => project.paths.some((known) => known.startsWith(`${file}/`));
    if (!stat) return project.has(file) || holdsKnownFiles();
    if (stat.ctimeMs < this.startedAt) return false;
    if (stat.isDirectory()) {
      // A folder that is moved in gets one event for all that it holds.
      return !project.has(file) && !holdsKnownFiles() && holdsProjectFiles(root, file);
    }
    const verified = verifiedText(verification, file);
    return verified === undefined || !sameText(readText(absolute), verified);
  }
}

export function verifiedText({ files, project }: Verification, file: string): string | undefined {
  return files.find((evidence) => evidence.file === file)?.text ?? project.text(file);
}

function isPartOf({ root, project }: Verification, file: string): boolean {
  return file !== '' && (project.has(file) || !isIgnored(root, file));
}

function holdsProjectFiles(root: string, folder: string): boolean {
  try {
    return fs.readdirSync(path.join(root, folder), { withFileTypes: true }).some((entry) => {
      const file = `${folder}/${entry.name}`;
      return !isIgnored(root, file) && (!entry.isDirectory() || holdsProjectFiles(root, file));
    });
  } catch {
    return false;
  }
}
