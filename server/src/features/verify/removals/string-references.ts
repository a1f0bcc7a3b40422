// Searches code and settings for strings that name a removed file or definition. A match can only lower a verdict.
import path from 'node:path/posix';
import { findToolchain } from '../../../execution/runners/registry';
import { detectLanguage } from '../../../languages/detect-language';
import type { Change, ProjectTree } from '../../../model/change';
import { escapeRegExp } from '../../../model/strings';
import { isAuxiliaryPath, looksLikeTest } from '../../../workspace/files/path-patterns';
import type { AnalyzedFile } from '../analyze-files';
import { type DanglingReference, findRemovedNames } from './removed-names';

const SCRIPT_OR_SETTINGS_FILE = /^(Makefile|[^.].*(?<!lock)\.(toml|cfg|ini|json|sh))$/;
const COMMENT_OR_IMPORT_LINE = /^\s*(#|\/\/|\*|from |import ).*/gm;

/** A file of code or settings that matches the regular expression `mention` outside its comments and imports. */
function findFileMentioning(mention: string, tree: ProjectTree): string | undefined {
  const pattern = new RegExp(mention);
  return tree.paths.find((file) => {
    const isCodeOrSettings = detectLanguage(file) ?? SCRIPT_OR_SETTINGS_FILE.test(path.basename(file));
    if (!isCodeOrSettings || looksLikeTest(file) || isAuxiliaryPath(file)) return false;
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

/** Removed files and definitions that a string still names, as for an entry point, a plugin or a script. */
export function findDanglingInStrings(
  file: AnalyzedFile,
  { base, candidate }: Pick<Change, 'base' | 'candidate'>,
): DanglingReference[] {
  const { basePath } = file;
  const module = findToolchain(basePath)?.toModuleName?.(basePath, base);
  const [firstStatement] = file.base.outline.statements;
  if (!candidate.exists(basePath) && firstStatement) {
    const usedBy = findFileMentioning(createFileMentionPattern(basePath, module), candidate);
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
