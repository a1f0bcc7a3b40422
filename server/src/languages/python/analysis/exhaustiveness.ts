// Recognizes a Python `match` that always takes one of its cases, as far as the syntax of one file shows that.
import type { Node } from 'web-tree-sitter';
import { findDescendants, getField, getNamedChildren } from '../../shared/syntax/nodes';
import { getBaseClasses } from '../syntax/bindings';
import { normalizeSyntax } from '../syntax/normalize-syntax';
import { findModuleBindings, getDottedName, refersTo } from '../syntax/qualified-names';
import { BUILT_IN_TYPES } from './annotations';

const ENUM_TYPES = ['enum.Enum', 'enum.IntEnum', 'enum.StrEnum'];
/** Types with too many values to list. */
const OPEN_TYPES = [...BUILT_IN_TYPES, 'builtins.object', 'typing.Any'];
/** Ends the search in an alias that refers to itself. */
const MAX_TYPE_DEPTH = 20;

/** The alternatives of a pattern, without `as` and brackets. */
function listAlternatives(pattern: Node): Node[] {
  const parts = pattern.children.filter(
    (part): part is Node => part !== null && !part.isExtra && !['|', '(', ')'].includes(part.type),
  );
  if (pattern.type === 'as_pattern') return parts.slice(0, 1).flatMap(listAlternatives);
  const isGroup = pattern.type === 'tuple_pattern' && parts.length === 1;
  const hasAlternatives = isGroup || pattern.type === 'case_pattern' || pattern.type === 'union_pattern';
  return hasAlternatives ? parts.flatMap(listAlternatives) : [pattern];
}

/** A case with a guard, or with several patterns for a tuple, is certain to match no value. */
function listCertainPatterns(clause: Node): Node[] {
  const [pattern, ...others] = getNamedChildren(clause).filter(({ type }) => type === 'case_pattern');
  const isSequence = others.length > 0 || clause.children.some((child) => child?.type === ',');
  return pattern && !isSequence && !getField(clause, 'guard') ? listAlternatives(pattern) : [];
}

const matchesAnything = (pattern: Node): boolean =>
  pattern.type === '_' || (pattern.type === 'dotted_name' && pattern.namedChildCount === 1);

/** What a pattern must name, in order to match all of a type: each literal, enum member or class. */
function listTypeValues(type: Node | undefined, depth = 0): string[] | undefined {
  if (!type || depth > MAX_TYPE_DEPTH) return undefined;
  const parts = getNamedChildren(type);
  const listAll = (types: Node[]): string[] => types.flatMap((part) => listTypeValues(part, depth + 1) ?? []);
  if (['type', 'union_type', 'binary_operator'].includes(type.type)) return listAll(parts);
  if (type.type === 'none') return ['None'];
  if (type.type === 'generic_type' || type.type === 'subscript') {
    const [generic, ...rest] = parts;
    const items = type.type === 'subscript' ? rest : getNamedChildren(rest[0]);
    if (refersTo(generic, ['typing.Literal'])) {
      const literals = items.map((item) => (item.type === 'type' ? getNamedChildren(item)[0] : item));
      return literals.flatMap((literal) =>
        literal?.childCount && literal.type !== 'string' ? [] : normalizeSyntax(literal),
      );
    }
    if (refersTo(generic, ['typing.Optional'])) return [...listAll(items), 'None'];
    return refersTo(generic, ['typing.Union']) ? listAll(items) : undefined;
  }
  if (refersTo(type, ['builtins.bool'])) return ['True', 'False'];
  if (refersTo(type, OPEN_TYPES)) return [type.text];
  const [binding] = type.type === 'identifier' ? findModuleBindings(type, type.text) : [];
  if (binding?.node.type === 'assignment') return listTypeValues(getField(binding.node, 'right'), depth + 1);
  if (!getBaseClasses(binding?.node).some((base) => refersTo(base, ENUM_TYPES))) return undefined;
  return getNamedChildren(getField(binding?.node, 'body'))
    .map(({ firstNamedChild }) => firstNamedChild)
    .filter((member) => member?.type === 'assignment' && getField(member, 'right'))
    .map((member) => getField(member, 'left')?.text ?? '_')
    .filter((name) => !name.startsWith('_'))
    .map((name) => `${type.text}.${name}`);
}

/** Whether the cases leave out a value that the subject's annotation allows. A parameter without one allows any. */
function missesDeclaredValue(subject: Node, owner: Node | undefined, patterns: Node[]): boolean {
  const [name, ...attributes] = getDottedName(subject) ?? [];
  const parameters = getNamedChildren(getField(owner, 'parameters'));
  const parameter = parameters.find((node) => (node.firstNamedChild ?? node).text === name);
  const type = getField(parameter, 'type');
  if (parameter && !type && (attributes.length === 0 || parameter !== parameters[0])) return true;
  const values = attributes.length === 0 ? listTypeValues(type) : undefined;
  // Literals can only exhaust a type that is declared to hold nothing else.
  if (!type && patterns.some((pattern) => /^(string|integer|float)$/.test(pattern.type))) return true;
  const labels = patterns.flatMap((pattern) => [
    normalizeSyntax(pattern),
    (pattern.type === 'class_pattern' ? pattern.firstNamedChild : pattern)?.text,
  ]);
  const hasStructuralPattern = patterns.some(({ type }) => /^(list|tuple|dict)_pattern$/.test(type));
  return !hasStructuralPattern && (values?.some((value) => !labels.includes(value)) ?? false);
}

function mustReturnValue(definition: Node | undefined): boolean {
  const returnType = getField(definition, 'return_type');
  return (
    returnType !== undefined &&
    !/None|Optional|Any|object/.test(returnType.text) &&
    !listTypeValues(returnType)?.includes('None') &&
    !(definition && findDescendants(definition, ['yield']).length > 0)
  );
}

const endsInReturnOrRaise = (clause: Node): boolean =>
  /^(return|raise)_/.test(getNamedChildren(getField(clause, 'consequence')).at(-1)?.type ?? '');

export function isExhaustiveMatch(match: Node, subject: Node, cases: Node[]): boolean {
  const patterns = cases.flatMap(listCertainPatterns);
  if (patterns.some(matchesAnything)) return true;

  // If a function must return a value and ends in this match, a type checker has checked that no case is missing.
  const owner = match.parent?.parent ?? undefined;
  const isLast = getNamedChildren(match.parent).at(-1)?.id === match.id;
  return (
    isLast &&
    mustReturnValue(owner) &&
    cases.every(endsInReturnOrRaise) &&
    !missesDeclaredValue(subject, owner, patterns)
  );
}
