// Finds the names that JavaScript statements bind and export, and tells the uses of a name from its bindings.
import type { Node } from 'web-tree-sitter';
import type { StatementBinding } from '../../../model/statement';
import {
  getAncestors,
  findDescendants,
  getField,
  getNamedChildren,
  isField,
} from '../../shared/syntax/nodes';
import { findBindings, findUnboundNames, type ScopeRules } from '../../shared/syntax/scopes';
import { getDottedName } from './dotted-names';
import { FUNCTION_TYPES, isFunctionOrClass } from './function-nodes';
import { unwrapTypeAssertions } from './normalize-syntax';

const REFERENCE_TYPES = ['identifier', 'shorthand_property_identifier'];
const TYPE_CONTEXTS = new Set([
  'type_annotation',
  'type_arguments',
  'type_parameters',
  'type_alias_declaration',
  'interface_declaration',
  'implements_clause',
  'nested_type_identifier',
  'type_query',
  'ambient_declaration',
  'import_statement',
]);

export const hasKeyword = (node: Node, keyword: string): boolean =>
  node.children.some((child) => child?.type === keyword);

/** The names that the file uses as values. TypeScript drops the import of any other name. */
export function findNamesUsedAsValues(root: Node): Set<string> {
  const types = findDescendants(root, [...TYPE_CONTEXTS]);
  const inTypes = new Set(
    types.flatMap((type) => findDescendants(type, REFERENCE_TYPES)).map((name) => name.id),
  );
  const values = findDescendants(root, REFERENCE_TYPES).filter((name) => !inTypes.has(name.id));
  // JSX compiles to calls of a factory that the code never names.
  return new Set([...values.map((name) => name.text), 'React', 'h', 'jsx']);
}

/** The parts of an import that each bind one name. */
export function getImportBindings(statement: Node): Node[] {
  const clause = getNamedChildren(statement).find(
    ({ type }) => type === 'import_clause' || type === 'import_require_clause',
  );
  return getNamedChildren(clause)
    .flatMap((part) => (part.type === 'named_imports' ? getNamedChildren(part) : [part]))
    .filter((part) => part.type !== 'string');
}

export const getLocalName = (part: Node): string => (getNamedChildren(part).at(-1) ?? part).text;

function findBoundNames(pattern: Node | undefined): string[] {
  const names = pattern
    ? findDescendants(pattern, ['identifier', 'shorthand_property_identifier_pattern'])
    : [];
  return names.filter((name) => classifyIdentifier(name) === 'binds').map((name) => name.text);
}

function findCommonJsExports(statement: Node): string[] {
  const assignment = statement.firstNamedChild;
  if (assignment?.type !== 'assignment_expression') return [];
  const [target, name] =
    /^(?:module\.)?exports(?:\.(\w+))?$/.exec(getField(assignment, 'left')?.text ?? '') ?? [];
  const value = getField(assignment, 'right');
  if (name) return [name];
  if (!target || value?.type !== 'object') return [];
  return getNamedChildren(value).map(
    (entry) => (getField(entry, 'key') ?? getField(entry, 'name') ?? entry).text,
  );
}

export function isRequireCall(node: Node): boolean {
  return getField(unwrapTypeAssertions(node), 'function')?.text === 'require';
}

/** `require('a')`, or a property of it. */
function isRequired(node: Node): boolean {
  const object = getField(unwrapTypeAssertions(node), 'object');
  return object ? isRequired(object) : isRequireCall(node);
}

/** `export * from`, or a `module.exports` that is not an object literal with a fixed set of keys. */
export function isWildcardExport(statement: Node): boolean {
  if (statement.type === 'export_statement') return hasKeyword(statement, '*');
  const assignment = statement.firstNamedChild;
  const value = getField(assignment, 'right');
  if (!value || getDottedName(getField(assignment, 'left'))?.join('.') !== 'module.exports') return false;
  return value.type !== 'object' || hasKeyword(value, 'spread_element');
}

function classifyDeclarators(declarators: Node[]): StatementBinding['kind'] {
  const values = declarators.map((declarator) => getField(declarator, 'value'));
  if (values.every((value) => value && isRequired(value))) return 'import';
  return values.every((value) => value && isFunctionOrClass(value)) ? 'definition' : 'variable';
}

export function getStatementBinding(statement: Node): StatementBinding | undefined {
  const isExport = statement.type === 'export_statement';
  const declaration = getField(statement, 'declaration') ?? statement;
  const createBinding = (
    kind: StatementBinding['kind'],
    names: string[],
    exports = isExport ? names : [],
  ): StatementBinding => ({
    kind,
    names,
    exports: isExport && hasKeyword(statement, 'default') ? ['default'] : exports,
    isUsedImplicitly: [statement, declaration].some((node) =>
      getNamedChildren(node).some(({ type }) => type === 'decorator'),
    ),
  });

  if (statement.type === 'import_statement') {
    const names = getImportBindings(statement)
      .filter((part) => !hasKeyword(part, 'type'))
      .map(getLocalName);
    return names.length > 0 ? createBinding('import', names) : undefined;
  }
  const name = getField(declaration, 'name');
  if (name) return createBinding('definition', [name.text]);
  if (/^(lexical|variable)_declaration$/.test(declaration.type)) {
    const declarators = getNamedChildren(declaration);
    const names = declarators.flatMap((declarator) => findBoundNames(getField(declarator, 'name')));
    return createBinding(classifyDeclarators(declarators), names);
  }
  if (isExport) {
    return createBinding('variable', [], findDescendants(statement, ['export_specifier']).map(getLocalName));
  }

  const exports = findCommonJsExports(statement);
  if (exports.length === 0) return undefined;
  const value = getField(statement.firstNamedChild, 'right');
  return createBinding(value && isFunctionOrClass(value) ? 'definition' : 'variable', [], exports);
}

/** The language calls members of these names itself, and those with a computed name such as `[Symbol.iterator]`. */
export const isSpecialMemberName = (name: string): boolean =>
  /^(constructor|toString|toLocaleString|toJSON|valueOf|then|handleEvent)$|^\[/.test(name);

export const getPropertyName = (key: Node | undefined): string =>
  (key?.type === 'string' ? key.text.slice(1, -1) : key?.text) ?? '';

export function getMemberBinding(member: Node, isDecorated: boolean): StatementBinding {
  const name = (getField(member, 'name') ?? getField(member, 'property'))?.text ?? '';
  const isMethod =
    member.type === 'method_definition' || isFunctionOrClass(getField(member, 'value') ?? member);
  const isUsedImplicitly = isDecorated || isSpecialMemberName(name);
  return { kind: isMethod ? 'method' : 'variable', names: [name], exports: [], isUsedImplicitly };
}

const BINDING_PARENT_TYPES = new Set([
  'formal_parameters',
  'array_pattern',
  'rest_pattern',
  'import_clause',
  'namespace_import',
  'import_require_clause',
]);

function classifyIdentifier(name: Node): 'binds' | 'uses' | 'other' {
  const isForTypes = (outer: Node): boolean =>
    outer.type.startsWith('import_') ? hasKeyword(outer, 'type') : TYPE_CONTEXTS.has(outer.type);
  if (getAncestors(name).some(isForTypes)) return 'other';
  const parent = name.parent?.type ?? '';
  if (name.type === 'shorthand_property_identifier_pattern' || BINDING_PARENT_TYPES.has(parent)) {
    return 'binds';
  }
  if (name.type === 'type_identifier') return parent.includes('class') ? 'binds' : 'other';
  switch (parent) {
    case 'import_specifier':
      return name.nextNamedSibling ? 'other' : 'binds';
    case 'export_specifier':
      return isField(name, 'alias') || getField(getAncestors(name)[2], 'source') ? 'other' : 'uses';
    case 'pair_pattern':
      return 'binds';
    case 'assignment_pattern':
    case 'for_in_statement':
      return isField(name, 'left') ? 'binds' : 'uses';
    default:
      if (parent.startsWith('jsx_')) return 'uses';
      return ['name', 'pattern', 'parameter'].some((key) => isField(name, key)) ? 'binds' : 'uses';
  }
}

const SCOPE_RULES: ScopeRules = {
  identifierTypes: [...REFERENCE_TYPES, 'shorthand_property_identifier_pattern', 'type_identifier'],
  scopeTypes: [...FUNCTION_TYPES, 'catch_clause'],
  classify: classifyIdentifier,
};

/** The identifiers that bind the variable that `use` reads. */
export const findVariableBindings = (use: Node): Node[] => findBindings(use, SCOPE_RULES);

export function findFreeNames(root: Node, names: string[]): string[] {
  return findUnboundNames(root, names, SCOPE_RULES);
}
