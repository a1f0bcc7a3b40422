// Nests the tokens of a template. Projects define tags of their own, so any tag `x` opens a block if `endx` closes it.
import type { Span } from '../../model/positions';
import { splitCode, type TemplateTag, type TemplateToken } from './tokenize-template';

/** A tag that opens or divides a block, with what follows it up to the next such tag. */
export interface TemplateClause {
  tag: TemplateTag;
  body: TemplateNode[];
}

export interface TemplateBlock {
  kind: 'nested';
  clauses: [TemplateClause, ...TemplateClause[]];
  end: TemplateTag;
}

export type TemplateNode = TemplateToken | TemplateBlock;

const CLAUSE_TAG = /^(elif|else|empty)$/;
/** No engine accepts one of these, or an end tag, outside a block. */
const BLOCK_ONLY_TAG =
  /^(if|elif|else|for|empty|block|macro|with|comment)$|^end(if|for|block|macro|with|comment)$/;

/** Jinja's `set` has an end tag only where it assigns no value. */
function isAssignment({ name, code }: TemplateTag): boolean {
  return name === 'set' && splitCode(code).find((word) => word === '=' || word === '|') === '=';
}

function listStrayTags(nodes: TemplateNode[]): Span[] {
  return nodes.flatMap((node) => {
    if (node.kind === 'nested') return node.clauses.flatMap(({ body }) => listStrayTags(body));
    return node.kind === 'block' && BLOCK_ONLY_TAG.test(node.name) ? node.span : [];
  });
}

function splitClauses(opening: TemplateTag, nodes: TemplateNode[]): TemplateBlock['clauses'] {
  const clauses: TemplateBlock['clauses'] = [{ tag: opening, body: [] }];
  for (const node of nodes) {
    if (node.kind === 'block' && CLAUSE_TAG.test(node.name)) clauses.push({ tag: node, body: [] });
    else clauses.at(-1)?.body.push(node);
  }
  return clauses;
}

/** `strayTags` are those that belong to a block, and stand outside one. */
export function parseTemplate(tokens: TemplateToken[]): { nodes: TemplateNode[]; strayTags: Span[] } {
  const nodes: TemplateNode[] = [];
  let isInComment = false;
  for (const token of tokens) {
    const name = token.kind === 'block' ? token.name : undefined;
    if (isInComment && name !== 'endcomment') continue;
    isInComment = name === 'comment';
    const index = name?.startsWith('end')
      ? nodes.findLastIndex(
          (node) => node.kind === 'block' && `end${node.name}` === name && !isAssignment(node),
        )
      : -1;
    const [opening, ...body] = index < 0 ? [] : nodes.splice(index);
    if (opening?.kind !== 'block' || token.kind !== 'block') nodes.push(token);
    else if (name !== 'endcomment')
      nodes.push({ kind: 'nested', clauses: splitClauses(opening, body), end: token });
  }
  return { nodes, strayTags: listStrayTags(nodes) };
}
