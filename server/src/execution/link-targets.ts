// Follows the links through which a run read the project's files. The runtime reports the path that was given.
import path from 'node:path';
import { memoizeByKey } from '../model/memoize';
import type { TestRun } from '../model/run';
import { resolveRealPath, toRelativeIfInside } from '../workspace/files/disk-paths';

type Accesses = TestRun['fileAccesses'];

export function addLinkTargets(accesses: Accesses, copyFolder: string): Accesses {
  const findTarget = memoizeByKey((file) =>
    toRelativeIfInside(copyFolder, resolveRealPath(path.join(copyFolder, file))),
  );
  return accesses.flatMap((access) => {
    const target =
      access.place === 'copy' && access.reader !== undefined ? findTarget(access.file) : undefined;
    return target === undefined || target === access.file ? access : [access, { ...access, file: target }];
  });
}
