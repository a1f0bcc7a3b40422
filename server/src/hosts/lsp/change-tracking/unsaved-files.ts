// Lists the open buffers of one repository that differ from their files and could affect the verdict.
import path from 'node:path';
import { createDiskTree } from '../../../workspace/files/disk-tree';
import type { RelevantFiles } from './relevant-files';
import { isSameText } from '../repository/line-map';
import { readSavedText } from '../editor/document-files';
import type { EditorWorkspace } from '../editor/editor-workspace';

export class UnsavedFiles {
  constructor(
    private readonly root: string,
    private readonly workspace: EditorWorkspace,
    private readonly relevant: RelevantFiles,
  ) {}

  list(): string[] {
    return [...this.workspace.getOpenTexts(this.root)]
      .filter(([file, buffer]) => this.differsFromDisk(file, buffer) && this.relevant.affectsVerdict(file))
      .map(([file]) => file)
      .sort();
  }

  private differsFromDisk(file: string, buffer: string): boolean {
    const saved = readSavedText(path.join(this.root, file));
    // The editor may keep showing a file that the change deletes.
    return (
      saved !== undefined &&
      !isSameText(buffer, saved) &&
      !isSameText(buffer, createDiskTree(this.root).readText(file))
    );
  }
}
