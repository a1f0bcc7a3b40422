// Source, test, neutral or unmeasured: what each changed file is.
import path from 'node:path/posix';
import { ask } from '../languages';
import { languageOf } from '../languages/parser';
import type { Change, ChangedFile, ClassifiedFile, FileKind, Tree } from '../model/change';
import { upwards } from '../model/files';
import { globMatcher } from './config';
import { importersOf } from './importers';
import { type Folders, hasTestName, isInTestFolder, isNeutral, looksLikeTest, MANIFESTS } from './paths';

const ALL_MANIFESTS = Object.values(MANIFESTS).flat();

function foldersOf(tree: Tree): Folders {
  const has = (folder: string, name: string): boolean => tree.has(path.join(folder, name));
  const holdsTestData = (folder: string): boolean => isInTestFolder(`${folder}/`);
  return {
    isProjectRoot: (folder) =>
      folder === '.' || (!holdsTestData(folder) && ALL_MANIFESTS.some((name) => has(folder, name))),
    isPackage: (folder) =>
      holdsTestData(folder) ||
      /(^|\/)(src|lib)(\/|$)/.test(folder) ||
      upwards(`${folder}/_`).some((each) => has(each, '__init__.py')),
  };
}

export async function holdsTests(file: string, tree: Tree): Promise<boolean> {
  const text = languageOf(file) && tree.text(file);
  return text ? (await ask(file, text, (language, root) => language.tests(root))).length > 0 : false;
}

/** It sits in a package that is not itself one of tests, so it is installed with the rest. */
async function isShipped(file: string, tree: Tree): Promise<boolean> {
  // A folder called `spec` holds specifications as often as tests.
  if (!languageOf(file)) return !/(^|\/)(tests?|test[-_]?data|__\w+__|fixtures)\/|\.(snap|ambr)$/.test(file);
  if (languageOf(file) !== 'python' || path.basename(file) === 'conftest.py') return false;
  // `testing` is what a library calls the helpers that it offers to its users' tests.
  const outer = /^(.*)\/(testing|specs?)\//.exec(file)?.[1];
  if (outer ? isInTestFolder(`${outer}/`) : isInTestFolder(file)) return false;
  const isPackage = tree.has(path.join(outer ?? path.dirname(file), '__init__.py'));
  return (
    isPackage &&
    /^(def|class) /m.test(tree.text(file) ?? '') &&
    !/TestCase\b/.test(tree.text(file) ?? '') &&
    !(await holdsTests(file, tree))
  );
}

/** Those of `suspects`, which are named like tests, that source imports, at first hand or through others. */
async function importedBySource(suspects: string[], tree: Tree): Promise<Set<string>> {
  const importers = await importersOf(
    suspects,
    tree,
    tree.paths.filter((file) => !isPlainlyTest(file) && !/\.(config|stories|bench)\.\w+$/.test(file)),
  );
  const found = new Set<string>();
  for (let known = -1; known !== found.size;) {
    known = found.size;
    for (const { file, target, entry } of importers) {
      const isSource =
        found.has(file) ||
        (!looksLikeTest(file) && !/^(scripts|tools|bench(marks?)?|docs|examples)\//.test(file));
      if (isSource && entry.when !== 'type-only') found.add(target);
    }
  }
  return found;
}

const isPlainlyTest = (file: string): boolean =>
  /\.(test|spec)\.\w+$|(^|\/)conftest\.py$/.test(file) || (hasTestName(file) && /(^|\/)tests?\//.test(file));

/** Those of `files`, which are named like tests, that are source for all that. */
export async function sourceAmong(files: string[], tree: Tree): Promise<Set<string>> {
  const suspects = files.filter((file) => languageOf(file) && !isPlainlyTest(file));
  return importedBySource(suspects, tree);
}

export async function classify(
  { base, candidate, files }: Change,
  ignore: string[],
): Promise<ClassifiedFile[]> {
  const isIgnored = globMatcher(ignore);
  const treeOf = (file: ChangedFile): Tree => (file.after ? candidate : base);
  const named = files.filter(({ after, path }) => after && looksLikeTest(path)).map(({ path }) => path);
  const imported = await sourceAmong(named, candidate);

  const kindAt = async (file: string, tree: Tree): Promise<FileKind> => {
    if (isIgnored(file) || isNeutral(file, foldersOf(tree))) return 'neutral';
    if (looksLikeTest(file) && !imported.has(file) && !(await isShipped(file, tree))) return 'test';
    return languageOf(file) ? 'source' : 'unmeasured';
  };

  const classified: ClassifiedFile[] = [];
  for (const file of files) {
    const kind = await kindAt(file.path, treeOf(file));
    const was = file.basePath === file.path ? kind : await kindAt(file.basePath, base);
    if (was === kind) classified.push({ ...file, kind });
    else {
      // What moves from one kind to another has left the first and is new to the second.
      classified.push({ ...file, path: file.basePath, after: undefined, kind: was });
      classified.push({ ...file, basePath: file.path, before: undefined, kind });
    }
  }
  return classified;
}
