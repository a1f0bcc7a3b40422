import fs from 'node:fs';
import path from 'node:path';
import { statOf } from '../change/disk-paths';
import { isInside } from '../model/files';
import type { Verification } from '../model/verification';
import { isIgnored } from './ignored';
import { sameText } from './line-map';
import { readText } from './paths';
import type { Workspace } from './workspace';

/**
 * Tells whether one run's result still describes the files. An event only names a suspect, and its text
 * decides: watchers report late and twice, and an edit that is undone changes nothing.
 */
export class Freshness {
  private readonly startedAt = Date.now();
  private readonly suspects = new Set<string>();
  private readonly texts = new Map<string, string | undefined>();
  /** Files that came after the run, and that the result has taken into account. */
  private readonly accepted = new Set<string>();

  constructor(
    private readonly workspace: Workspace,
    readonly staged: boolean,
  ) {}

  suspect(file: string): void {
    this.suspects.add(file);
  }

  accept(root: string, file: string): void {
    this.accepted.add(file);
    this.texts.set(file, readText(path.join(root, file)));
  }

  /** The text that the run saw. Undefined where that can no longer be known. */
  verifiedText({ root, files, project }: Verification, file: string): string | undefined {
    const evidence = files.find((each) => each.file === file);
    if (evidence) return evidence.text;
    // `project` reads from the disk on demand, so it is asked only while the file is untouched.
    if (!this.texts.has(file) && (statOf(path.join(root, file))?.ctimeMs ?? 0) < this.startedAt) {
      this.texts.set(file, project.text(file));
    }
    return this.texts.get(file);
  }

  /** Why the result is out of date, or undefined while it is not. */
  staleReason(verification: Verification): string | undefined {
    const { root, files } = verification;
    // Working files may differ from the index from the start; only a later edit says that the user moved on.
    if (!this.staged) {
      for (const { file } of files) this.suspect(file);
      for (const file of this.accepted) this.suspect(file);
      for (const file of this.workspace.openFilesUnder(root)) this.suspect(file);
    }
    for (const file of this.suspects) {
      if (file !== '' && (this.knows(verification, file) || !isIgnored(root, file))) {
        if (this.isUnsaved(verification, file)) return `${file} has unsaved changes.`;
        if (this.wasWritten(verification, file)) return `${file} has changed since it was verified.`;
      }
      this.suspects.delete(file);
    }
    return undefined;
  }

  private knows({ project }: Verification, file: string): boolean {
    return project.lists(file) || this.accepted.has(file);
  }

  private isUnsaved(verification: Verification, file: string): boolean {
    const absolute = path.join(verification.root, file);
    const buffer = this.workspace.document(absolute)?.getText();
    if (buffer === undefined || sameText(buffer, this.verifiedText(verification, file))) return false;
    const saved = readText(absolute);
    // The editor may keep showing a file that the change deletes.
    return saved !== undefined && !sameText(buffer, saved);
  }

  private wasWritten(verification: Verification, file: string): boolean {
    const { root, project } = verification;
    const absolute = path.join(root, file);
    const stat = statOf(absolute);
    const existed = () =>
      this.knows(verification, file) ||
      [...this.accepted, ...project.paths].some((each) => isInside(each, file));
    if (!stat) return existed();
    if (stat.ctimeMs < this.startedAt) return false;
    // A folder that is moved in gets one event for all that it holds.
    if (stat.isDirectory()) return !existed() && holdsProjectFiles(root, file);
    const verified = this.verifiedText(verification, file);
    return verified === undefined || !sameText(readText(absolute), verified);
  }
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
