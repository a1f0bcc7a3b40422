// Finds where a Python file uses attributes of the given names.
import type { Node } from 'web-tree-sitter';
import type { MemberUse, NameUsage, Receiver } from '../../shared/removals/removal-support';
import { getArgumentNodes, getStringContent } from '../../shared/syntax/call-parts';
import { findDescendants, getField, getNamedChildren, getNodeSpan, isField } from '../../shared/syntax/nodes';
import { getDottedName, refersTo } from '../syntax/qualified-names';
import { isAssignmentTarget } from './classes';
import { describeReceiver, isSelf } from './receivers';

/** The literal start of a name that is built from parts, as in `f"visit_{kind}"` or `"visit_" + kind`. */
function findLiteralPrefix(node: Node | undefined): string {
  if (node?.type === 'binary_operator') return findLiteralPrefix(getField(node, 'left'));
  if (node?.type === 'call') return findLiteralPrefix(getField(getField(node, 'function'), 'object'));
  const content = node?.type === 'string' ? node.children[1] : undefined;
  return /^\w*/.exec(content?.type === 'string_content' ? content.text : '')?.[0] ?? '';
}

function createUse(name: string, node: Node, receiver: Receiver, isSilent = false): MemberUse {
  const form = isField(node, 'function') ? 'call' : 'read';
  return { name, span: getNodeSpan(node), receiver, form, isSilent };
}

function readIdentifier(identifier: Node, usage: NameUsage): void {
  const { parent, text: name } = identifier;
  if (parent?.type === 'attribute' && isField(identifier, 'attribute')) {
    const object = getField(parent, 'object');
    if (!isAssignmentTarget(parent)) usage.uses.push(createUse(name, parent, describeReceiver(object)));
    else if (!isSelf(object)) usage.definedElsewhere.push(name);
  } else if (parent?.type === 'keyword_argument' && isField(identifier, 'name')) {
    const receiver = describeReceiver(getField(parent.parent?.parent, 'function'));
    usage.uses.push({ ...createUse(name, parent, receiver), form: 'keyword' });
  } else if (
    parent?.type === 'keyword_pattern' ||
    (parent?.type === 'dotted_name' && isInPattern(identifier))
  ) {
    // A pattern does not match an object that lacks the attribute, but fails on a missing constant.
    const owner = getNamedChildren(parent)
      .slice(0, -1)
      .map(({ text }) => text);
    const isConstant = parent.type === 'dotted_name';
    const receiver: Receiver = isConstant ? { kind: 'named', name: owner } : { kind: 'unknown' };
    usage.uses.push(createUse(name, parent, receiver, !isConstant));
  }
}

function isInPattern(identifier: Node): boolean {
  return (
    identifier.previousSibling !== null && (identifier.parent?.parent?.type.endsWith('_pattern') ?? false)
  );
}

/** Reads `getattr(x, "name")` and the other calls that take an attribute's name as a string. */
function readReflection(call: Node, names: Set<string>, usage: NameUsage): void {
  const callee = getField(call, 'function');
  const kind = getDottedName(callee)?.at(-1) ?? '';
  const [first, second, fallback] = getArgumentNodes(call);
  if (kind === 'attrgetter' || kind === 'methodcaller') {
    const read = getArgumentNodes(call).flatMap((argument) => getStringContent(argument)?.split('.') ?? []);
    for (const name of read.filter((part) => names.has(part))) {
      usage.uses.push(createUse(name, call, { kind: 'unknown' }));
    }
  } else if (refersTo(callee, ['builtins.globals'])) {
    usage.computedUses.push({ prefix: '', span: getNodeSpan(call), receiver: { kind: 'named', name: [] } });
  } else if (kind === 'getattr' || kind === 'hasattr') {
    const isLiteral = second?.type === 'string' && findDescendants(second, ['interpolation']).length === 0;
    const name = getStringContent(second) ?? '';
    if (!isLiteral) {
      const receiver = describeReceiver(first);
      usage.computedUses.push({ prefix: findLiteralPrefix(second), span: getNodeSpan(call), receiver });
    } else if (names.has(name)) {
      usage.uses.push(
        createUse(name, call, describeReceiver(first), kind === 'hasattr' || fallback !== undefined),
      );
    }
  }
}

const REFLECTION_CALLEE = /(getattr|hasattr|attrgetter|methodcaller|globals)$/;

export function findNameUsage(root: Node, nameList: string[]): NameUsage {
  const names = new Set(nameList);
  const usage: NameUsage = { uses: [], computedUses: [], definedElsewhere: [], inStrings: [] };
  for (const node of findDescendants(root, ['identifier', 'string_content'])) {
    const { text } = node;
    if (node.type === 'string_content') {
      const [word = ''] = /^\w+/.exec(text) ?? [];
      if (names.has(word)) usage.inStrings.push(word);
      continue;
    }
    if (names.has(text)) readIdentifier(node, usage);
    if (!REFLECTION_CALLEE.test(text)) continue;
    const call = node.parent?.type === 'attribute' ? node.parent.parent : node.parent;
    if (call?.type === 'call') readReflection(call, names, usage);
  }
  return usage;
}
