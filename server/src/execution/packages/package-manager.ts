// Describes how a language's installed packages are listed, compared with a manifest, and installed.
import type { ProjectTree } from '../../model/change';
import type { Dependency } from '../../model/manifest-diff';

export interface InstalledPackage {
  version: string;
  /** The extras that the dependency asks for, and whose packages are not installed. */
  missingExtras?: string[];
}

/** What is installed for one manifest. */
export interface Installation {
  findCopies(dependency: Dependency): InstalledPackage[];
  /** The names under which code imports it. Undefined if only an installed copy could tell. */
  listModules(dependency: Dependency): string[] | undefined;
  /** False if its marker or its platforms rule this machine out. */
  appliesHere(dependency: Dependency): boolean;
  /** Whether it is a package of the same repository, whose files a run loads like the project's own. */
  isInRepository?(dependency: Dependency): boolean;
  /** The name of a script in the manifest that runs or preloads it. */
  findUsingScript?(dependency: Dependency): string | undefined;
}

export interface ManifestContext {
  /** The manifest's path. */
  file: string;
  tree: ProjectTree;
  /** The interpreter of the manifest's project. */
  python: string | undefined;
  signal: AbortSignal;
}

export interface PackageManager {
  /** The result answers only for `dependencies`. */
  readInstallation(dependencies: Dependency[], context: ManifestContext): Promise<Installation>;
  /** Undefined for a range that is not one of versions, such as an address. */
  satisfies(version: string, range: string): boolean | undefined;
  /** The command that installs `dependencies`, in the manifest's folder. */
  buildInstallCommand(dependencies: Dependency[], context: ManifestContext): string[];
  /** The name of the installed module that an import of `specifier` loads. */
  getModuleName(specifier: string): string;
  /** Guesses from the names alone whether a package provides `module`. */
  mayProvide(name: string, module: string): boolean;
}
