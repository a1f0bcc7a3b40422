// Reads package.json, the lock files of npm, pnpm and Yarn, and the settings of runners that are data.
import { parse as parseYaml, parseAllDocuments } from 'yaml';
import type { Dependency } from '../../model/manifest-diff';
import { extractDependencies, listFields, type Manifest, type ManifestFormat, toRecord } from './manifest';

const ROLES = new Map<string, Dependency['role']>([
  ['dependencies', 'runtime'],
  ['optionalDependencies', 'runtime'],
  ['peerDependencies', 'runtime'],
  ['devDependencies', 'development'],
]);

function readPackageJson(text: string): Manifest {
  return extractDependencies(listFields(JSON.parse(text), /^scripts$/), (field, table) => {
    const role = ROLES.get(field);
    const dependencies = Object.entries(toRecord(table)).flatMap(([name, range]): Dependency | [] =>
      // No process loads a package of types.
      role ? { name, range: String(range), role: name.startsWith('@types/') ? 'development' : role } : [],
    );
    return role && { dependencies, fields: {} };
  });
}

/** The project's own packages, which a lock file lists too, have no version there or are links. */
function createLock(entries: [name: string, entry: unknown][]): Manifest {
  const dependencies = entries.flatMap(([name, entry]): Dependency | [] => {
    const { version, optional, os, cpu, conditions, linkType } = toRecord(entry);
    const isConditional = [optional, os, cpu, conditions].some(Boolean);
    const isInstalled = typeof version === 'string' && linkType !== 'soft';
    return isInstalled ? { name, range: version, role: 'locked', isConditional } : [];
  });
  return { dependencies, fields: {} };
}

/** `@scope/name@1.2.3` gives the name, and all after it. */
function splitDescriptor(descriptor: string): [name: string, rest: string] {
  const [, name = '', rest = ''] = /^\/?(@?[^@]+)@(.*)/.exec(descriptor) ?? [];
  return [name, rest];
}

function readNpmLock(text: string): Manifest {
  const { packages } = toRecord(JSON.parse(text));
  if (!packages) throw new Error('version 1 of this format is not supported');
  return createLock(
    Object.entries(toRecord(packages)).flatMap(([folder, entry]): [string, unknown][] => {
      const name = /.*node_modules\/(.+)/.exec(folder)?.[1];
      return name ? [[name, entry]] : [];
    }),
  );
}

function readPnpmLock(text: string): Manifest {
  const lock = toRecord(parseAllDocuments(text).at(-1)?.toJS());
  if (!(Number(lock.lockfileVersion) >= 6))
    throw new Error('versions before 6 of this format are not supported');
  const optional = Object.entries(toRecord(lock.snapshots)).filter(([, entry]) => toRecord(entry).optional);
  // The peers of a package follow its version, in brackets.
  const withoutPeers = (descriptor: string): string => descriptor.replace(/\(.*/, '');
  const optionalDescriptors = new Set(optional.map(([descriptor]) => withoutPeers(descriptor)));
  return createLock(
    Object.entries(toRecord(lock.packages)).map(([descriptor, entry]) => {
      const [name, version] = splitDescriptor(withoutPeers(descriptor));
      return [name, { version, optional: optionalDescriptors.has(descriptor), ...toRecord(entry) }];
    }),
  );
}

/** Yarn 1 writes YAML but for the colon after a key, and for the quotes in a list of descriptors. */
const convertYarnClassic = (text: string): string =>
  text
    .replace(/^[^#\s].*(?=:\r?$)/gm, (descriptors) => JSON.stringify(descriptors.replaceAll('"', '')))
    .replace(/^( +\S+) /gm, '$1: ');

function readYarnLock(text: string): Manifest {
  const lock = toRecord(parseYaml(text.includes('__metadata:') ? text : convertYarnClassic(text)));
  // Yarn 1 marks a package as optional only where another depends on it.
  const optional = new Set(
    Object.values(lock).flatMap((entry) => Object.keys(toRecord(toRecord(entry).optionalDependencies))),
  );
  return createLock(
    Object.entries(lock).map(([descriptor, entry]) => {
      const [name] = splitDescriptor(descriptor);
      return [name, { optional: optional.has(name), ...toRecord(entry) }];
    }),
  );
}

const ABOUT_THE_PACKAGE =
  'version|description|author|contributors|maintainers|homepage|repository|bugs|keywords|license|funding';
const TOOL_SETTINGS =
  'eslintConfig|eslintIgnore|prettier|stylelint|xo|lint-staged|commitlint|husky|simple-git-hooks';
const TOOL_SCRIPTS = String.raw`scripts\.(lint|format|fmt|prettier|eslint|stylelint|type-?check)\b.*`;

export const NODE_MANIFEST_FORMATS: ManifestFormat[] = [
  {
    files: /(^|\/)package\.json$/,
    read: readPackageJson,
    inertFields: new RegExp(`^(${ABOUT_THE_PACKAGE}|${TOOL_SETTINGS}|${TOOL_SCRIPTS})$`),
    testFields: /^(jest|mocha|nyc|c8|scripts\.((pre|post)?test|coverage)\b.*)$/,
  },
  { files: /(^|\/)(package-lock|npm-shrinkwrap)\.json$/, read: readNpmLock },
  { files: /(^|\/)pnpm-lock\.yaml$/, read: readPnpmLock },
  { files: /(^|\/)yarn\.lock$/, read: readYarnLock },
  {
    files: /(^|\/)(\.mocharc\.(json|ya?ml)|jest\.config\.json|\.(nyc|c8)rc(\.json)?)$/,
    read: (text: string) => ({ dependencies: [], fields: toRecord(parseYaml(text)) }),
    testFields: /^/,
  },
].map((format) => ({ ...format, language: 'javascript' }));
