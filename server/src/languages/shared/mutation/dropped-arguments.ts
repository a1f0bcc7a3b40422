// Creates the mutations that leave out one argument of a call, or one property of an object of options.
import type { Node } from 'web-tree-sitter';
import type { Mutation } from '../../../model/mutant';
import type { Span } from '../../../model/positions';
import { getCalleeName, isErrorConstruction } from '../syntax/call-kinds';
import { getField, getNamedChildren, quoteNode } from '../syntax/nodes';
import { collectMutations, type MutatorTable } from './collect-mutations';

/** The argument with the comma that separates it from a neighbour. */
function findRemovedSpan(argument: Node, siblings: Node[]): Span {
  const index = siblings.indexOf(argument);
  const [previous, next] = [siblings[index - 1], siblings[index + 1]];
  if (previous) return { start: previous.endIndex, end: argument.endIndex };
  return { start: argument.startIndex, end: next?.startIndex ?? (argument.parent?.endIndex ?? 0) - 1 };
}

function findName(argument: Node): string | undefined {
  if (argument.type === 'shorthand_property_identifier') return argument.text;
  return /^(keyword_argument|pair)$/.test(argument.type)
    ? (getField(argument, 'name') ?? getField(argument, 'key'))?.text
    : undefined;
}

function dropArguments(list: Node): Mutation[] {
  const callee = list.parent && !isErrorConstruction(list.parent) && getCalleeName(list.parent);
  if (!callee) return [];
  const args = getNamedChildren(list);
  const drop = (node: Node, siblings: Node[], key: string | number): Mutation => ({
    span: findRemovedSpan(node, siblings),
    replacement: '',
    hint: `Check something that depends on passing ${quoteNode(node)} to \`${callee}\`.`,
    argument: { callee, key },
  });
  const options = args.filter(({ type }) => type === 'object').map(getNamedChildren);
  const named = [args, ...options].flatMap((siblings) =>
    siblings.flatMap((node) => {
      const name = findName(node);
      return name ? drop(node, siblings, name) : [];
    }),
  );
  // Without any other one, the arguments after it would move.
  const last = args.findLast((node) => !findName(node));
  return last ? [...named, drop(last, args, args.indexOf(last))] : named;
}

export function collectDroppedArguments(
  root: Node,
  spans: Span[],
  skipCalls: string[],
  { shouldSkip }: MutatorTable,
): Mutation[] {
  const byType = { arguments: dropArguments, argument_list: dropArguments };
  return collectMutations(root, spans, skipCalls, {
    byType,
    byRole: () => [],
    fallback: () => [],
    shouldSkip,
  });
}
