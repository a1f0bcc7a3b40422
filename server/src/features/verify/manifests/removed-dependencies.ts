// Finds the removed dependencies that the project still needs. The tests stay green where the package is still
// installed, or where they never reach its use, though a new install would lack it.
import path from 'node:path/posix';
import { InterpreterFinder } from '../../../execution/runners/python/interpreter';
import { createInterpreterLookup } from '../../../execution/runners/python/interpreter-lookup';
import { listFolderDependencies } from '../../../languages/manifests/compare-manifests';
import { isDeveloperTool } from '../../../languages/manifests/developer-tools';
import { LANGUAGES } from '../../../languages/registry';
import type { RemovedDependency } from '../../../model/manifest-diff';
import { escapeRegExp, formatList } from '../../../model/strings';
import { existsInParentFolder } from '../../../workspace/files/disk-paths';
import { isProseOrMedia, looksLikeTest } from '../../../workspace/files/path-patterns';
import type { VerificationContext } from '../verification-context';
import { type ChangedManifest, formatDependency } from './changed-manifest';
import type { PackageUse } from './package-use';

async function describeUseInSource(
  dependency: RemovedDependency,
  manifest: ChangedManifest,
  use: PackageUse,
): Promise<string | undefined> {
  const { name, keptAs } = dependency;
  const sources = use.listSources(manifest);
  const imports = await use.findImports(dependency, manifest, sources);
  if (keptAs === 'optional') {
    const eager = imports.find(({ entry }) => entry.when === 'eager');
    return (
      eager &&
      `${eager.file} always imports ${name}, which ${manifest.file} makes optional. Require it again, or guard that import.`
    );
  }
  const gone = `which ${manifest.file} no longer requires. Restore it, or remove that`;
  if (imports[0]) return `${imports[0].file} imports ${name}, ${gone} import.`;
  // The names of tools, such as `black`, are ordinary words too.
  const named = isDeveloperTool(name) ? undefined : await use.findNamingString(dependency, manifest, sources);
  return named && `${named.file} names "${named.text}" of ${name}, ${gone} use.`;
}

/** The modules of a package that is not installed are not known, so any import that nothing provides may be one. */
async function describeUnprovidedImport(
  removed: RemovedDependency[],
  manifest: ChangedManifest,
  use: PackageUse,
  { change: { candidate }, config, executor }: VerificationContext,
): Promise<string[]> {
  if (removed.length === 0) return [];
  const imports = await use.listImports(use.listSources(manifest));
  const interpreters = new InterpreterFinder(candidate.root, config, executor.signal);
  const unresolved = await LANGUAGES[manifest.diff.language].imports.findUnresolvedImports(
    imports.filter(({ entry }) => entry.when !== 'guarded'),
    {
      project: candidate,
      findInterpreter: createInterpreterLookup(interpreters, candidate),
      looksLikeTest,
      mayBeOptional: () => false,
      existsAbove: (file, relativePath) => existsInParentFolder(candidate.root, file, relativePath),
    },
  );
  const found = unresolved.find(({ problem }) => problem.kind === 'external' && !problem.isInProject);
  if (!found) return [];
  const names = formatList(removed.map(({ name }) => name));
  return [
    `${found.file} imports ${found.entry.specifier}, which nothing installed or declared provides, and ${manifest.file} no longer requires ${names}. Declare the package that provides it, or remove that import.`,
  ];
}

/** Such as a Dockerfile that installs from a deleted requirements file. */
function describeUseOfDeletedFile(
  { file }: ChangedManifest,
  { change: { candidate } }: VerificationContext,
): string[] {
  if (candidate.exists(file)) return [];
  const name = new RegExp(`(?<![\\w-])${escapeRegExp(path.basename(file))}`);
  const user = candidate.paths.find(
    (other) => !isProseOrMedia(other) && name.test(candidate.readText(other) ?? ''),
  );
  return user ? [`${file} is gone, but ${user} still names it. Update that, or restore the file.`] : [];
}

export async function describeRemovedInUse(
  manifest: ChangedManifest,
  use: PackageUse,
  context: VerificationContext,
): Promise<string[]> {
  const { file, folder, diff, installation } = manifest;
  const leavesLock = diff.removed.some(({ role }) => role === 'locked');
  const declared = leavesLock ? await listFolderDependencies(folder, context.change.candidate) : [];
  const isRequired = ({ name, keptAs }: RemovedDependency): boolean => {
    const entries = declared.filter((other) => other.name === name);
    const kept = keptAs ? entries.filter(({ role }) => role === 'locked') : [];
    return entries.some(
      ({ role, range, isOptional }) =>
        role === 'runtime' &&
        !isOptional &&
        kept.every((locked) => manifest.manager.satisfies(locked.range.replace(/^==/, ''), range) === false),
    );
  };
  const reasons = describeUseOfDeletedFile(manifest, context);
  const withUnknownModules: RemovedDependency[] = [];
  for (const dependency of diff.removed) {
    const { name, role, keptAs } = dependency;
    const inSource = role === 'runtime' && (await describeUseInSource(dependency, manifest, use));
    const script = role !== 'locked' && installation.findUsingScript?.(dependency);
    if (inSource) {
      reasons.push(inSource);
    } else if (script) {
      reasons.push(
        `The script \`${script}\` uses ${name}, which ${file} no longer requires. Restore it, or update that script.`,
      );
    } else if (isRequired(dependency)) {
      reasons.push(
        `${file} no longer lists ${formatDependency(dependency)}, which the project requires. Generate that file again.`,
      );
    } else if (!keptAs && (await use.wasLoadedByTests(dependency, manifest))) {
      reasons.push(
        `The tests still load ${name}, which ${file} no longer requires. Restore it, or check that another package brings it.`,
      );
    } else if (
      role === 'runtime' &&
      !keptAs &&
      !isDeveloperTool(name) &&
      !installation.listModules(dependency)
    ) {
      withUnknownModules.push(dependency);
    }
  }
  return [...reasons, ...(await describeUnprovidedImport(withUnknownModules, manifest, use, context))];
}
