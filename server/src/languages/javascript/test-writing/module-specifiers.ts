// Relates the module specifiers in a JavaScript test file to source files, and builds the specifier for a new
// import.
import path from 'node:path/posix';
import { isTypeScript } from '../definition';
import { buildRelativeSpecifier } from '../project/resolve-import';
import type { ImportContext } from '../../shared/test-writing/test-draft';

const SCRIPT_EXTENSION = /\.[cm]?[jt]sx?$/;

/** Whether the specifier names the source file, or an index file that re-exports the name. */
export function providesExport(
  draft: ImportContext,
  specifier: string,
  source: string,
  exported: string,
): boolean {
  const { file, project } = draft;
  // An alias such as `@/calc` is matched by its end.
  const alias = /^[@~#](\/.+)$/.exec(specifier)?.[1];
  if (alias) return `/${toModulePath(source)}`.endsWith(toModulePath(alias));
  // With TypeScript's `baseUrl`, a path starts at the package's root or at its `src`.
  if (!specifier.startsWith('.'))
    return specifier.includes('/') && `/${toModulePath(source)}`.endsWith(`/${toModulePath(specifier)}`);
  const module = toModulePath(path.join(file, '..', specifier));
  if (module === toModulePath(source)) return true;
  const index = path.join(module, `index${path.extname(source)}`);
  const reexports = (project.readText(index) ?? '').matchAll(/^export (\*|\{[^}]*\}) from ['"](\.[^'"]*)/gm);
  return [...reexports].some(
    ([, names = '', from = '']) =>
      toModulePath(path.join(module, from)) === toModulePath(source) &&
      exported !== 'default' &&
      (names === '*' || names.split(/\s*[{},]\s*/).includes(exported)),
  );
}

/**
 * Whether the example test already imports from the source's top folder. A top-level import that fails would
 * break every test in the file, so one is only added with such a precedent.
 */
export function isFolderKnownToImport(draft: ImportContext): boolean {
  const { exampleTest, sourceFile, isSourceLoaded } = draft;
  if (!exampleTest || !isSourceLoaded) return false;
  const getTopFolder = (file: string): string => path.dirname(file).split('/')[0] ?? '';
  return findRelativeSpecifiers(exampleTest.text).some((specifier) => {
    const imported = path.join(exampleTest.file, '..', specifier);
    return getTopFolder(imported) === getTopFolder(sourceFile) || imported === getTopFolder(sourceFile);
  });
}

/** Builds the relative path to the source, with the kind of extension that the project writes. */
export function buildSpecifier(draft: ImportContext, source: string, isEsm: boolean): string {
  const { file, exampleTest, project, runner } = draft;
  const existingSpecifiers = [exampleTest?.text, project.readText(source)]
    .map((text) => findRelativeSpecifiers(text ?? ''))
    .find((all) => all.length > 0);
  const needsExtension = isEsm && !isTypeScript(file) && (runner === 'mocha' || runner === 'node:test');
  const withExtension = existingSpecifiers?.find((specifier) => SCRIPT_EXTENSION.test(specifier));
  return buildRelativeSpecifier(source, file, withExtension ?? (needsExtension ? '.js' : ''));
}

function toModulePath(file: string): string {
  return file
    .replace(SCRIPT_EXTENSION, '')
    .replace(/\/(index)?$/, '')
    .replace(/^index$/, '.');
}

function findRelativeSpecifiers(text: string): string[] {
  const all = [...text.matchAll(/(?:\bfrom\s*|\brequire\()['"](\.[^'"]*)/g)].map(
    ([, specifier = '']) => specifier,
  );
  return all.filter((specifier) => !/\.(json|css|svg)$/.test(specifier));
}
