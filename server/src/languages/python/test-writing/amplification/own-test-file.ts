// Writes the head of a new test file for a variant whose seed is about other code.
import type { Node } from 'web-tree-sitter';
import { findDescendants, getField, getNamedChildren } from '../../../shared/syntax/nodes';
import type { TestFileSyntax } from '../../../shared/test-writing/amplification/amplification-support';
import { getCode, mentionsName } from '../../../shared/test-writing/amplification/seed-syntax';
import type { SeedTest } from '../../../shared/test-writing/amplification/test-variant';

const listDefinedNames = (scope: Node | undefined): string[] =>
  getNamedChildren(scope).flatMap((statement) => {
    const definition = getField(statement, 'definition') ?? statement;
    return (getField(definition, 'name') ?? getField(statement.firstNamedChild, 'left'))?.text ?? [];
  });

/** The statement with only the names that `code` uses. Empty if there are none. */
function narrowImport(statement: Node, code: string): string[] {
  const names = statement.childrenForFieldName('name').flatMap((name) => name ?? []);
  const used = names.filter((name) =>
    mentionsName(code, (getField(name, 'alias') ?? name.firstNamedChild)?.text ?? ''),
  );
  const head = statement.text
    .slice(0, (names[0]?.startIndex ?? 0) - statement.startIndex)
    .replace(/[\s(]+$/, '');
  return used.length > 0 ? [`${head} ${used.map(getCode).join(', ')}`] : [];
}

/** Keeps the blank lines between the groups. */
function narrowImportGroups(imports: Node[], code: string): string {
  const lines = imports.flatMap((statement, index) => {
    const startsGroup = statement.startPosition.row > (imports[index - 1]?.endPosition.row ?? 0) + 1;
    return [...(startsGroup ? [''] : []), ...narrowImport(statement, code)];
  });
  return lines
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

/**
 * The imports and the class header that the test with this `code` needs. Undefined if it uses anything that the seed's
 * file or class defines.
 */
export function renderOwnFileHead(
  { root }: TestFileSyntax,
  seed: SeedTest,
  code: string,
  topic: string,
): string | undefined {
  const statements = getNamedChildren(root);
  const owner = statements.find(
    ({ type, startIndex, endIndex }) =>
      type === 'class_definition' && startIndex < seed.span.start && seed.span.start < endIndex,
  );
  if (!owner && seed.indentation !== '') return undefined;
  const attributes = owner
    ? findDescendants(owner, ['assignment']).flatMap(
        (each) => /^self\.(\w+)$/.exec(getField(each, 'left')?.text ?? '')?.[1] ?? [],
      )
    : [];
  // Django's test classes have a client of their own.
  const members = [
    ...attributes.filter((name) => name !== 'client'),
    ...listDefinedNames(getField(owner, 'body')),
  ];
  const bases = getField(owner, 'superclasses')?.text ?? '';
  const used = `${bases} ${code}`;
  const imports = statements.filter(({ type }) => /^import(_from)?_statement$/.test(type));
  const definitions = listDefinedNames(root).filter(
    (name) => !imports.some(({ text }) => mentionsName(text, name)),
  );
  if (
    members.some((name) => code.includes(`self.${name}`)) ||
    definitions.some((name) => mentionsName(used, name))
  )
    return undefined;

  const className = topic.replace(/(?:^|_)+(.)/g, (_match, letter: string) => letter.toUpperCase());
  const header = getField(owner, 'name')?.text.replace(/^(Test)?.*?(Test(?:Case|s)?)?$/, `$1${className}$2`);
  const parts = [narrowImportGroups(imports, used), header ? `class ${header}${bases}:\n` : ''];
  return parts[0] ? parts.join('\n\n\n') : (parts[1] ?? '');
}
