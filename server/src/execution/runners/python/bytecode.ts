// Keeps Python's bytecode cache in an isolated copy valid when a file is copied or rewritten.
import fs from 'node:fs';
import path from 'node:path';
import { removePath } from '../../isolation/remove-path';

export const BYTECODE_FOLDER = '__pycache__';

/** The bytecode of `folder` that stays valid in a copy, by its path from `folder`. pytest's holds the source's path. */
export function listPortableBytecode(folder: string): string[] {
  const cache = path.join(folder, BYTECODE_FOLDER);
  try {
    const names = fs.existsSync(cache) ? fs.readdirSync(cache) : [];
    return names.filter((name) => !name.includes('-pytest-')).map((name) => path.join(BYTECODE_FOLDER, name));
  } catch {
    return [];
  }
}

/** Python validates bytecode by the source's size and time in seconds, so a quick edit would otherwise run the old code. */
export function deleteBytecode(folder: string, name: string): void {
  const cache = path.join(folder, BYTECODE_FOLDER);
  if (!name.endsWith('.py') || !fs.lstatSync(cache, { throwIfNoEntry: false })?.isDirectory()) return;
  for (const compiled of fs.readdirSync(cache))
    if (compiled.startsWith(name.slice(0, -2))) removePath(path.join(cache, compiled));
}
