// Compares two versions of a manifest, field by field.
import path from 'node:path/posix';
import { errorMessage } from '../../model/errors';
import { groupBy } from '../../model/group-by';
import type { Dependency, ManifestDiff, RemovedDependency } from '../../model/manifest-diff';
import type { ProjectFiles } from '../../model/project-files';
import { findLanguageDefinition } from '../detect-language';
import type { Manifest, ManifestFormat } from './manifest';
import { NODE_MANIFEST_FORMATS } from './node-manifests';
import { PYTHON_MANIFEST_FORMATS } from './python-manifests';

const FORMATS = [...NODE_MANIFEST_FORMATS, ...PYTHON_MANIFEST_FORMATS];
/** The fields that give the versions of Python or Node that a project supports. */
const INTERPRETER_FIELD = /^(project\.requires-python|(options\.)?python_requires|python|engines)$/;

export function findManifestFormat(file: string, project: ProjectFiles): ManifestFormat | undefined {
  const marker = findLanguageDefinition(file)?.packageMarker;
  // Inside a package, setup.py is an ordinary module.
  if (marker && project.exists(path.join(file, '..', marker))) return undefined;
  return FORMATS.find(({ files }) => files.test(file));
}

async function readManifest(format: ManifestFormat, file: string, project: ProjectFiles): Promise<Manifest> {
  if (!project.exists(file)) return { dependencies: [], fields: {} };
  const text = project.readText(file);
  if (text === undefined) throw new Error('it is binary or too large');
  return format.read(text, file);
}

/** The dependencies that the readable manifests and lock files in `folder` list. */
export async function listFolderDependencies(folder: string, project: ProjectFiles): Promise<Dependency[]> {
  const dependencies: Dependency[] = [];
  for (const file of project.paths.filter((each) => path.dirname(each) === folder)) {
    const format = findManifestFormat(file, project);
    const manifest = format && (await readManifest(format, file, project).catch(() => undefined));
    dependencies.push(...(manifest?.dependencies ?? []));
  }
  return dependencies;
}

export const toDependencyKey = ({ name, range, role, extras = [], marker }: Dependency): string =>
  [name, range, role, ...extras, role === 'locked' ? marker : ''].join(' ');

/** Whether all who got `old` also get `other`. */
export function replacesDependency(other: Dependency, old: Dependency): boolean {
  if (other.name !== old.name) return false;
  if (old.role === 'development') return other.role !== 'locked';
  return other.role === old.role && (old.role === 'locked' || !other.isOptional || old.isOptional === true);
}

function listRemoved(before: Dependency[], after: Dependency[]): RemovedDependency[] {
  const byName = groupBy(after, ({ name }) => name);
  const oldKeys = new Set(before.map(toDependencyKey));
  return before.flatMap((old): RemovedDependency | [] => {
    const namesakes = byName.get(old.name) ?? [];
    // A version that the lock file already had for another package does not take its place.
    const wasThereBeside = (other: Dependency): boolean =>
      other.range !== old.range && oldKeys.has(toDependencyKey(other));
    if (old.role === 'locked' && namesakes.length > 0 && namesakes.every(wasThereBeside))
      return { ...old, keptAs: 'other-version' };
    if (namesakes.some((other) => replacesDependency(other, old))) return [];
    if (namesakes.length === 0) return old;
    return { ...old, keptAs: namesakes.some(({ role }) => role === 'runtime') ? 'optional' : 'development' };
  });
}

/** What such an extra brought is still installed, so the tests show nothing about its loss. */
function describeLostExtras(before: Dependency[], after: Dependency[]): string[] {
  return before.flatMap(({ name, role, extras = [] }) => {
    const kept = extras.length > 0 ? after.filter((other) => other.name === name) : [];
    const hasExtra = (extra: string): boolean =>
      kept.some((other) => other.extras?.includes(extra) && [role, 'runtime'].includes(other.role));
    const lost = kept.length > 0 ? extras.filter((extra) => !hasExtra(extra)) : [];
    return lost.map((extra) => `${name} without its extra \`${extra}\``);
  });
}

/** A mirror gives another address for the same hash, and a newer tool another algorithm for the same address. */
function hasOtherContent({ source: old = {} }: Dependency, { source = {} }: Dependency): boolean {
  const [oldHashes, hashes] = [old.integrity?.split(' ') ?? [], source.integrity?.split(' ') ?? []];
  if (hashes.some((hash) => oldHashes.includes(hash))) return false;
  const algorithms = new Set(oldHashes.map((hash) => hash.split('-')[0]));
  if (hashes.some((hash) => algorithms.has(hash.split('-')[0]))) return true;
  return old.address !== undefined && source.address !== undefined && old.address !== source.address;
}

/** An installed version does not show which download it came from. */
function describeReplacedDownloads(before: Dependency[], after: Dependency[]): string[] {
  const byKey = groupBy(before, toDependencyKey);
  return after
    .filter((entry) => byKey.get(toDependencyKey(entry))?.every((old) => hasOtherContent(old, entry)))
    .map(({ name, range }) => `another download for ${name} ${range}`);
}

function describeField(field: string, before: unknown, after: unknown): string {
  if (!INTERPRETER_FIELD.test(field)) return field;
  const format = (value: unknown = 'any'): string =>
    typeof value === 'string' ? value : JSON.stringify(value).replace(/["{}]/g, '').replace(/[:,]/g, '$& ');
  return `${field} goes from ${format(before)} to ${format(after)}; check that CI, production and users have such a version`;
}

function compare(before: Manifest, after: Manifest, format: ManifestFormat): ManifestDiff {
  const oldKeys = new Set(before.dependencies.map(toDependencyKey));
  const fields = Object.keys({ ...before.fields, ...after.fields }).filter(
    (field) =>
      JSON.stringify(before.fields[field]) !== JSON.stringify(after.fields[field]) &&
      !format.inertFields?.test(field),
  );
  const unmeasured = fields.filter((field) => !format.testFields?.test(field));
  return {
    language: format.language,
    changed: after.dependencies.filter((dependency) => !oldKeys.has(toDependencyKey(dependency))),
    removed: format.onlyLimitsVersions ? [] : listRemoved(before.dependencies, after.dependencies),
    changesTests: unmeasured.length < fields.length,
    unmeasured: [
      ...unmeasured.map((field) => describeField(field, before.fields[field], after.fields[field])),
      ...describeLostExtras(before.dependencies, after.dependencies),
      ...describeReplacedDownloads(before.dependencies, after.dependencies),
    ],
  };
}

export async function compareManifests(
  format: ManifestFormat,
  file: string,
  base: ProjectFiles,
  candidate: ProjectFiles,
): Promise<ManifestDiff> {
  try {
    return compare(
      await readManifest(format, file, base),
      await readManifest(format, file, candidate),
      format,
    );
  } catch (error) {
    const [cause = ''] = errorMessage(error).split('\n');
    const unmeasured = [`it cannot be read: ${cause}`];
    return { language: format.language, changed: [], removed: [], changesTests: false, unmeasured };
  }
}

export function isInertDiff({ changed, removed, changesTests, unmeasured }: ManifestDiff): boolean {
  return changed.length + removed.length + unmeasured.length === 0 && !changesTests;
}
