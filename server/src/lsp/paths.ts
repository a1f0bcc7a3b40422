import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

/** Undefined for a document that is no file on this machine. */
export function pathOf(uri: string): string | undefined {
  try {
    return fileURLToPath(uri);
  } catch {
    return undefined;
  }
}

/** Resolves links as far as the path exists: it may name a file that is deleted or not yet saved. */
export function realPath(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    const parent = path.dirname(file);
    return parent === file ? file : path.join(realPath(parent), path.basename(file));
  }
}

/** The way from `folder` down to `file`, with `/`. Undefined when the file lies elsewhere. */
export function within(folder: string, file: string): string | undefined {
  const relative = path.relative(folder, file);
  const parts = relative.split(path.sep);
  return parts[0] === '..' || path.isAbsolute(relative) ? undefined : parts.join('/');
}

/** Undefined for whatever cannot be looked at, as when a folder on the way has become a file. */
export function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file);
  } catch {
    return undefined;
  }
}

/** The text that an editor would show, which has no byte order mark. */
export function readText(file: string): string | undefined {
  try {
    return fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
  } catch {
    return undefined;
  }
}
