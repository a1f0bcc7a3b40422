// Remembers which syntax trees were parsed from the view of a file that only embeds its code.
import type { Node, Tree } from 'web-tree-sitter';
import type { EmbeddedCode } from '../language-definition';

const embeddedByTree = new WeakMap<Tree, EmbeddedCode | undefined>();

export function setEmbeddedCode(tree: Tree, embedded: EmbeddedCode | undefined): void {
  embeddedByTree.set(tree, embedded);
}

export function findEmbeddedCode({ tree }: Node): EmbeddedCode | undefined {
  return embeddedByTree.get(tree);
}
