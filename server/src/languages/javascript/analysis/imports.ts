// Reads the imports of a JavaScript or TypeScript file from its syntax tree, and tells which of them run.
import type { Node } from 'web-tree-sitter';
import type { ModuleImport } from '../../shared/imports/module-import';
import {
  getAncestors,
  findDescendants,
  getField,
  getNamedChildren,
  getNodeSpan,
} from '../../shared/syntax/nodes';
import { findValueNames } from '../components/component-names';
import { FUNCTION_TYPES } from '../syntax/function-nodes';
import { hasKeyword, getImportBindings, getLocalName } from '../syntax/bindings';

/** `values` are the names that a TypeScript file uses as values; in JavaScript every import counts. */
function getValueBindings(statement: Node, values: Set<string> | undefined): Node[] {
  return getImportBindings(statement).filter(
    (part) => !hasKeyword(part, 'type') && (values?.has(getLocalName(part)) ?? true),
  );
}

/** Returns the parts of an import that remain when its types are removed. */
export function getRuntimeImportNodes(statement: Node, values: Set<string> | undefined): Node[] {
  return [...getValueBindings(statement, values), ...findDescendants(statement, ['string'])];
}

export function isTypeOnly(statement: Node, values: Set<string> | undefined): boolean {
  if (statement.type === 'import_statement') {
    return (
      hasKeyword(statement, 'type') ||
      (getImportBindings(statement).length > 0 && getValueBindings(statement, values).length === 0)
    );
  }
  const clause = statement.type === 'export_statement' ? getNamedChildren(statement)[0] : undefined;
  if (!clause) return false;
  if (clause.type !== 'export_clause') return /^export\s+type\s*\*/.test(statement.text);
  return hasKeyword(statement, 'type') || getNamedChildren(clause).every((part) => hasKeyword(part, 'type'));
}

const GUARD_TYPES = new Set([
  'try_statement',
  'if_statement',
  'ternary_expression',
  'binary_expression',
  'switch_statement',
]);

function classifyCallTiming(call: Node): ModuleImport['when'] {
  const ancestors = getAncestors(call);
  if (ancestors.some(({ type }) => /type_|ambient/.test(type))) return 'type-only';
  const isGuarded =
    ancestors.some(({ type }) => GUARD_TYPES.has(type)) || /\.catch\(/.test(ancestors[3]?.text ?? '');
  if (isGuarded) return 'guarded';
  const isDynamicImport = getField(call, 'function')?.type === 'import';
  return isDynamicImport || ancestors.some(({ type }) => FUNCTION_TYPES.has(type)) ? 'lazy' : 'eager';
}

function classifyStatementTiming(statement: Node, values: Set<string> | undefined): ModuleImport['when'] {
  // Only a declaration such as `declare module` can have an import statement in its block.
  const isInDeclaration = statement.parent?.type === 'statement_block';
  return isInDeclaration || isTypeOnly(statement, values) ? 'type-only' : 'eager';
}

function listRequestedNames(node: Node, values: Set<string> | undefined): string[] {
  if (node.type === 'call_expression') {
    const pattern = node.parent?.type === 'variable_declarator' ? getField(node.parent, 'name') : undefined;
    return getNamedChildren(pattern).map(
      (entry) => (getField(entry, 'key') ?? getField(entry, 'left') ?? entry).text,
    );
  }
  if (node.type === 'export_statement') {
    return findDescendants(node, ['export_specifier']).map((part) => getField(part, 'name')?.text ?? '');
  }
  return getValueBindings(node, values).flatMap((part) =>
    part.type === 'namespace_import' ? [] : (getField(part, 'name')?.text ?? 'default'),
  );
}

/** Finds the import and export statements, and the calls of a function that `loader` matches. */
export function findImportingNodes(root: Node, loader: RegExp): Node[] {
  return findDescendants(root, ['import_statement', 'export_statement', 'call_expression']).filter(
    (node) => node.type !== 'call_expression' || loader.test(getField(node, 'function')?.text ?? ''),
  );
}

/** Returns the specifier of an import or export statement, or of TypeScript's `import a = require('a')`. */
export function getStatementSource(statement: Node): Node | undefined {
  return getField(statement, 'source') ?? getField(statement.firstNamedChild, 'source');
}

export function findImports(root: Node, file: string): ModuleImport[] {
  const values = findValueNames(root, file);
  return findImportingNodes(root, /^(require|import)$/).flatMap((node) => {
    const isCall = node.type === 'call_expression';
    const source = isCall ? getNamedChildren(getField(node, 'arguments'))[0] : getStatementSource(node);
    if (source?.type !== 'string') return [];
    return {
      specifier: source.text.slice(1, -1),
      names: listRequestedNames(node, values),
      span: getNodeSpan(source),
      when: isCall ? classifyCallTiming(node) : classifyStatementTiming(node, values),
    };
  });
}
