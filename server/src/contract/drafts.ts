// Edits to the project's test files. They stay in memory until all are known, and never overwrite a newer file.
import { diskOf } from '../change/tree';
import type { Tree } from '../model/change';
import { InputError } from '../model/errors';
import { removeStored, writeStored } from '../project/store';
import { withText } from '../runners/probing';

export class Drafts {
  /** What each edited file held when it was first read. */
  private readonly originals = new Map<string, string | undefined>();
  private readonly edited = new Set<string>();

  /** `tree` is the project with the edits so far. */
  constructor(public tree: Tree) {}

  get files(): string[] {
    return [...this.edited];
  }

  /** Empty for a file that does not exist. */
  text(file: string): string {
    const text = this.tree.text(file);
    if (text === undefined && this.tree.entry(file)) throw new InputError(`${file} cannot be read as text.`);
    if (!this.originals.has(file)) this.originals.set(file, text);
    return text ?? '';
  }

  /** Undefined deletes the file. */
  set(file: string, text: string | undefined): void {
    this.edited.add(file);
    this.tree = text === undefined ? this.tree.with([[file, undefined]]) : withText(this.tree, file, text);
  }

  save(): void {
    const { root } = this.tree;
    const moved = this.files.find((file) => diskOf(root).text(file) !== this.originals.get(file));
    if (moved)
      throw new InputError(
        `${moved} was edited in the meantime, so nothing was written. Run the command again.`,
      );
    for (const file of this.files) {
      const entry = this.tree.entry(file);
      if (entry?.kind === 'file') writeStored(root, file, entry.bytes);
      else removeStored(root, file);
    }
  }
}
