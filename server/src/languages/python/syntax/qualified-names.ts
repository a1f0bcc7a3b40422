// Tells what a name in a Python file refers to, from the file's imports and module-level definitions.
import type { Node } from 'web-tree-sitter';
import {
  findDescendants,
  getAncestors,
  getField,
  getNamedChildren,
  unwrapParentheses,
} from '../../shared/syntax/nodes';

interface ModuleBinding {
  /** The import, definition or assignment. */
  node: Node;
  /** For an import, the dotted name of what it imports. */
  origin?: string;
}

const bindingsCache = new WeakMap<Node['tree'], Map<string, ModuleBinding[]>>();

function listImportBindings(node: Node): [string, ModuleBinding][] {
  const from = getField(node, 'module_name')?.text;
  if (node.lastNamedChild?.type === 'wildcard_import') return [['*', { node, origin: from }]];
  return node.childrenForFieldName('name').map((part) => {
    const name = (getField(part, 'name') ?? part)?.text ?? '';
    const alias = getField(part, 'alias')?.text;
    const [topPackage = ''] = name.split('.');
    if (from) return [alias ?? name, { node, origin: `${from}.${name}` }];
    return [alias ?? topPackage, { node, origin: alias ? name : topPackage }];
  });
}

function listDefinitionBindings(parent: Node): [string, ModuleBinding][] {
  return getNamedChildren(parent).flatMap((child): [string, ModuleBinding][] => {
    const node = child.type === 'expression_statement' ? child.firstNamedChild : child;
    if (!node) return [];
    if (node.type === 'decorated_definition') return listDefinitionBindings(node);
    const name = getField(node, node.type === 'assignment' ? 'left' : 'name');
    if (name?.type === 'identifier') return [[name.text, { node }]];
    return /^(block|(if|try|with)_statement|\w+_clause)$/.test(node.type) ? listDefinitionBindings(node) : [];
  });
}

/** The imports, anywhere in the file of `node`, and the module-level definitions that bind `name`. */
export function findModuleBindings({ tree }: Node, name: string): ModuleBinding[] {
  let bindings = bindingsCache.get(tree);
  if (!bindings) {
    bindings = new Map();
    const imports = findDescendants(tree.rootNode, ['import_statement', 'import_from_statement']);
    for (const [bound, binding] of [
      ...imports.flatMap(listImportBindings),
      ...listDefinitionBindings(tree.rootNode),
    ]) {
      bindings.set(bound, [...(bindings.get(bound) ?? []), binding]);
    }
    bindingsCache.set(tree, bindings);
  }
  return bindings.get(name) ?? [];
}

/** `a.b.c` gives `a`, `b`, `c`. Undefined for any expression that is not a name or a chain of attributes. */
export function getDottedName(node: Node | undefined): string[] | undefined {
  if (node?.type === 'identifier') return [node.text];
  const object = node?.type === 'attribute' ? getDottedName(getField(node, 'object')) : undefined;
  return object && [...object, getField(node, 'attribute')?.text ?? ''];
}

/** Whether the expression is one of the standard library's `qualifiedNames`, such as `typing.Protocol` or `builtins.int`. */
export function refersTo(node: Node | undefined, qualifiedNames: readonly string[]): boolean {
  const [first, ...rest] = getDottedName(node) ?? [];
  if (!node || !first) return false;
  const matches = (origin: string | undefined): boolean =>
    origin !== undefined &&
    qualifiedNames.includes([origin, ...rest].join('.').replace(/^typing_extensions\./, 'typing.'));
  const bindings = findModuleBindings(node, first);
  if (bindings.length > 0) return bindings.every(({ origin }) => matches(origin));
  const modules = ['builtins', ...findModuleBindings(node, '*').flatMap(({ origin }) => origin ?? [])];
  return modules.some((module) => matches(`${module}.${first}`));
}

/** Whether the condition is `TYPE_CHECKING`, which the file does not set to anything but `False`. */
export function isTypeCheckingCondition(condition: Node | undefined): boolean {
  if (!condition) return false;
  const name = getDottedName(unwrapParentheses(condition));
  if (name?.at(-1) !== 'TYPE_CHECKING') return false;
  return findModuleBindings(condition, name[0] ?? '').every(
    ({ node, origin }) => origin !== undefined || getField(node, 'right')?.type === 'false',
  );
}

function requiresTypeChecking(condition: Node | undefined): boolean {
  const inner = condition && unwrapParentheses(condition);
  const isConjunction = inner?.type === 'boolean_operator' && getField(inner, 'operator')?.type === 'and';
  return isConjunction ? getNamedChildren(inner).some(requiresTypeChecking) : isTypeCheckingCondition(inner);
}

/** Whether only a type checker enters the block. */
export function isTypeCheckingBlock(node: Node): boolean {
  return node.type === 'block' && requiresTypeChecking(getField(node.parent, 'condition'));
}

export const isInTypeCheckingBlock = (node: Node): boolean => getAncestors(node).some(isTypeCheckingBlock);
