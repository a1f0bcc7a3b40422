// Reads the classes of a JavaScript file with their members. Enums, objects with methods and prototypes count as classes.
import type { Node } from 'web-tree-sitter';
import { groupBy } from '../../../model/group-by';
import { qualifyName } from '../../shared/removals/qualified-name';
import type { ClassDeclaration, ClassMember, DottedName } from '../../shared/removals/removal-support';
import { findDescendants, getField, getNamedChildren, getNodeSpan, isField } from '../../shared/syntax/nodes';
import { probeStaticFieldNotInherited, probeStaticFieldRead } from '../analysis/probe-placement';
import { getPropertyName, hasKeyword, isSpecialMemberName } from '../syntax/bindings';
import { getDottedName } from '../syntax/dotted-names';
import { isFunctionOrClass } from '../syntax/function-nodes';
import { unwrapTypeAssertions } from '../syntax/normalize-syntax';
import { findThisOwner } from './receivers';

function createMember(key: Node | undefined, kind: ClassMember['kind'], node: Node): ClassMember {
  const name = getPropertyName(key);
  const isPrivate =
    name.startsWith('#') ||
    getNamedChildren(node).some(({ type, text }) => type === 'accessibility_modifier' && text === 'private');
  return { name, kind, span: getNodeSpan(node), isSpecial: isSpecialMemberName(name), isPrivate };
}

function classifyMember(member: Node): ClassMember['kind'] {
  if (hasKeyword(member, 'get')) return 'getter';
  if (hasKeyword(member, 'set')) return 'setter';
  const value = getField(member, 'value');
  return member.type.includes('method') || (value && isFunctionOrClass(value)) ? 'method' : 'field';
}

/** `constructor(private size)` declares a field. */
function listParameterFields(member: Node): ClassMember[] {
  return getNamedChildren(getField(member, 'parameters'))
    .filter((parameter) => ['accessibility_modifier', 'readonly'].some((word) => hasKeyword(parameter, word)))
    .map((parameter) => createMember(getField(parameter, 'pattern'), 'initialized', parameter));
}

function listAssignedProperties(member: Node, isConstructor: boolean): ClassMember[] {
  return findDescendants(member, ['assignment_expression'])
    .flatMap((assignment) => getField(assignment, 'left') ?? [])
    .filter(
      (target) => getField(target, 'object')?.type === 'this' && findThisOwner(target)?.id === member.id,
    )
    .flatMap((target) => {
      const property = getField(target, 'property');
      return property ? createMember(property, isConstructor ? 'initialized' : 'assigned', target) : [];
    });
}

function listClassMembers(body: Node | undefined, inherits: boolean): ClassMember[] {
  return getNamedChildren(body).flatMap((node) => {
    const key = getField(node, 'name') ?? getField(node, 'property');
    const assigned = listAssignedProperties(node, key?.text === 'constructor');
    // These only tell the type checker of a member that is defined elsewhere.
    const isDeclaration = node.type === 'method_signature' || hasKeyword(node, 'declare');
    if (!key || isDeclaration || (inherits && node.type.includes('field') && !getField(node, 'value')))
      return assigned;
    const member = createMember(key, classifyMember(node), node);
    if (member.kind === 'field' && hasKeyword(node, 'static') && key.type === 'property_identifier') {
      member.probes = {
        read: probeStaticFieldRead(node, member.name),
        notInherited: probeStaticFieldNotInherited(node, member.name),
      };
    }
    return [member, ...listParameterFields(node), ...assigned];
  });
}

/** A framework may call any method of a class that implements an interface or has a decorator. */
function listBases(declaration: Node): DottedName[] {
  const heritage = getNamedChildren(declaration).find(({ type }) => type === 'class_heritage');
  const isDecorated = [declaration, declaration.parent].some((node) => node && hasKeyword(node, 'decorator'));
  const bases = getNamedChildren(heritage).map(
    (part) => getDottedName(getField(part, 'value') ?? part) ?? [],
  );
  return isDecorated ? [...bases, []] : bases;
}

function createClass(
  name: string,
  node: Node,
  members: ClassMember[],
  bases: DottedName[] = [],
): ClassDeclaration {
  const qualifiedName = qualifyName(name, node);
  return {
    name,
    qualifiedName,
    span: getNodeSpan(node),
    bases,
    members,
    isStructural: false,
    registersSubclasses: false,
  };
}

/** The name of a class expression or an object comes from what it is assigned to. */
function findAssignedName(value: Node): string | undefined {
  let holder = value.parent;
  while (holder && unwrapTypeAssertions(holder).id === value.id) holder = holder.parent;
  if (holder?.type === 'export_statement') return 'default';
  const target = holder?.type === 'variable_declarator' ? getField(holder, 'name') : getField(holder, 'left');
  return holder?.type === 'variable_declarator' || holder?.type === 'assignment_expression'
    ? getDottedName(target)?.join('.')
    : undefined;
}

function readClass(node: Node): ClassDeclaration {
  const bases = listBases(node);
  const name = getField(node, 'name')?.text ?? findAssignedName(node) ?? '';
  const inherits = bases.some((base) => base.length > 0);
  return createClass(name, node, listClassMembers(getField(node, 'body'), inherits), bases);
}

function readEnum(node: Node): ClassDeclaration {
  const members = getNamedChildren(getField(node, 'body')).map((member) =>
    createMember(getField(member, 'name') ?? member, 'initialized', member),
  );
  return createClass(getField(node, 'name')?.text ?? '', node, members);
}

/** Gives nothing for an object of data, whose keys say little about other objects, or for a module's exports. */
export function readObject(node: Node): ClassDeclaration[] {
  const name = findAssignedName(node);
  if (name === undefined || name === 'module.exports') return [];
  const members = getNamedChildren(node)
    .filter(({ type }) => type !== 'spread_element')
    .map((entry) =>
      createMember(getField(entry, 'key') ?? getField(entry, 'name') ?? entry, classifyMember(entry), entry),
    );
  return members.some(({ kind }) => kind !== 'field') ? [createClass(name, node, members)] : [];
}

/** For the target of `Cart.prototype.total = …`, gives `Cart`. */
export function findPrototypeOwner(target: Node): string | undefined {
  const [owner, prototype, ...rest] = getDottedName(target) ?? [];
  return prototype === 'prototype' && rest.length === 1 && isField(target, 'left') ? owner : undefined;
}

function readPrototypes(root: Node): ClassDeclaration[] {
  const targets = findDescendants(root, ['assignment_expression']).flatMap(
    (node) => getField(node, 'left') ?? [],
  );
  return [...groupBy(targets, findPrototypeOwner)].flatMap(([name, group]) => {
    const members = group.map((target) => createMember(getField(target, 'property'), 'method', target));
    return name ? createClass(`${name}.prototype`, group[0], members) : [];
  });
}

export function findClasses(root: Node): ClassDeclaration[] {
  const classes = findDescendants(root, ['class', 'class_declaration', 'abstract_class_declaration']);
  return [
    ...classes.filter(({ isNamed }) => isNamed).map(readClass),
    ...findDescendants(root, ['enum_declaration']).map(readEnum),
    ...findDescendants(root, ['object']).flatMap(readObject),
    ...readPrototypes(root),
  ];
}
