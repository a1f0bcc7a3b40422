// Decides whether a step that makes or removes files may run: it must stay inside the isolated copy.
import path from 'node:path/posix';
import { isToolOutput, listFolderAndParents, type ProjectFiles } from '../../../model/project-files';
import { escapeRegExp } from '../../../model/strings';
import type { StepEffect } from '../runner-spec';
import { getProgramName, type RecipeStep, resolveRecipePath, WILDCARD } from './recipe';

interface FileStep extends RecipeStep {
  role: 'preparation' | 'unneeded' | 'unknown';
  provides?: StepEffect;
}

const PLAIN_OPTION = /^(-[aprRfv]+|--(force|recursive))$/;

export const isRemoval = ({ words }: RecipeStep): boolean => getProgramName(words[0]) === 'rm';

/** A link in the copy may lead to the user's own files, and a wildcard in a folder's name may match a link. */
function staysInside(word: string, folder: string, trees: ProjectFiles[]): boolean {
  const file = resolveRecipePath(folder, word);
  if (file === undefined || new RegExp(`${WILDCARD}.*/|[^./]/+\\.\\.`).test(word)) return false;
  return ![...listFolderAndParents(folder), ...listFolderAndParents(file)].some((each) =>
    trees.some((tree) => tree.isLink?.(each)),
  );
}

/** Nothing would install packages again. What git lists is the code under test, and caches affect no result. */
function isWorthRemoving(file: string, project: ProjectFiles): boolean {
  const pattern = new RegExp(`^${escapeRegExp(file).replaceAll(WILDCARD, '[^/]*')}(/|$)`);
  return (
    file !== '.' &&
    !isToolOutput(file) &&
    !listFolderAndParents(file).some((each) => project.exists(path.join(each, 'pyvenv.cfg'))) &&
    !project.paths.some((listed) => pattern.test(listed))
  );
}

/** Undefined for another program. `trees` are the versions of the project on which the step will run. */
export function classifyFileStep(step: RecipeStep, trees: ProjectFiles[]): FileStep | undefined {
  const [program, ...args] = step.words;
  if (!/^(mkdir|touch|cp|rm)$/.test(getProgramName(program))) return undefined;
  const targets = args.filter((word) => !word.startsWith('-'));
  const canRun =
    process.platform !== 'win32' &&
    args.every((word) =>
      word.startsWith('-') ? PLAIN_OPTION.test(word) : staysInside(word, step.folder, trees),
    );
  if (!isRemoval(step)) return { ...step, role: canRun ? 'preparation' : 'unknown' };

  const provides = { kind: 'removal', names: [] } as const;
  if (!canRun) return { ...step, role: 'unneeded', provides };
  const removed = targets.filter((word) =>
    trees.every((tree) => isWorthRemoving(resolveRecipePath(step.folder, word) ?? '.', tree)),
  );
  if (removed.length === 0) return { ...step, role: 'unneeded' };
  // The file may be missing, and make may have been told to ignore that.
  const options = args.some((word) => /^-(\w*r|-recursive)/i.test(word)) ? '-rf' : '-f';
  return { ...step, words: ['rm', options, ...removed], role: 'preparation', provides };
}
