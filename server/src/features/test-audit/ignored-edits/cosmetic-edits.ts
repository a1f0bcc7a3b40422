// Recognizes edits that no test could be written for: casts, declaration keywords and renames within one file.
import { getLanguage } from '../../../languages/registry';
import type { AuditConventions } from '../../../languages/shared/test-audit/audit-conventions';
import { tokenizeStatement } from '../../../languages/shared/syntax/syntax-tokens';
import type { Statement } from '../../../model/statement';
import { type AuditedFile, isImportOrMetadata } from '../audited-file';

function toComparableTokens(statement: Statement, conventions: AuditConventions | undefined): string[] {
  // A name that a `catch` binds matters only where it is used.
  if (/^\(catch_clause [\w$]* ?\)$/.test(statement.normalizedSyntax)) return ['catch'];
  const tokens = tokenizeStatement(statement);
  return (conventions?.stripCasts?.(tokens) ?? tokens).map((token) =>
    token.replace(/^(let|const|var)$/, 'var').replace('(lexical_declaration', '(variable_declaration'),
  );
}

/** Whether `text` declares `name` with a leading underscore, or as a local variable that is never read as a member. */
function declaresPrivately(text: string, name: string): boolean {
  if (name.startsWith('_')) {
    return new RegExp(`(def|function|const|let|var) ${name}\\b|\\b${name}( =|\\(.*\\) \\{)`).test(text);
  }
  const indentedDeclaration = new RegExp(`^[ \\t]+((const|let|var|for) ${name}\\b|${name} = )`, 'm');
  return indentedDeclaration.test(text) && !text.includes(`.${name}`);
}

const mentions = (text: string, name: string): boolean => new RegExp(`\\b${name}\\b`).test(text);

/** Whether both names are private to the file, the old one is gone, and the new one was not in use. */
function isLocalRename(oldName: string, newName: string, { base, candidate }: AuditedFile): boolean {
  if (![oldName, newName].every((name) => /^[a-z_]\w*$/i.test(name))) return false;
  return (
    !oldName.startsWith('__') &&
    !mentions(candidate.lines.text, oldName) &&
    declaresPrivately(base.lines.text, oldName) &&
    declaresPrivately(candidate.lines.text, newName) &&
    !mentions(base.lines.text, newName)
  );
}

/** A statement, or a brace around the statements nested in it. */
type OutlinePart = Statement | '{' | '}';

function listParts(statements: Statement[], parts: OutlinePart[] = []): OutlinePart[] {
  for (const statement of statements.filter((each) => !isImportOrMetadata(each))) {
    parts.push(statement, '{');
    listParts(statement.children, parts).push('}');
  }
  return parts;
}

/** Most of a file is usually the same, and need not be split into tokens. */
function trimEqualEnds(before: OutlinePart[], after: OutlinePart[]): OutlinePart[][] {
  const isSame = (a: OutlinePart | undefined, b: OutlinePart | undefined): boolean =>
    typeof a === 'object' && typeof b === 'object' ? a.normalizedSyntax === b.normalizedSyntax : a === b;
  const limit = Math.min(before.length, after.length);
  let start = 0;
  while (start < limit && isSame(before[start], after[start])) start++;
  let end = 0;
  while (start + end < limit && isSame(before.at(-1 - end), after.at(-1 - end))) end++;
  return [before, after].map((parts) => parts.slice(start, parts.length - end));
}

/** Whether all edits to the file are cosmetic. */
export function isCosmeticEdit(file: AuditedFile): boolean {
  const { auditConventions } = getLanguage(file.path);
  const [before = [], after = []] = trimEqualEnds(
    listParts(file.base.outline.statements),
    listParts(file.candidate.outline.statements),
  ).map((parts) =>
    parts.flatMap((part) => (typeof part === 'string' ? part : toComparableTokens(part, auditConventions))),
  );
  if (before.length !== after.length) return false;
  const renames = new Map<string, string>();
  return before.every((oldToken, index) => {
    const newToken = after[index] ?? '';
    if (oldToken === newToken || renames.get(oldToken) === newToken) return true;
    const isOneToOne = !renames.has(oldToken) && ![...renames.values()].includes(newToken);
    renames.set(oldToken, newToken);
    return isOneToOne && isLocalRename(oldToken, newToken, file);
  });
}
