// Summarizes a change as digests, to tell whether two requests would verify the same thing without running tests.
import { createHash } from 'node:crypto';
import { basename } from 'node:path/posix';
import { findMergeBase } from '../../workspace/change/from-git';
import { detectLanguage, LANGUAGE_DEFINITIONS } from '../../languages/detect-language';
import { hasTemplateName } from '../../languages/templates/template-names';
import { type ClassifiedFile, type FileKind, isCodeKind, type ProjectTree } from '../../model/change';
import { InputError } from '../../model/errors';
import type { EquivalenceFlag } from '../../model/flag';
import { isInsideFolder, type ProjectFiles } from '../../model/project-files';
import { isVerdictRulesFile, looksLikeTest } from '../../workspace/files/path-patterns';
import { FLAGS_FOLDER, getFlagPath, readFlags } from '../../workspace/store/flag-store';
import type { VerificationInput } from '../verify/verification-input';

export interface ChangeFingerprint {
  /** The id of the base's tree. */
  base: string;
  branch: string | undefined;
  settings: string;
  /** The globs that make a file neutral. */
  ignore: string[];
  files: FileFingerprint[];
  /** Each flag that counts, by its path. `files` would miss those that git ignores. */
  flags: Record<string, string>;
}

interface FileFingerprint {
  path: string;
  kind: FileKind;
  digest: string;
  affectsVerdict: boolean;
  /** The file is a submodule or is huge, so the digest does not cover its content. */
  isOpaque: boolean;
}

export interface FingerprintDifference {
  reason: string;
  /** Only data files differ. Tests may write such files into the user's tree, so this must not start a run by itself. */
  isDataOnly: boolean;
}

function fingerprintFile({ path, basePath, kind, notChecked, after }: ClassifiedFile): FileFingerprint {
  const { bytes = '', ...rest } = { bytes: undefined, ...after };
  return {
    path,
    // Only a run shows that a file is a template, and an edit to one must start that run.
    kind: kind !== 'neutral' && kind !== 'test' && hasTemplateName(path) ? 'source' : kind,
    affectsVerdict:
      kind !== 'neutral' ||
      notChecked !== undefined ||
      (isVerdictRulesFile(path) && !isInsideFolder(path, FLAGS_FOLDER)),
    isOpaque: after?.kind === 'opaque',
    digest: createHash('sha1')
      .update(JSON.stringify([basePath, rest]))
      .update(bytes)
      .digest('hex'),
  };
}

export function fingerprintFlag(flag: EquivalenceFlag): ChangeFingerprint['flags'] {
  return { [getFlagPath(flag.id)]: JSON.stringify(flag) };
}

function fingerprintFlags(tree: ProjectTree): ChangeFingerprint['flags'] {
  try {
    return Object.fromEntries(
      [...readFlags(tree).values()].flatMap((flag) => Object.entries(fingerprintFlag(flag))),
    );
  } catch (error) {
    // A damaged flag is an error only for a run that needs the flags.
    if (error instanceof InputError) return { [FLAGS_FOLDER]: error.message };
    throw error;
  }
}

/** Creates a check for neutral files that the suite still runs or reads, such as a README with doctests. */
export function createUsedByTestsCheck(project: ProjectFiles): (file: string) => boolean {
  const readTexts = (isWanted: (file: string) => boolean): string[] =>
    project.paths.filter(isWanted).map((file) => project.readText(file) ?? '');
  let tests: string[] | undefined;
  return (file) => {
    const texts = (tests ??= readTexts((path) => looksLikeTest(path) && detectLanguage(path) !== undefined));
    if (texts.some((text) => text.includes(basename(file)))) return true;
    return LANGUAGE_DEFINITIONS.some(({ testFiles: { doctests } }) => {
      if (!doctests?.documents.test(file)) return false;
      const configs = readTexts((path) => doctests.configFiles.test(path));
      return [...texts, ...configs].some((text) => doctests.enabledBy.test(text));
    });
  };
}

export async function fingerprintChange({
  request: { mode, mutate },
  location: { git },
  config,
  change,
  files,
}: VerificationInput): Promise<ChangeFingerprint> {
  const isUsedByTests = createUsedByTestsCheck(change.candidate);
  const isBranch = git && mode.kind === 'base';
  const commit = isBranch ? await findMergeBase(git, mode.ref) : 'HEAD';
  return {
    base: (await git?.readText(['rev-parse', '--verify', '--quiet', `${commit}^{tree}`])) ?? '',
    branch: isBranch ? await git.readText(['symbolic-ref', '--quiet', 'HEAD']) : undefined,
    settings: JSON.stringify([config, mutate]),
    ignore: config.ignore,
    files: files
      .map(fingerprintFile)
      .map((file) => ({ ...file, affectsVerdict: file.affectsVerdict || isUsedByTests(file.path) })),
    flags: fingerprintFlags(change.candidate),
  };
}

/** Lists the files that `include` accepts and that differ between the two fingerprints. */
export function listDifferingFiles(
  before: ChangeFingerprint,
  now: ChangeFingerprint,
  include: (file: FileFingerprint) => boolean,
): FileFingerprint[] {
  const toKey = ({ path, kind, digest }: FileFingerprint): string => `${path}\0${kind}\0${digest}`;
  const listMissing = (target: ChangeFingerprint, source: ChangeFingerprint): FileFingerprint[] => {
    const keys = new Set(target.files.map(toKey));
    return source.files.filter((file) => include(file) && !keys.has(toKey(file)));
  };
  return [...listMissing(before, now), ...listMissing(now, before)];
}

/** Returns undefined if a verdict on `before`, whose tests used `usedFiles`, also holds for `now`. */
export function compareFingerprints(
  before: ChangeFingerprint,
  now: ChangeFingerprint,
  usedFiles: ReadonlySet<string>,
): FingerprintDifference | undefined {
  if (before.base !== now.base) {
    return { reason: 'A commit or a switch of branch has moved the base.', isDataOnly: false };
  }
  const flag = Object.keys({ ...before.flags, ...now.flags }).find(
    (file) => before.flags[file] !== now.flags[file],
  );
  if (flag) return { reason: `${flag} has changed since it was verified.`, isDataOnly: false };
  const files = listDifferingFiles(
    before,
    now,
    ({ path, affectsVerdict }) => affectsVerdict || usedFiles.has(path),
  );
  // An empty change and a change of only neutral files have different verdicts, though neither runs a test.
  const isEitherEmpty = before.files.length === 0 || now.files.length === 0;
  const first = files[0] ?? (isEitherEmpty ? (now.files[0] ?? before.files[0]) : undefined);
  const hasSameSettings = before.settings === now.settings;
  if (!first) {
    return hasSameSettings ? undefined : { reason: 'The settings have changed.', isDataOnly: false };
  }
  const isDataOnly =
    hasSameSettings && files.length > 0 && files.every(({ kind }) => kind !== 'neutral' && !isCodeKind(kind));
  return { reason: `${first.path} has changed since it was verified.`, isDataOnly };
}
