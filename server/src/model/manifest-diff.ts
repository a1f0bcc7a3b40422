// Describes what a change does to a manifest, such as package.json, or to a lock file.
import type { LanguageId } from './test';

export interface Dependency {
  name: string;
  /** The versions that it allows, as written. Empty for any. */
  range: string;
  /** A `locked` entry names one version, and may be the dependency of a dependency. */
  role: 'runtime' | 'development' | 'locked';
  /** The project may be installed without it. */
  isOptional?: boolean;
  /** The optional parts of it that are asked for. */
  extras?: string[];
  /** The condition under which it is installed, in the syntax of PEP 508. */
  marker?: string;
  /** For a locked version: where it is downloaded from, and its hash as `algorithm-digest`. */
  source?: { address?: string; integrity?: string };
  /** The machines on which it is installed, as in package.json. */
  platforms?: Partial<Record<'os' | 'cpu' | 'libc', string[]>>;
}

export interface RemovedDependency extends Dependency {
  /** What is left of it, if the manifest still lists it. */
  keptAs?: 'optional' | 'development' | 'other-version';
}

export interface ManifestDiff {
  language: LanguageId;
  /** Those that are new, or whose range, role or extras are. */
  changed: Dependency[];
  removed: RemovedDependency[];
  changesTests: boolean;
  /** The changed fields of which nothing is known, or why the file cannot be read. */
  unmeasured: string[];
}
