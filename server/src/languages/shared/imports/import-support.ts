// Describes how a language reads, resolves and checks imports. `ImportGraph` is built on these functions.
import type { Node } from 'web-tree-sitter';
import type { ProjectFiles } from '../../../model/project-files';
import type { ImportCheckContext, ImportToCheck, UnresolvedImport } from './import-checking';
import type { ImportScanner } from './import-scanner';
import type { ImportedName } from './imported-name';
import type { ImportRequest, ModuleImport } from './module-import';

export interface ImportSupport {
  /** Lists a file's imports, one for each imported module. */
  findImports(root: Node, file: string): ModuleImport[];
  /** Lists the names that a file imports or re-exports, with their local names. */
  findImportedNames(root: Node): ImportedName[];
  /** Finds signs of imports in text that is not parsed. */
  scanner: ImportScanner;

  /** Returns the project's files that `request` loads when `importer` makes it. */
  resolveImport(request: ImportRequest, importer: string, project: ProjectFiles): string[];
  /** Guesses the source files behind an import that `resolveImport` cannot resolve to source. */
  guessImportedSource?(specifier: string, importer: string, project: ProjectFiles): string[];
  /** Builds a specifier with which `importer` loads `file`, in the style of the specifier `like`. */
  buildSpecifier(file: string, importer: string, like: string, project: ProjectFiles): string;
  /** Finds the imports that are certain to fail. Each one makes the verdict UNSAFE. */
  findUnresolvedImports(
    imports: ImportToCheck[],
    context: ImportCheckContext,
  ): UnresolvedImport[] | Promise<UnresolvedImport[]>;

  /** The package that `output` says is missing, if a manifest above `file` declares it. */
  findUninstalledPackage(output: string, file: string, project: ProjectFiles): string | undefined;

  /** A wildcard import or re-export also binds names in the file that contains it. */
  wildcardBindsNames: boolean;
  /** Whether importing `name` from a package can give the module `file` itself. */
  isSubmoduleName?(name: string, file: string): boolean;
}
