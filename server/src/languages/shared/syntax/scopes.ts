// Finds where the names that a file uses are bound, given a language's rules of scope.
import type { Node } from 'web-tree-sitter';
import { groupBy } from '../../../model/group-by';
import { getAncestors, findDescendants, getField } from './nodes';

export interface ScopeRules {
  /** The node types that can hold a name. */
  identifierTypes: string[];
  /** The node types whose bindings are not visible outside them. */
  scopeTypes: string[];
  /** The scopes whose bindings are not visible in the scopes inside them either. */
  unsharedScopeTypes?: string[];
  /** `other` is for a name that is not a variable, such as an attribute. */
  classify(identifier: Node): 'binds' | 'uses' | 'other';
}

/** The ids of the scopes whose bindings the identifier can see, innermost first. */
function listScopeIds(node: Node, rules: ScopeRules): number[] {
  const scopes = getAncestors(node)
    // A definition's own name belongs to the scope around it.
    .filter((scope) => rules.scopeTypes.includes(scope.type) && getField(scope, 'name')?.id !== node.id)
    .filter((scope, index) => index === 0 || !rules.unsharedScopeTypes?.includes(scope.type));
  return [...scopes.map((scope) => scope.id), node.tree.rootNode.id];
}

interface IdentifierIndex {
  byName: Map<string, Node[]>;
  /** For each name that was asked for, its bindings by the id of their scope. */
  bindings: Map<string, Map<number | undefined, Node[]>>;
}

const indexCache = new WeakMap<Node['tree'], IdentifierIndex>();

function getIdentifierIndex({ tree }: Node, rules: ScopeRules): IdentifierIndex {
  const index = indexCache.get(tree) ?? {
    byName: groupBy(findDescendants(tree.rootNode, rules.identifierTypes), ({ text }) => text),
    bindings: new Map(),
  };
  indexCache.set(tree, index);
  return index;
}

/** The identifiers that bind the variable that `use` reads, in the innermost scope that has any. */
export function findBindings(use: Node, rules: ScopeRules): Node[] {
  const { byName, bindings } = getIdentifierIndex(use, rules);
  const byScope =
    bindings.get(use.text) ??
    groupBy(
      (byName.get(use.text) ?? []).filter((node) => rules.classify(node) === 'binds'),
      (node) => listScopeIds(node, rules)[0],
    );
  bindings.set(use.text, byScope);
  return (
    listScopeIds(use, rules)
      .map((scope) => byScope.get(scope))
      .find(Boolean) ?? []
  );
}

/** Those of `names` that are used at a place where no enclosing scope binds them. */
export function findUnboundNames(root: Node, names: string[], rules: ScopeRules): string[] {
  const { byName } = getIdentifierIndex(root, rules);
  return names.filter((name) =>
    byName
      .get(name)
      ?.some((node) => rules.classify(node) === 'uses' && findBindings(node, rules).length === 0),
  );
}
