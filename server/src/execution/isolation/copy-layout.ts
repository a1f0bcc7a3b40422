// Maps the paths of the user's project, and of its installed packages, to those of an isolated copy.
import path from 'node:path';
import { replaceFolder } from './folder-paths';
import { isWithin, type PackageFolder } from './list-disk';

export interface CopyLayout {
  root: string;
  copy: string;
  packages: PackageFolder[];
}

/** Undefined for a path that the copy shares with the user's project. */
export function toCopyPath(file: string, { root, copy, packages }: CopyLayout): string | undefined {
  if (isWithin(file, copy)) return file;
  if (isWithin(file, root)) return copy + file.slice(root.length);
  const owner = packages.find(({ source }) => isWithin(file, source));
  return owner && path.join(copy, owner.location, file.slice(owner.source.length));
}

/** Rewrites each absolute path in `text` that leads into the project or its packages. */
export function redirectPaths(text: string, { root, copy, packages }: CopyLayout): string {
  return packages
    .filter(({ source }) => !isWithin(source, root))
    .reduce(
      (result, { source, location }) => replaceFolder(result, source, path.join(copy, location)),
      replaceFolder(text, root, copy),
    );
}
