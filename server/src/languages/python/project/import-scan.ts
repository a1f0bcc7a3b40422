// Searches Python text for signs of imports, without parsing it. Each search may find too much.
import { escapeRegExp } from '../../../model/strings';
import type { ImportRequest } from '../../shared/imports/module-import';
import type { ImportScanner } from '../../shared/imports/import-scanner';
import { listProjectNames } from './project-names';

/** One character of a bracketed list of names, or a whole comment, which may hold a closing bracket. */
const LIST_PART = String.raw`(?:#[^\n]*\n|[^)#])`;
const IMPORT_STATEMENT = new RegExp(
  String.raw`(?:^|[:;])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]*(\(${LIST_PART}*\)|(?:\\\r?\n|[^;\n])*)`,
  'gm',
);
/** A module's name in a string, as in `import_module("a.b")`, `pytest_plugins` or a table of lazy imports. */
const DOTTED_MODULE_STRING = /['"](\.*[a-z_]\w*(?:\.\w+)+|\.+\w+)[:'"]/g;
const DYNAMIC_IMPORT = /import_module|__import__|pytest_plugins/;
/** An import statement up to any of its names, even if the statement continues over several lines. */
const IMPORT_PREFIX = String.raw`\b(from|import)\b(\\\r?\n|[^\n(])*?(\(${LIST_PART}*?)?`;

function scanPossibleImports(text: string): ImportRequest[] {
  const statements = [...text.matchAll(IMPORT_STATEMENT)].flatMap(([, from, list = '']) => {
    const names = list
      .replace(/#.*/g, '')
      .split(',')
      .flatMap((part) => /[\w.]+/.exec(part) ?? []);
    return from ? [{ specifier: from, names }] : names.map((specifier) => ({ specifier, names: [] }));
  });
  const strings = DYNAMIC_IMPORT.test(text) ? [...text.matchAll(DOTTED_MODULE_STRING)] : [];
  return [...statements, ...strings.map(([, specifier = '']) => ({ specifier, names: [] }))];
}

function buildImporterFilter(moduleNames: string[], targets: string[]): RegExp {
  const byName = `${IMPORT_PREFIX}\\b(${moduleNames.map(escapeRegExp).join('|')})\\b`;
  // `from . import a` loads a package without naming it.
  const hasPackage = targets.some((target) => target.endsWith('__init__.py'));
  return new RegExp(hasPackage ? `${byName}|from\\s+\\.+\\s` : byName);
}

export const pythonImportScanner: ImportScanner = {
  scanPossibleImports,
  buildImporterFilter,
  listProjectNames,
};
