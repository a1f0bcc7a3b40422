// Tells whether two requests would verify the same thing, without running anything.
import { createHash } from 'node:crypto';
import { mergeBase } from '../change/from-git';
import type { ClassifiedFile, FileKind } from '../model/change';
import { holdsRules } from '../project/paths';
import type { Subject } from '../verify/subject';

export interface Identity {
  /** The id of the base's tree. */
  base: string;
  branch: string | undefined;
  settings: string;
  /** The globs that make a file neutral. */
  ignore: string[];
  files: { path: string; kind: FileKind; digest: string }[];
}

export interface Difference {
  reason: string;
  /** Tests may write data into the user's tree, so a change of data alone must not start them unasked. */
  isDataAlone: boolean;
}

export function identifyFile({
  path,
  basePath,
  kind,
  after,
}: Omit<ClassifiedFile, 'before'>): Identity['files'][number] {
  const { bytes = '', ...rest } = { bytes: undefined, ...after };
  return {
    path,
    kind,
    digest: createHash('sha1')
      .update(JSON.stringify([basePath, rest]))
      .update(bytes)
      .digest('hex'),
  };
}

export async function identify({
  request: { mode, mutate },
  location: { git },
  config,
  files,
}: Subject): Promise<Identity> {
  const isBranch = git && mode.kind === 'base';
  const commit = isBranch ? await mergeBase(git, mode.ref) : 'HEAD';
  return {
    base: (await git?.text(['rev-parse', '--verify', '--quiet', `${commit}^{tree}`])) ?? '',
    branch: isBranch ? await git.text(['symbolic-ref', '--quiet', 'HEAD']) : undefined,
    settings: JSON.stringify([config, mutate]),
    ignore: config.ignore,
    files: files.map(identifyFile),
  };
}

/** The files, of those that `counts` accepts, that differ between the two. */
export function differingFiles(
  before: Identity,
  now: Identity,
  counts: (file: Identity['files'][number]) => boolean,
): Identity['files'] {
  const keyOf = ({ path, kind, digest }: Identity['files'][number]): string => `${path}\0${kind}\0${digest}`;
  const missingIn = (one: Identity, other: Identity): Identity['files'] => {
    const keys = new Set(one.files.map(keyOf));
    return other.files.filter((file) => counts(file) && !keys.has(keyOf(file)));
  };
  return [...missingIn(before, now), ...missingIn(now, before)];
}

/** Undefined while a verdict on the one holds for the other. */
export function differenceBetween(before: Identity, now: Identity): Difference | undefined {
  const because = (reason: string, isDataAlone = false): Difference => ({ reason, isDataAlone });
  if (before.base !== now.base) return because('A commit or a switch of branch has moved the base.');
  const files = differingFiles(before, now, ({ kind, path }) => kind !== 'neutral' || holdsRules(path));
  // Neutral files alone decide between two verdicts for which no test is run.
  const first =
    files[0] ??
    (before.files.length === 0 || now.files.length === 0 ? (now.files[0] ?? before.files[0]) : undefined);
  const isSetAlike = before.settings === now.settings;
  if (!first) return isSetAlike ? undefined : because('The settings have changed.');
  const isDataAlone = isSetAlike && files.length > 0 && files.every(({ kind }) => kind === 'unmeasured');
  return because(`${first.path} has changed since it was verified.`, isDataAlone);
}
