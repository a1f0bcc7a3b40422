// Which files on disk belong to the project.
import fs from 'node:fs';
import path from 'node:path';
import { upwards } from '../model/files';
import { isEnvironment } from '../sandbox/disk';
import type { Git } from '../sandbox/git';

const TOOL_OUTPUT =
  /(^|\/)(node_modules|__pycache__|\.(git|pytest_cache|mypy_cache|ruff_cache|hypothesis|tox|nox|DS_Store|coverage)|[^/]+\.egg-info)(\/|$)/;

/** Installed packages and caches are no one's change, even where nobody has told git to ignore them. */
export function withoutToolOutput(root: string, untracked: string[]): string[] {
  const environments = new Map<string, boolean>([['.', false]]);
  const isInstalled = (folder: string): boolean => {
    const known = environments.get(folder) ?? isEnvironment(path.join(root, folder));
    environments.set(folder, known);
    return known;
  };
  return untracked.filter((file) => !TOOL_OUTPUT.test(file) && !upwards(file).reverse().some(isInstalled));
}

export async function listFiles(root: string, git: Git | undefined): Promise<string[]> {
  if (!git) return walk(root, '');
  const [tracked, untracked] = await Promise.all([
    git.fields(['ls-files', '-z']),
    git.fields(['ls-files', '-z', '--others', '--exclude-standard']),
  ]);
  return [...new Set(tracked), ...withoutToolOutput(root, untracked)];
}

function walk(root: string, folder: string): string[] {
  return fs.readdirSync(path.join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const file = folder + entry.name;
    if (TOOL_OUTPUT.test(file)) return [];
    if (!entry.isDirectory()) return file;
    return isEnvironment(path.join(root, file)) ? [] : walk(root, `${file}/`);
  });
}
