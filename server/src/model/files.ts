/** One version of a project, read without running anything. Paths are relative to its root, with `/`. */
export interface ProjectFiles {
  /** The files that belong to the project: those that git does not ignore. */
  readonly paths: readonly string[];
  has(file: string): boolean;
  /** Undefined for a file that is missing, binary or too large. */
  text(file: string): string | undefined;
}

/** The folders that hold `file`, from its own up to the root, which is `.`. */
export function upwards(file: string): string[] {
  const parts = file.split('/').slice(0, -1);
  return [...parts.map((_, index) => parts.slice(0, parts.length - index).join('/')), '.'];
}

export function isInside(file: string, folder: string): boolean {
  return folder === '.' || file.startsWith(`${folder}/`);
}
