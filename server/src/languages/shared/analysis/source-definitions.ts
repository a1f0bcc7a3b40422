// Lists what a source file offers to its callers, in any language: functions, classes, members and routes.
import type { Node } from 'web-tree-sitter';
import { getArgumentNodes, getNameChain, getStringContent } from '../syntax/call-parts';
import { findNamedFunctionNodes, toNamedFunction } from '../syntax/named-functions';
import { findDescendants, getAncestors, getField, getNamedChildren } from '../syntax/nodes';

export interface SourceParameters {
  /** Those that a caller can name. */
  names: string[];
  positionalCount: number;
  /** The keys that the body may read from an object of options. */
  optionKeys: string[];
}

export interface SourceDefinition {
  name: string;
  /** The class, object or function that holds it. Empty at the top of a module. */
  owner: string;
  /** The names and literals of its body, separated by spaces. Empty for a field. */
  body: string;
  /** Only a function has them. A constructor is listed under the name of its class too. */
  parameters?: SourceParameters;
}

/** A handler that is registered under a string, such as a URL path or a command's name. */
export interface SourceRoute {
  /** The function that registers it: `get`, `route`, `command`. */
  method: string;
  key: string;
  /** The key is the name by which the route's path is looked up. */
  isName?: boolean;
}

const CLASS_TYPES = [
  'class_definition',
  'class_declaration',
  'abstract_class_declaration',
  'enum_declaration',
];
const CONSTRUCTOR_NAME = /^(__init__|constructor)$/;
const RECEIVER_NAME = /^(self|cls|this)$/;

const getName = (node: Node | undefined): string => getField(node, 'name')?.text ?? '';

function listTokens(node: Node | null | undefined): string[] {
  if (!node || node.isExtra) return [];
  if (node.childCount > 0 && !node.type.endsWith('string')) return node.children.flatMap(listTokens);
  return /^[(){},;:]$/.test(node.type) ? [] : [node.text.replace(/\s/g, '')];
}

function listParameterNames(parameter: Node): string[] {
  if (parameter.type === 'object_pattern') return getNamedChildren(parameter).flatMap(listParameterNames);
  const fields = ['pattern', 'name', 'left', 'key'].flatMap((field) => getField(parameter, field) ?? []);
  const inner = fields[0] ?? getNamedChildren(parameter)[0];
  return inner ? listParameterNames(inner) : [parameter.text];
}

function readParameters(node: Node): SourceParameters {
  const single = getField(node, 'parameter');
  const all = (single ? [single] : getNamedChildren(getField(node, 'parameters'))).filter(
    ({ text }) => !RECEIVER_NAME.test(text) && text !== '/' && !text.startsWith('**'),
  );
  const end = all.findIndex(({ text }) => /^(\*|\.\.\.)/.test(text));
  const positionalCount = end < 0 ? all.length : all[end]?.text === '*' ? end : Infinity;
  // In JavaScript a caller can name only the keys of an object that the function takes apart.
  const takesKeywords = node.type === 'function_definition' || node.type === 'lambda';
  const named = takesKeywords
    ? all
    : all.flatMap((parameter) => findDescendants(parameter, ['object_pattern']));
  const keys = findDescendants(getField(node, 'body') ?? node, [
    'string',
    'property_identifier',
    'shorthand_property_identifier_pattern',
  ]);
  return {
    names: named.flatMap(listParameterNames),
    positionalCount,
    optionKeys: keys.map((key) => getStringContent(key) ?? key.text),
  };
}

function readFunction(node: Node): SourceDefinition[] {
  const [name = '', owner = ''] = toNamedFunction(node).name.split('.').reverse();
  const body = listTokens(getField(node, 'body')).join(' ');
  const parameters = readParameters(node);
  return [
    CONSTRUCTOR_NAME.test(name)
      ? { name: owner, owner: '', body, parameters }
      : { name, owner, body, parameters },
  ];
}

/** The fields that a class declares, and those that its methods assign. */
function listFieldNames(owner: Node): { declared: string[]; assigned: string[] } {
  const declared = getNamedChildren(getField(owner, 'body')).flatMap((member) => {
    if (member.type === 'expression_statement') return getField(member.firstNamedChild, 'left')?.text ?? [];
    if (member.type === 'property_identifier') return member.text;
    const isField = /field_definition|enum_assignment/.test(member.type);
    return isField ? (getField(member, 'property')?.text ?? getName(member)) : [];
  });
  const assigned = findDescendants(owner, ['assignment', 'assignment_expression']).flatMap((assignment) => {
    const [receiver = '', field, ...rest] = getNameChain(getField(assignment, 'left'));
    return RECEIVER_NAME.test(receiver) && field && rest.length === 0 ? field : [];
  });
  return { declared, assigned };
}

function readClass(node: Node, functions: SourceDefinition[]): SourceDefinition[] {
  const name = getName(node);
  const { declared, assigned } = listFieldNames(node);
  const constructor = functions.find((other) => other.name === name && !other.owner);
  // Without a constructor the declared fields are its parameters, as in a data class.
  const parameters = constructor?.parameters ?? {
    names: node.type === 'class_definition' ? declared : [],
    positionalCount: Infinity,
    optionKeys: [],
  };
  return [
    { name, owner: '', body: listTokens(getField(node, 'body')).join(' '), parameters },
    ...[...new Set([...declared, ...assigned])].map((field) => ({ name: field, owner: name, body: '' })),
  ];
}

export function findSourceDefinitions(root: Node): SourceDefinition[] {
  const functions = findNamedFunctionNodes(root).flatMap(readFunction);
  const classes = findDescendants(root, CLASS_TYPES).flatMap((node) => readClass(node, functions));
  const classNames = new Set(classes.filter(({ owner }) => !owner).map(({ name }) => name));
  return [...classes, ...functions.filter(({ name, owner }) => owner || !classNames.has(name))];
}

function readRoute(call: Node): SourceRoute[] {
  const [first, ...rest] = getArgumentNodes(call);
  const method = getNameChain(getField(call, 'function')).at(-1) ?? '';
  const key = getStringContent(first);
  if (call.parent?.type === 'decorator') {
    // A decorator that is given no name registers the function under its own.
    const decorated = getField(getAncestors(call)[1], 'definition');
    return [{ method, key: key ?? getName(decorated).replaceAll('_', '-') }];
  }
  const hasHandler =
    rest.some(({ type }) => /function|lambda/.test(type)) || (key?.includes('/') && rest.length > 0);
  const routes: SourceRoute[] = key && hasHandler ? [{ method, key }] : [];
  const name = getStringContent(
    getField(
      rest.find((value) => getName(value) === 'name'),
      'value',
    ),
  );
  return name && key !== undefined && rest.length > 1
    ? [...routes, { method, key: name, isName: true }]
    : routes;
}

export function findSourceRoutes(root: Node): SourceRoute[] {
  return findDescendants(root, ['call', 'call_expression'])
    .flatMap(readRoute)
    .filter(({ key }) => key !== '');
}
