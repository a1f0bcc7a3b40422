// Searches JavaScript text for signs of imports, without parsing it. Each search may find too much.
import { escapeRegExp } from '../../../model/strings';
import type { ImportRequest } from '../../shared/imports/module-import';
import type { ImportScanner } from '../../shared/imports/import-scanner';
import { listProjectNames } from './project-names';

/** Any relative path in a string counts, since workers, child processes and loaders are given such paths. */
const POSSIBLE_SPECIFIER =
  /\b(?:from|import|require)\s*\(?\s*['"`]([^'"`\n]+)['"`]|['"`](\.\.?\/[^'"`\n]*)['"`]/g;

function scanPossibleImports(text: string): ImportRequest[] {
  return [...text.matchAll(POSSIBLE_SPECIFIER)].map(([, imported, relativePath = '']) => ({
    specifier: imported ?? relativePath,
    names: [],
  }));
}

function buildImporterFilter(moduleNames: string[]): RegExp {
  const names = moduleNames.map(escapeRegExp).join('|');
  // The second alternative is an import that names no module, such as `..` or `./index`.
  return new RegExp(`['"/](${names})[/.'"?]|['"][./]+(index[.\\w]*)?['"]`);
}

export const javascriptImportScanner: ImportScanner = {
  scanPossibleImports,
  buildImporterFilter,
  listProjectNames,
};
