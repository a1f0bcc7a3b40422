// Decides whether an edit of a test file does nothing but add tests, and imports for them.
import { querySyntax } from '../../languages/registry';
import type { ImportedName } from '../../languages/shared/imports/imported-name';
import { getNamedChildren } from '../../languages/shared/syntax/nodes';
import { removeTestFromSource } from '../../languages/shared/test-audit/remove-test';

/** The file is parsed again for each. */
const MAX_ADDED_TESTS = 50;
const IMPORT_STATEMENT = /^(import\s|from\s|(const|let|var)\s[^=]+=\s*require\([^()]*\);?$)/;

interface TestFileParts {
  imports: ImportedName[];
  /** The lines of all other statements, without blank ones. */
  code: string;
}

function readParts(file: string, text: string): Promise<TestFileParts> {
  return querySyntax(file, text, (language, root) => ({
    imports: language.imports.findImportedNames(root),
    code: getNamedChildren(root)
      .map((statement) => statement.text)
      .filter((statement) => !IMPORT_STATEMENT.test(statement))
      .join('\n')
      .replace(/\s*\n/g, '\n'),
  }));
}

async function removeNewTests(file: string, before: string, after: string): Promise<string> {
  const tests = await querySyntax(file, before, (language, root) => language.findTests(root));
  const names = new Set(tests.map(({ name }) => name));
  let text = after;
  for (let count = 0; count < MAX_ADDED_TESTS; count++) {
    const shorter = await querySyntax(file, text, (language, root) => {
      const added = language.findTests(root).find(({ name }) => !names.has(name));
      return added && removeTestFromSource(root, text, added.span);
    });
    if (shorter === undefined) break;
    text = shorter;
  }
  return text;
}

export async function onlyAddsTests(file: string, before: string, after: string): Promise<boolean> {
  const old = await readParts(file, before);
  const now = await readParts(file, await removeNewTests(file, before, after));
  const toKey = ({ specifier, name, local }: ImportedName): string =>
    JSON.stringify([specifier, name, local]);
  const [oldKeys, newKeys] = [old.imports.map(toKey), now.imports.map(toKey)];
  // An import for its effects, or one that binds a name in use, may change what the old tests do.
  const bindsNewName = ({ local }: ImportedName): boolean =>
    local !== undefined && local !== '*' && !before.split(/[^\w$]+/).includes(local);
  return (
    old.code === now.code &&
    oldKeys.every((key) => newKeys.includes(key)) &&
    now.imports.every((imported) => oldKeys.includes(toKey(imported)) || bindsNewName(imported))
  );
}
