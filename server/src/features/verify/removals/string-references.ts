// Searches code and settings for strings that name a removed file or definition. A match can only lower a verdict.
import path from 'node:path/posix';
import { findToolchain } from '../../../execution/runners/registry';
import { detectLanguage } from '../../../languages/detect-language';
import { withSyntaxTree } from '../../../languages/shared/syntax/parser';
import { listPathLiterals } from '../../../languages/shared/syntax/path-literals';
import type { ProjectTree } from '../../../model/change';
import { escapeRegExp } from '../../../model/strings';
import { isAuxiliaryPath, looksLikeTest } from '../../../workspace/files/path-patterns';
import type { AnalyzedFile } from '../analyze-files';
import type { RemovalContext } from './removal-proof';
import { type DanglingReference, findRemovedNames } from './removed-names';
import type { SourceIndex } from './source-index';

const SCRIPT_OR_SETTINGS_FILE = /^(Makefile|[^.].*(?<!lock)\.(toml|cfg|ini|json|sh))$/;
const COMMENT_OR_IMPORT_LINE = /^\s*(#|\/\/|\*|from |import ).*/gm;

const isSearched = (file: string): boolean => !looksLikeTest(file) && !isAuxiliaryPath(file);

/** A file of code or settings that matches the regular expression `mention` outside its comments and imports. */
function findFileMentioning(mention: string, tree: ProjectTree): string | undefined {
  const pattern = new RegExp(mention);
  return tree.paths.find((file) => {
    const isCodeOrSettings = detectLanguage(file) ?? SCRIPT_OR_SETTINGS_FILE.test(path.basename(file));
    if (!isCodeOrSettings || !isSearched(file)) return false;
    const text = tree.readText(file) ?? '';
    return pattern.test(text) && pattern.test(text.replace(COMMENT_OR_IMPORT_LINE, ''));
  });
}

/** A pattern for a string that names the file by its path, or by its module name if it has one. */
function createFileMentionPattern(file: string, module: string | undefined): string {
  const names = [escapeRegExp(file)];
  // A name without a dot could be any word, so it must be followed by the `:function` of an entry point.
  if (module) names.push(escapeRegExp(module) + (module.includes('.') ? '\\b' : ':\\w'));
  return `['"\\s/=](${names.join('|')})`;
}

/** Code that names the file by a relative path or in parts, as for a worker or a child process. */
async function findCodeNamingFile(file: string, { tree, graph }: SourceIndex): Promise<string | undefined> {
  const name = path.basename(file);
  const hasNamesake = tree.paths.some((other) => path.basename(other) === name);
  for (const user of tree.paths.filter((other) => detectLanguage(other) && isSearched(other))) {
    const text = tree.readText(user) ?? '';
    if (!text.includes(name)) continue;
    const specifiers = (await graph.readImports(user)).map(({ specifier }) => specifier);
    const namesFile = (literal: string): boolean =>
      path.join(user, '..', literal) === file || (!hasNamesake && `/${file}`.endsWith(`/${literal}`));
    const literals = await withSyntaxTree(user, text, listPathLiterals);
    if (literals.some((literal) => !specifiers.includes(literal) && namesFile(literal))) return user;
  }
  return undefined;
}

/** Removed files and definitions that a string still names, as for an entry point, a plugin or a script. */
export async function findDanglingInStrings(
  file: AnalyzedFile,
  context: RemovalContext,
): Promise<DanglingReference[]> {
  const { basePath } = file;
  const [base, candidate] = [context.base.tree, context.candidate.tree];
  const module = findToolchain(basePath)?.toModuleName?.(basePath, base);
  const [firstStatement] = file.base.outline.statements;
  if (!candidate.exists(basePath) && firstStatement) {
    const usedBy =
      findFileMentioning(createFileMentionPattern(basePath, module), candidate) ??
      (await findCodeNamingFile(basePath, context.candidate));
    return usedBy ? [{ statement: firstStatement, name: basePath, usedBy }] : [];
  }
  if (!module) return [];
  const prefix = escapeRegExp(module);
  return [...findRemovedNames(file, 'exports')].flatMap(([name, statement]) => {
    if (statement.binding?.kind !== 'definition') return [];
    const usedBy = findFileMentioning(`\\b${prefix}:${name}\\b|['"]${prefix}\\.${name}['"]`, candidate);
    return usedBy ? { statement, name, usedBy } : [];
  });
}
