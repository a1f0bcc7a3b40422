// Compares two versions of a manifest, field by field.
import path from 'node:path/posix';
import { errorMessage } from '../../model/errors';
import type { Dependency, ManifestDiff } from '../../model/manifest-diff';
import type { ProjectFiles } from '../../model/project-files';
import { findLanguageDefinition } from '../detect-language';
import type { Manifest, ManifestFormat } from './manifest';
import { NODE_MANIFEST_FORMATS } from './node-manifests';
import { PYTHON_MANIFEST_FORMATS } from './python-manifests';

const FORMATS = [...NODE_MANIFEST_FORMATS, ...PYTHON_MANIFEST_FORMATS];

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

function compare(before: Manifest, after: Manifest, format: ManifestFormat): ManifestDiff {
  const toKey = ({ name, range, role }: Dependency): string => `${name} ${range} ${role}`;
  const oldKeys = new Set(before.dependencies.map(toKey));
  const isKept = ({ name, role }: Dependency): boolean =>
    role === 'locked' ||
    after.dependencies.some((other) => other.name === name && [role, 'runtime'].includes(other.role));
  const fields = Object.keys({ ...before.fields, ...after.fields }).filter(
    (field) =>
      JSON.stringify(before.fields[field]) !== JSON.stringify(after.fields[field]) &&
      !format.inertFields?.test(field),
  );
  const unmeasured = fields.filter((field) => !format.testFields?.test(field));
  return {
    language: format.language,
    changed: after.dependencies.filter((dependency) => !oldKeys.has(toKey(dependency))),
    removed: before.dependencies
      .filter((dependency) => !isKept(dependency))
      .map((dependency) => ({
        ...dependency,
        isKeptForDevelopment: after.dependencies.some(({ name }) => name === dependency.name),
      })),
    changesTests: unmeasured.length < fields.length,
    unmeasured,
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
