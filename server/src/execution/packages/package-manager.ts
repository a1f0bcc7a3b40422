// Describes how a language's installed packages are listed, compared with a manifest, and installed.
import type { ProjectTree } from '../../model/change';
import type { Dependency } from '../../model/manifest-diff';

export interface InstalledPackage {
  version: string;
  /** The names under which code imports it. */
  modules: string[];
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
  /** Gives a function that finds the installed copies of one of `dependencies`. */
  findInstalled(
    dependencies: Dependency[],
    context: ManifestContext,
  ): Promise<(dependency: Dependency) => InstalledPackage[]>;
  /** Undefined for a range that is not one of versions, such as an address. */
  satisfies(version: string, range: string): boolean | undefined;
  /** The command that installs `dependencies`, in the manifest's folder. */
  buildInstallCommand(dependencies: Dependency[], context: ManifestContext): string[];
  /** The name of the installed module that an import of `specifier` loads. */
  getModuleName(specifier: string): string;
}
