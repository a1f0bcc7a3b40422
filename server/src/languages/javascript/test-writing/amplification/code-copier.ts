// Collects the imports and constants that some code of one file needs in order to run inside a test of another file.
import path from 'node:path/posix';
import type { Node } from 'web-tree-sitter';
import { containsSpan } from '../../../../model/positions';
import type { NameValue } from '../../../../model/runtime/value';
import {
  findDescendants,
  getAncestors,
  getField,
  getNamedChildren,
  getNodeSpan,
} from '../../../shared/syntax/nodes';
import type { NewStep } from '../../../shared/test-writing/amplification/amplification-support';
import type { CodeDependencies } from '../../../shared/test-writing/amplification/seed-generator';
import { mentionsName } from '../../../shared/test-writing/amplification/seed-syntax';
import { isRelativeSpecifier } from '../../project/resolve-import';
import { readImportStatements } from '../import-statements';

const isWithin = (node: Node, outer: Node | undefined): boolean =>
  outer !== undefined && containsSpan(getNodeSpan(outer), getNodeSpan(node));

/** Its lines after the first are indented as in the body of a test at the top level. */
export function copyCode({ text }: Pick<Node, 'text'>): string {
  const [first = '', ...rest] = text.split(/\r?\n/);
  const margin = Math.min(...rest.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return [first, ...rest.map((line) => line && `  ${line.slice(margin)}`)].join('\n');
}

/** The specifier by which `testFile` names the module that `file` names so. */
export function rebaseSpecifier(specifier: string, file: string, testFile: string): string {
  const relative = path.relative(path.dirname(`/${testFile}`), path.join('/', file, '..', specifier));
  return isRelativeSpecifier(specifier) ? relative.replace(/^(?!\.\.)/, './') : specifier;
}

/** The import of `name` in `file`, as `testFile` would write it. */
export function findImport(name: Node, file: string, testFile: string): NameValue | undefined {
  for (const { specifier, names } of getNamedChildren(name.tree.rootNode).flatMap(readImportStatements)) {
    const exported = [...names].find(([, local]) => local === name.text)?.[0];
    if (exported === undefined) continue;
    return { kind: 'name', name: name.text, module: rebaseSpecifier(specifier, file, testFile), exported };
  }
  return undefined;
}

function findDeclaration({ text: name }: Node, scope: Node): Node | undefined {
  const parameters = getField(scope, 'parameters') ?? getField(scope, 'parameter');
  const declarations = getNamedChildren(scope).flatMap((statement) =>
    /^(lexical|variable)_declaration$/.test(statement.type)
      ? getNamedChildren(statement)
      : statement.type.endsWith('_declaration')
        ? statement
        : [],
  );
  return parameters && mentionsName(parameters.text, name)
    ? parameters
    : declarations.find((declaration) => mentionsName(getField(declaration, 'name')?.text ?? '', name));
}

export class CodeCopier implements CodeDependencies {
  readonly setup: NewStep[] = [];
  readonly needs: NameValue[] = [];
  private readonly copied = new Set<string>();

  constructor(
    private readonly file: string,
    private readonly testFile: string,
  ) {}

  /** Returns false if the code uses a parameter, or a variable that is assigned elsewhere. */
  include(code: Node, leftOut?: Node): boolean {
    return findDescendants(code, ['identifier', 'shorthand_property_identifier'])
      .filter((name) => !isWithin(name, leftOut))
      .every((name) => this.includeName(name, code));
  }

  has(name: string): boolean {
    return this.copied.has(name);
  }

  private includeName(name: Node, code: Node): boolean {
    if (this.copied.has(name.text)) return true;
    const imported = findImport(name, this.file, this.testFile);
    if (imported) {
      this.needs.push(imported);
      this.copied.add(name.text);
      return true;
    }
    const declaration = getAncestors(name)
      .map((scope) => findDeclaration(name, scope))
      .find(Boolean);
    if (!declaration || isWithin(declaration, code)) return true;
    this.copied.add(name.text);

    const value = getField(declaration, 'value');
    const binding = getField(declaration, 'name');
    if (!value || binding?.type !== 'identifier' || !this.include(value)) return false;
    this.setup.push({ kind: 'expression', binding: binding.text, code: copyCode(value) });
    return true;
  }
}
