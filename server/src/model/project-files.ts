// Defines read-only access to a project's files, and helpers for its relative paths.

/** One version of a project, read without running anything. Paths are relative to its root, with `/`. */
export interface ProjectFiles {
  /** The files that belong to the project: those that git does not ignore. */
  readonly paths: readonly string[];
  /** Whether `file` is one of `paths`. */
  isListed(file: string): boolean;
  /** Unlike `isListed`, this is true of a git-ignored file too. */
  exists(file: string): boolean;
  /** Whether a file or a folder is a symbolic link. A project in memory has none. */
  isLink?(file: string): boolean;
  /** Undefined for a file that is missing, binary or too large. An unchanged file is read from the disk. */
  readText(file: string): string | undefined;
}

/** The folders that hold `file`, from the nearest up to the root, which is `.`. */
export function listParentFolders(file: string): string[] {
  const parts = file.split('/').slice(0, -1);
  return [...parts.map((_, index) => parts.slice(0, parts.length - index).join('/')), '.'];
}

/** `folder` and its parents, nearest first. */
export function listFolderAndParents(folder: string): string[] {
  return [...(folder === '.' ? [] : [folder]), ...listParentFolders(folder)];
}

/** Unlike `isListed`, this is true of a file in a submodule too, which git lists as one folder. */
export function belongsToProject(file: string, project: ProjectFiles): boolean {
  return listFolderAndParents(file).some((entry) => project.isListed(entry));
}

export function isInsideFolder(file: string, folder: string): boolean {
  return folder === '.' || file.startsWith(`${folder}/`);
}

const TOOL_OUTPUT_PATH =
  /(^|\/)(node_modules|__pycache__|\.(git|pytest_cache|mypy_cache|ruff_cache|hypothesis|tox|nox|DS_Store|coverage)|[^/]+\.egg-info)(\/|$)/;

/** Caches and installed packages are never part of a change, even when git does not ignore them. */
export function isToolOutput(file: string): boolean {
  return TOOL_OUTPUT_PATH.test(file);
}
