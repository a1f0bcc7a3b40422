// Describes what a change does to a manifest, such as package.json, or to a lock file.
import type { LanguageId } from './test';

export interface Dependency {
  name: string;
  /** The versions that it allows, as written. Empty for any. */
  range: string;
  /** A `locked` entry names one version, and may be the dependency of a dependency. */
  role: 'runtime' | 'development' | 'locked';
  /** A lock file lists it for some platforms only. */
  isConditional?: boolean;
}

export interface ManifestDiff {
  language: LanguageId;
  /** Those that are new, or whose range or role is. */
  changed: Dependency[];
  removed: (Dependency & { isKeptForDevelopment: boolean })[];
  changesTests: boolean;
  /** The changed fields of which nothing is known, or why the file cannot be read. */
  unmeasured: string[];
}
