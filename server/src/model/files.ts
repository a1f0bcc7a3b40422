/** One version of a project, read without running anything. Paths are relative to its root, with `/`. */
export interface ProjectFiles {
  /** The files that belong to the project: those that git does not ignore. */
  readonly paths: readonly string[];
  has(file: string): boolean;
  /** Undefined for a file that is missing, binary or too large. */
  text(file: string): string | undefined;
}
