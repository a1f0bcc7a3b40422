// Reads package.json, the lock files of npm, pnpm and Yarn, and the settings of runners that are data.
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseYaml, parseAllDocuments } from 'yaml';
import type { Dependency } from '../../model/manifest-diff';
import { isDeveloperTool, NODE_TOOLS } from './developer-tools';
import {
  extractDependencies,
  type Fields,
  listFields,
  type Manifest,
  type ManifestFormat,
  toRecord,
} from './manifest';

const ROLES = new Map<string, Dependency['role']>([
  ['dependencies', 'runtime'],
  ['optionalDependencies', 'runtime'],
  ['peerDependencies', 'runtime'],
  ['devDependencies', 'development'],
]);

function readPackageJson(text: string): Manifest {
  return extractDependencies(listFields(JSON.parse(text), /^scripts$/), (field, table) => {
    const role = ROLES.get(field);
    const isOptional = field === 'optionalDependencies';
    const dependencies = Object.entries(toRecord(table)).flatMap(([name, range]): Dependency | [] =>
      // No process loads a package of types.
      role
        ? { name, range: String(range), role: name.startsWith('@types/') ? 'development' : role, isOptional }
        : [],
    );
    return role && { dependencies, fields: {} };
  });
}

/** A catalog gives the ranges that the packages of a pnpm workspace share. It does not say which of them are for tests. */
function readPnpmWorkspace(text: string): Manifest {
  return extractDependencies(listFields(parseYaml(text), /^catalogs$/), (field, table) => {
    if (!/^catalog(s\.|$)/.test(field)) return undefined;
    const dependencies = Object.entries(toRecord(table)).map(([name, range]): Dependency => ({
      name,
      range: String(range),
      role: isDeveloperTool(name) ? 'development' : 'runtime',
    }));
    return { dependencies, fields: {} };
  });
}

function readSource({ resolved, integrity, resolution }: Fields): Dependency['source'] {
  const toText = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
  const ofPnpm = toRecord(resolution);
  return { address: toText(resolved ?? ofPnpm.tarball), integrity: toText(integrity ?? ofPnpm.integrity) };
}

/** Yarn writes these as `os=linux & (cpu=x64 | cpu=arm64)`. Older lock files give the C library only in the name. */
function readPlatforms(name: string, entry: Fields): Dependency['platforms'] {
  const conditions = typeof entry.conditions === 'string' ? entry.conditions : '';
  const read = (key: string): string[] =>
    [
      entry[key] ??
        [...conditions.matchAll(new RegExp(`(!?)${key}=(\\w+)`, 'g'))].map((match) =>
          match.slice(1).join(''),
        ),
    ]
      .flat()
      .map(String);
  const [os, cpu, libc] = [read('os'), read('cpu'), read('libc')];
  if (os.length + cpu.length === 0) return undefined;
  const named = /linux.*(musl|gnu)/.exec(name)?.[1]?.replace('gnu', 'glibc');
  return { os, cpu, libc: named && libc.length === 0 ? [named] : libc };
}

/** The project's own packages, which a lock file lists too, have no version there or are links. */
function createLock(entries: [name: string, entry: unknown][]): Manifest {
  const dependencies = entries.flatMap(([name, entry]): Dependency | [] => {
    const { version, optional, linkType } = toRecord(entry);
    if (typeof version !== 'string' || linkType === 'soft' || version.startsWith('file:')) return [];
    const platforms = readPlatforms(name, toRecord(entry));
    // An optional package for this machine is installed. Any other may serve only a package for another machine.
    const isOptional = Boolean(optional) && !platforms;
    return {
      name,
      range: version,
      role: 'locked',
      platforms,
      isOptional,
      source: readSource(toRecord(entry)),
    };
  });
  return { dependencies, fields: {} };
}

/** `@scope/name@1.2.3` gives the name, and all after it. */
function splitDescriptor(descriptor: string): [name: string, rest: string] {
  const [, name = '', rest = ''] = /^\/?(@?[^@]+)@(.*)/.exec(descriptor) ?? [];
  return [name, rest];
}

function listNestedEntries(parent: unknown): [name: string, entry: unknown][] {
  return Object.entries(toRecord(toRecord(parent).dependencies)).flatMap((entry) => [
    entry,
    ...listNestedEntries(entry[1]),
  ]);
}

function readNpmLock(text: string): Manifest {
  const lock = toRecord(JSON.parse(text));
  const { packages } = lock;
  // Version 1 nests the packages as node_modules does.
  if (!packages) return createLock(listNestedEntries(lock));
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
const TOOL_TASKS = String.raw`(lint|format|fmt|prettier|eslint|stylelint|type-?check)\b.*`;

export const NODE_MANIFEST_FORMATS: ManifestFormat[] = [
  {
    files: /(^|\/)package\.json$/,
    read: readPackageJson,
    inertFields: new RegExp(`^(${ABOUT_THE_PACKAGE}|${NODE_TOOLS}|scripts\\.${TOOL_TASKS})$`),
    testFields: /^(jest|mocha|nyc|c8|scripts\.((pre|post)?test|coverage)\b.*)$/,
  },
  { files: /(^|\/)(package-lock|npm-shrinkwrap)\.json$/, read: readNpmLock },
  { files: /(^|\/)pnpm-lock\.yaml$/, read: readPnpmLock },
  { files: /(^|\/)yarn\.lock$/, read: readYarnLock },
  { files: /(^|\/)pnpm-workspace\.yaml$/, read: readPnpmWorkspace },
  {
    files: /(^|\/)(turbo\.jsonc?|nx\.json)$/,
    read: (text: string) => ({
      dependencies: [],
      fields: listFields(parseJsonc(text), /^(tasks|pipeline|targetDefaults)$/),
    }),
    inertFields: new RegExp(`^(\\$schema|ui|\\w+\\.(.*#)?${TOOL_TASKS})$`),
  },
  {
    files: /(^|\/)(\.mocharc\.(json|ya?ml)|jest\.config\.json|\.(nyc|c8)rc(\.json)?)$/,
    read: (text: string) => ({ dependencies: [], fields: toRecord(parseYaml(text)) }),
    testFields: /^/,
  },
].map((format) => ({ ...format, language: 'javascript' }));
