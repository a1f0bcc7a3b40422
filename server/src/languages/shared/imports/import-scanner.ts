// Describes a language's text searches for imports. They are for questions where parsing every file would be
// too slow, and where finding too much is harmless.
import type { ProjectFiles } from '../../../model/project-files';
import type { ImportRequest } from './module-import';

export interface ImportScanner {
  /** Lists all that `text` imports, and strings that may name a module to load. */
  scanPossibleImports(text: string): ImportRequest[];
  /** Builds a pattern that the text of a file must match if the file imports one of `targets`. */
  buildImporterFilter(moduleNames: string[], targets: string[]): RegExp;
  /** Lists the names by which code and manifests elsewhere refer to the project in `folder`. */
  listProjectNames(folder: string, sourceFiles: string[], project: ProjectFiles): string[];
}
