// Reads the classes of a Python file, with their bases, methods and attributes.
import type { Node } from 'web-tree-sitter';
import { qualifyName } from '../../shared/removals/qualified-name';
import type { ClassDeclaration, ClassMember } from '../../shared/removals/removal-support';
import {
  findDescendants,
  getAncestors,
  getField,
  getNamedChildren,
  getNodeSpan,
  isField,
} from '../../shared/syntax/nodes';
import { createNodePlacement } from '../analysis/probe-placement';
import { isProtocol } from '../analysis/stubs';
import { getBaseClasses, isSpecialName } from '../syntax/bindings';
import { classifyMethod } from '../syntax/decorators';
import { getDottedName, refersTo } from '../syntax/qualified-names';
import { isSelf } from './receivers';

/** These use no member of a subclass, other than those with special names. */
const PLAIN_BASES = ['builtins.object', 'abc.ABC', 'typing.Generic', 'typing.Protocol'];
export const CONSTRUCTORS = ['__init__', '__new__', '__post_init__'];
const TARGET_LIST_TYPES = ['pattern_list', 'tuple_pattern', 'list_pattern', 'as_pattern_target'];

/** Whether the expression is assigned a value. `x += 1` does not count, since it reads `x` first. */
export function isAssignmentTarget(node: Node): boolean {
  const type = node.parent?.type ?? '';
  return (
    TARGET_LIST_TYPES.includes(type) ||
    (['assignment', 'for_statement'].includes(type) && isField(node, 'left'))
  );
}

function createMember(name: string, kind: ClassMember['kind'], node: Node): ClassMember {
  // Python reads `__slots__` only while it creates the class.
  const isSpecial = isSpecialName(name) && name !== '__slots__';
  return { name, kind, span: getNodeSpan(node), isSpecial, isPrivate: name.startsWith('__') && !isSpecial };
}

function listFields(assignment: Node | undefined): ClassMember[] {
  const target = getField(assignment, 'left');
  if (assignment?.type !== 'assignment' || !target) return [];
  const names = TARGET_LIST_TYPES.includes(target.type) ? getNamedChildren(target) : [target];
  const fields = names
    .filter(({ type }) => type === 'identifier')
    .map((name) => ({
      ...createMember(name.text, 'field', assignment),
      probes: {
        read: createNodePlacement('attribute-read', name),
        notInherited: createNodePlacement('not-inherited', name),
      },
    }));
  return [...fields, ...listFields(getField(assignment, 'right'))];
}

function listAssignedAttributes(method: Node, owner: Node): ClassMember[] {
  const kind = CONSTRUCTORS.includes(getField(method, 'name')?.text ?? '') ? 'initialized' : 'assigned';
  return findDescendants(method, ['attribute'])
    .filter((node) => isAssignmentTarget(node) && isSelf(getField(node, 'object')))
    .filter((node) => getAncestors(node).find(({ type }) => type === 'class_definition')?.id === owner.id)
    .map((node) => createMember(getField(node, 'attribute')?.text ?? '', kind, node));
}

function listMembers(parent: Node | undefined, owner: Node): ClassMember[] {
  return getNamedChildren(parent).flatMap((node) => {
    const definition = getField(node, 'definition') ?? node;
    const name = getField(definition, 'name')?.text ?? '';
    switch (definition.type) {
      case 'function_definition':
        return [
          createMember(name, classifyMethod(definition), node),
          ...listAssignedAttributes(definition, owner),
        ];
      case 'class_definition':
        return createMember(name, 'field', node);
      case 'expression_statement':
        return listFields(getNamedChildren(node)[0]);
      default:
        return /^(block|(if|try|with)_statement|\w+_clause)$/.test(node.type) ? listMembers(node, owner) : [];
    }
  });
}

function hasOwnMetaclass(definition: Node): boolean {
  return getNamedChildren(getField(definition, 'superclasses')).some(
    (argument) =>
      getField(argument, 'name')?.text === 'metaclass' &&
      !refersTo(getField(argument, 'value'), ['abc.ABCMeta']),
  );
}

export function findClasses(root: Node): ClassDeclaration[] {
  return findDescendants(root, ['class_definition']).map((definition) => {
    const name = getField(definition, 'name')?.text ?? '';
    const members = listMembers(getField(definition, 'body'), definition);
    return {
      name,
      qualifiedName: qualifyName(name, definition),
      span: getNodeSpan(definition),
      bases: getBaseClasses(definition)
        .filter((base) => !refersTo(base, PLAIN_BASES))
        .map((base) => getDottedName(base) ?? []),
      members,
      isStructural: isProtocol(definition),
      registersSubclasses:
        hasOwnMetaclass(definition) || members.some((member) => member.name === '__init_subclass__'),
    };
  });
}
