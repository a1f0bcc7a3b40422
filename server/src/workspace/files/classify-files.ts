// Gives each changed file its kind. A name only suggests a kind: what source imports or names is source or data,
// wherever it lies.
import { parse } from 'node:path/posix';
import { detectLanguage } from '../../languages/detect-language';
import { hasTemplateName } from '../../languages/templates/template-names';
import type { Change, ChangedFile, ClassifiedFile, ProjectTree } from '../../model/change';
import { ImportGraph } from '../imports/import-graph';
import type { ProjectConfig } from '../settings/config';
import { createGlobMatcher } from '../settings/globs';
import { explainNotChecked, looksNeutral } from './neutral-files';
import {
  describeAsset,
  isBuildScript,
  isBundlerSettings,
  isToolingCode,
  isTypeStub,
  isVerdictRulesFile,
  looksLikeTest,
} from './path-patterns';
import { findPlaywrightHelpers } from './playwright-helpers';
import { findFilesUsedBySource, findUses } from './source-usage';
import { findSourceNamedLikeTests } from './test-file-detection';

type Globs = Pick<ProjectConfig, 'ignore' | 'requireProof'>;
type Classification = Omit<ClassifiedFile, keyof ChangedFile>;

/** The result is valid only for `paths`. It takes manifests for source or for unmeasured, and data for unmeasured. */
async function createFileClassifier(
  paths: string[],
  tree: ProjectTree,
  { ignore, requireProof }: Globs,
): Promise<(file: string) => Classification> {
  const [isIgnored, needsProof] = [createGlobMatcher(ignore), createGlobMatcher(requireProof)];
  const undeclared = paths.filter((file) => !isIgnored(file));
  const isExcused = (file: string): boolean =>
    looksNeutral(file, tree) && !(needsProof(file) && explainNotChecked(file, tree));
  const neutral = new Set(undeclared.filter(isExcused));
  const testLike = undeclared.filter((file) => looksLikeTest(file) && !neutral.has(file));

  const maybeUsed = [...neutral].filter(
    (file) => !isTypeStub(file) && !isVerdictRulesFile(file) && !describeAsset(file),
  );
  const tests = tree.paths.filter((file) => detectLanguage(file) && looksLikeTest(file));
  // A script that has tests is measured like any source.
  const testedScripts = await findUses(maybeUsed.filter(detectLanguage), tests, new ImportGraph(tree));
  const used = new Set([
    ...testedScripts.filter(({ user }) => !explainNotChecked(user, tree)).map(({ file }) => file),
    ...(await findFilesUsedBySource(maybeUsed, tree)),
    ...(await findSourceNamedLikeTests(testLike, tree)),
  ]);
  const browserTestHelpers = await findPlaywrightHelpers(
    undeclared.filter((file) => !needsProof(file)),
    tree,
  );

  return (file) => {
    if (isIgnored(file)) return { kind: 'neutral' };
    if (browserTestHelpers.has(file))
      return { kind: 'neutral', notChecked: "a helper of Playwright's tests" };
    if (neutral.has(file) && !used.has(file))
      return { kind: 'neutral', notChecked: explainNotChecked(file, tree) };
    if (looksLikeTest(file) && !used.has(file)) return { kind: 'test' };
    return { kind: detectLanguage(file) ? 'source' : 'unmeasured' };
  };
}

/** Tells manifests and data from the other files that are no code. Their parsers are loaded only if one changed. */
async function refineKind(file: ClassifiedFile, { base, candidate }: Change): Promise<ClassifiedFile> {
  const { path, basePath, before, after, kind } = file;
  const isEdit =
    after?.kind === 'file' && (!before || (before.kind === 'file' && before.executable === after.executable));
  if ((after && !isEdit) || !(kind === 'unmeasured' || (kind === 'source' && isBuildScript(path))))
    return file;

  const { compareManifests, findManifestFormat, isInertDiff } =
    await import('../../languages/manifests/compare-manifests');
  const format = findManifestFormat(path, candidate);
  if (!after && !format?.mayBeDeleted) return file;
  if (format && path === basePath) {
    const manifest = await compareManifests(format, path, base, candidate);
    if (!isInertDiff(manifest)) return { ...file, manifest, kind: 'manifest' };
    return after ? { ...file, manifest, kind: 'neutral' } : file;
  }
  const { differsOnlyInComments, findDataFormat } = await import('../../languages/data/data-formats');
  const text = candidate.readText(path);
  const dataFormat = !format && text !== undefined && findDataFormat(path, text);
  if (!dataFormat) return file;
  const oldText = base.readText(path);
  const changesOnlyComments = oldText !== undefined && differsOnlyInComments(dataFormat, oldText, text);
  return { ...file, kind: 'data', ...(changesOnlyComments && { changesOnlyComments }) };
}

/** A search of the text is enough, since a match only makes the suite run. */
function markNamedInCode(files: ClassifiedFile[], tree: ProjectTree): ClassifiedFile[] {
  const excused = files.filter(
    ({ kind, path, manifest, notChecked }) =>
      kind === 'neutral' && (manifest ?? (notChecked && describeAsset(path))),
  );
  if (excused.length === 0) return files;
  const texts = tree.paths
    .filter((file) => detectLanguage(file) ?? (hasTemplateName(file) && !describeAsset(file)))
    .filter((file) => !isToolingCode(file) || isBundlerSettings(file))
    .map((file) => tree.readText(file) ?? '');
  const isNamed = ({ basePath, manifest }: ClassifiedFile): boolean => {
    const { base, name } = parse(basePath);
    // Node finds package.json without its extension, and npm puts its fields into variables.
    const mentions = [base, ...(manifest ? [`./${name}'`, `./${name}"`, `npm_${name}_`] : [])];
    return texts.some((text) => mentions.some((mention) => text.includes(mention)));
  };
  return files.map((file) =>
    excused.includes(file) && isNamed(file) ? { ...file, isNamedInCode: true } : file,
  );
}

export async function classifyChangedFiles(change: Change, globs: Globs): Promise<ClassifiedFile[]> {
  const { base, candidate, files } = change;
  const removedPaths = files
    .filter((file) => !file.after || file.path !== file.basePath)
    .map((file) => file.basePath);
  const currentPaths = files.filter((file) => file.after).map((file) => file.path);
  const classifyInBase = await createFileClassifier(removedPaths, base, globs);
  const classifyInCandidate = await createFileClassifier(currentPaths, candidate, globs);

  const classified = files.flatMap((file): ClassifiedFile[] => {
    const current = file.after ? classifyInCandidate(file.path) : classifyInBase(file.path);
    const old = file.basePath === file.path ? current : classifyInBase(file.basePath);
    if (old.kind === current.kind) return [{ ...file, ...current }];
    // A rename that changes the kind counts as a deletion and an addition.
    return [
      { ...file, path: file.basePath, after: undefined, ...old },
      { ...file, basePath: file.path, before: undefined, ...current },
    ];
  });
  return markNamedInCode(await Promise.all(classified.map((file) => refineKind(file, change))), candidate);
}
