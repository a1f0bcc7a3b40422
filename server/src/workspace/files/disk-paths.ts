// Inspects absolute paths on disk. Elsewhere in workspace/, a path is relative to a version of the project.
import fs from 'node:fs';
import path from 'node:path';

/** Resolves links as far as the path exists, since the path may name a file that is deleted or not yet saved. */
export function resolveRealPath(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    const parent = path.dirname(file);
    return parent === file ? file : path.join(resolveRealPath(parent), path.basename(file));
  }
}

/** Returns the path of `file` relative to `folder`, with `/`. Undefined when the file is outside the folder. */
export function toRelativeIfInside(folder: string, file: string): string | undefined {
  const relative = path.relative(folder, file);
  const parts = relative.split(path.sep);
  return parts[0] === '..' || path.isAbsolute(relative) ? undefined : parts.join('/');
}

/** Undefined after any error, as when a folder in the path has become a file. */
export function tryStat(file: string, stat: typeof fs.statSync = fs.lstatSync): fs.Stats | undefined {
  try {
    return stat(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Whether `relativePath` exists in any folder above `file`, up to the root of the file system. */
export function existsInParentFolder(root: string, file: string, relativePath: string): boolean {
  let folder = path.join(root, file);
  while (folder !== path.dirname(folder)) {
    folder = path.dirname(folder);
    if (fs.existsSync(path.join(folder, relativePath))) return true;
  }
  return false;
}

/** Whether one of `files`, which are relative to `root`, leads out of it to something that exists. */
export function existsBesideRoot(root: string, files: string[]): boolean {
  return files
    .map((file) => path.resolve(root, file))
    .some((file) => toRelativeIfInside(root, file) === undefined && fs.existsSync(file));
}

/** Whether `folder` is a virtual environment or a conda environment. */
export function isPythonEnvironment(folder: string): boolean {
  return ['pyvenv.cfg', 'conda-meta'].some((name) => fs.existsSync(path.join(folder, name)));
}
