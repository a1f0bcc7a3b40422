// Checks that imports resolve: those that the change adds, and those whose target the change removes.
import path from 'node:path/posix';
import { detectLanguage } from '../../../languages/detect-language';
import { groupByLanguage } from '../../../languages/registry';
import type {
  ImportCheckContext,
  ImportToCheck,
  UnresolvedImport,
} from '../../../languages/shared/imports/import-checking';
import type { ModuleImport } from '../../../languages/shared/imports/module-import';
import type { InterpreterLookup } from '../../../languages/shared/interpreter-lookup';
import type { Change } from '../../../model/change';
import { LineIndex } from '../../../model/positions';
import { isInsideFolder, isToolOutput } from '../../../model/project-files';
import type { Finding } from '../../../model/results/finding';
import { existsInParentFolder } from '../../../workspace/files/disk-paths';
import { isMadeByEachClone } from '../../../workspace/files/ignored-files';
import {
  hasTestName,
  isAuxiliaryPath,
  isFixture,
  looksLikeTest,
} from '../../../workspace/files/path-patterns';
import type { Git } from '../../../workspace/git/git';
import { ImportGraph } from '../../../workspace/imports/import-graph';
import type { AnalyzedFile, UnmeasuredFile } from '../analyze-files';
import { explainOldInterpreter } from './check-syntax';

function mayChangeImports({ path, basePath, changed, candidate: { lines } }: AnalyzedFile): boolean {
  const heads = changed.map(({ statement: { head } }) => lines.text.slice(head.start, head.end));
  return path !== basePath || heads.some((head) => /import|require|from/.test(head));
}

/** Has one key for the module and one for each name, so that an import with a new name counts as added. */
function listImportKeys({ when, specifier, names }: ModuleImport): string[] {
  return ['', ...names].map((name) => `${when} ${specifier} ${name}`);
}

/** The result is the input of both `checkImports` and `findGitIgnoredImports`. */
export async function findAddedImports(analyzed: AnalyzedFile[], change: Change): Promise<ImportToCheck[]> {
  const base = new ImportGraph(change.base);
  const candidate = new ImportGraph(change.candidate);
  const added: ImportToCheck[] = [];
  for (const { path, basePath, before } of analyzed.filter((file) => file.after && mayChangeImports(file))) {
    const oldImports = before ? await base.readImports(basePath) : [];
    // After a move, an import that resolved to a file of the project must be checked again.
    const unaffected = oldImports.filter(
      (entry) => path === basePath || base.resolve(entry, basePath).length === 0,
    );
    const knownKeys = new Set(unaffected.flatMap(listImportKeys));
    for (const entry of await candidate.readImports(path)) {
      if (listImportKeys(entry).some((key) => !knownKeys.has(key))) added.push({ file: path, entry });
    }
  }
  return added;
}

async function findImportsOfRemovedFiles({ base, candidate, files }: Change): Promise<ImportToCheck[]> {
  const removed = files
    .filter((file) => file.before && !candidate.exists(file.basePath))
    .map((file) => file.basePath);
  const importers = await new ImportGraph(candidate).findImporters(
    removed,
    candidate.paths,
    new ImportGraph(base),
  );
  return importers.map(({ file, entry, target }) => ({ file, entry, removedTarget: target }));
}

function mustResolve({ file, entry, removedTarget }: ImportToCheck): boolean {
  // A test may first make what it imports, and if it does not, it fails.
  if (entry.when === 'lazy' && hasTestName(file) && !removedTarget) return false;
  return (entry.when === 'eager' || entry.when === 'lazy') && !isFixture(file);
}

/** A package that is loaded lazily, or only by an example, may be optional. */
function mayBeOptional({ file, entry, removedTarget }: ImportToCheck): boolean {
  return !removedTarget && (entry.when === 'lazy' || isAuxiliaryPath(file));
}

/** A git-ignored target is the output of a build, which the test command may run. */
async function isGeneratedTarget(
  { problem, removedTarget }: UnresolvedImport,
  git: Git | undefined,
): Promise<boolean> {
  const paths = problem.paths.filter((file) => !file.startsWith('..'));
  if (removedTarget || paths.length === 0) return false;
  // The target may be a folder that does not exist yet, and only a path inside it matches a rule such as `gen/`.
  const queries = paths.flatMap((file) => [file, `${file.replace(/\.\w+$/, '')}/${path.basename(file)}`]);
  return Boolean(await git?.readText(['check-ignore', '--no-index', '--stdin'], queries.join('\n')));
}

function describeUnresolvedImport({ problem, removedTarget }: UnresolvedImport): string {
  if (removedTarget) return `\`${problem.name}\` no longer resolves: the change removes ${removedTarget}.`;
  if (problem.kind === 'missing' || problem.isInProject) {
    return `\`${problem.name}\` does not resolve in the project.`;
  }
  return `\`${problem.package}\` is neither installed nor declared as a dependency.`;
}

export async function checkImports(
  change: Change,
  added: ImportToCheck[],
  findInterpreter: InterpreterLookup,
  git: Git | undefined,
): Promise<Finding[]> {
  const { candidate } = change;
  const forNewerInterpreter = new Set<string>();
  for (const file of new Set(added.map((entry) => entry.file))) {
    if (await explainOldInterpreter(file, candidate, findInterpreter)) forNewerInterpreter.add(file);
  }
  const context: ImportCheckContext = {
    project: candidate,
    findInterpreter,
    looksLikeTest,
    // A newer interpreter has more built-in modules.
    mayBeOptional: (entry) =>
      mayBeOptional(entry) || (!entry.removedTarget && forNewerInterpreter.has(entry.file)),
    existsAbove: (file, relativePath) => existsInParentFolder(candidate.root, file, relativePath),
  };
  const imports = [...(await findImportsOfRemovedFiles(change)), ...added].filter(mustResolve);
  const findings = new Map<string, Finding>();
  for (const [language, group] of groupByLanguage(imports, ({ file }) => file)) {
    for (const unresolved of await language.imports.findUnresolvedImports(group, context)) {
      const { file, entry } = unresolved;
      const key = `${file} ${entry.span.start}`;
      if (findings.has(key) || (await isGeneratedTarget(unresolved, git))) continue;
      const range = new LineIndex(candidate.readText(file) ?? '').toRange(entry.span);
      findings.set(key, { code: 'imports', file, range, message: describeUnresolvedImport(unresolved) });
    }
  }
  return [...findings.values()];
}

/** Finds the git-ignored code that changed source files start to import. No commit will contain that code. */
export function findGitIgnoredImports(
  { candidate }: Change,
  added: ImportToCheck[],
  analyzed: AnalyzedFile[],
): UnmeasuredFile[] {
  const graph = new ImportGraph(candidate);
  const sources = new Set(analyzed.filter(({ kind }) => kind === 'source').map(({ path }) => path));
  const imports = added.filter(({ file, entry }) => sources.has(file) && entry.when !== 'type-only');
  const targets = imports.flatMap(({ file, entry }) => graph.resolve(entry, file));
  const ignored = new Set(
    targets.filter(
      (file) =>
        detectLanguage(file) &&
        !candidate.isListed(file) &&
        !isToolOutput(file) &&
        !isMadeByEachClone(file, candidate),
    ),
  );
  const submodules = candidate.readText('.gitmodules')?.match(/(?<=path = ).*\S/g) ?? [];
  return [...ignored]
    .filter((file) => !submodules.some((folder) => isInsideFolder(file, folder)))
    .map((file) => ({ file, cause: 'newly imported, and ignored by git' }));
}
