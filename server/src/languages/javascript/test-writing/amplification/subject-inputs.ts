// Reads from the code under test what a first test must give it: a component's props, and the results of the calls that
// a function waits for.
import type { Node } from 'web-tree-sitter';
import type { Value } from '../../../../model/runtime/value';
import { readProperty } from '../../../shared/analysis/test-table';
import { getArgumentNodes, getStringContent } from '../../../shared/syntax/call-parts';
import { findDescendants, getField, getNamedChildren } from '../../../shared/syntax/nodes';
import type { AwaitedCall, SubjectInputs } from '../../../shared/test-writing/amplification/seed-generator';
import { HTTP_METHODS } from '../../../shared/test-writing/amplification/vary-request';
import { inferBoundValue, inferValue } from '../../../shared/test-writing/infer-value';
import type { FunctionParameter, TestSubject } from '../../../shared/test-writing/test-subject';
import { findComponent } from '../../components/component';
import { findNamedDeclarations } from '../test-subject';
import { findTypeDefinitions } from '../type-definitions';
import { findImport } from './code-copier';

const PROPS_MACRO = /^(defineProps|\$props)$/;
/** The types that Vue's props are declared with at run time. */
const CONSTRUCTOR_TYPES: Partial<Record<string, string>> = {
  String: 'string',
  Number: 'number',
  Boolean: 'boolean',
  Function: 'Function',
};

function readTypedProps(type: Node | undefined): FunctionParameter[] | undefined {
  const root = type?.tree.rootNode;
  const names = new Set(root && findTypeDefinitions(root).map(([name]) => name));
  const own =
    type &&
    findDescendants(type, ['object_type', 'type_identifier']).find(
      (each) => each.type === 'object_type' || names.has(each.text),
    );
  const definition =
    root &&
    findDescendants(root, ['interface_declaration', 'type_alias_declaration']).find(
      (each) => getField(each, 'name')?.text === own?.text,
    );
  const body = getField(definition, 'body') ?? getField(definition, 'value') ?? own;
  return (
    body &&
    getNamedChildren(body)
      .filter((member) => /^(property|method)_signature$/.test(member.type))
      .map((member) => ({
        name: getField(member, 'name')?.text ?? '',
        kind: 'keyword',
        optional: member.children.some((child) => child?.type === '?'),
        type: getField(member, 'type')?.text.replace(/^:\s*/, '') ?? 'Function',
      }))
  );
}

/** Reads a pattern that takes the props apart, or Vue's list or object of them. */
function readUntypedProps(declaration: Node | undefined, scope: Node): FunctionParameter[] {
  return getNamedChildren(declaration).flatMap((entry): FunctionParameter[] => {
    const name = (
      getField(entry, 'key') ??
      getField(entry, 'left') ??
      getField(entry, 'name') ??
      entry
    ).text.replace(/['"]/g, '');
    const details = entry.type === 'pair' ? (getField(entry, 'value')?.text ?? '') : '';
    const hasDefault = /assignment|declarator/.test(entry.type)
      ? entry.text.includes('=')
      : /\b(default|Boolean)\b/.test(details);
    const type =
      getField(entry, 'type')?.text.replace(/^:\s*/, '') ??
      CONSTRUCTOR_TYPES[/\b[A-Z]\w+/.exec(details)?.[0] ?? ''];
    return /^[\w$]+$/.test(name)
      ? [
          {
            name,
            kind: 'keyword',
            optional: hasDefault,
            type,
            default: type ? undefined : inferValue(scope, [name]),
          },
        ]
      : [];
  });
}

function readComponentFileProps(root: Node): FunctionParameter[] {
  const macro = findDescendants(root, ['call_expression']).find((call) =>
    PROPS_MACRO.test(getField(call, 'function')?.text ?? ''),
  );
  const declarator = macro?.parent?.type === 'variable_declarator' ? macro.parent : undefined;
  const pattern = getField(declarator, 'name');
  const option = findDescendants(root, ['pair']).find((pair) => getField(pair, 'key')?.text === 'props');
  const declared =
    (macro && getArgumentNodes(macro)[0]) ??
    (pattern?.type === 'object_pattern' ? pattern : getField(option, 'value'));
  const exported = getNamedChildren(root).filter(({ text }) => text.startsWith('export let '));
  return (
    readTypedProps(getField(macro, 'type_arguments') ?? getField(declarator, 'type')) ??
    [declared, ...exported.map((statement) => getField(statement, 'declaration'))].flatMap((each) =>
      readUntypedProps(each, root),
    )
  );
}

function readFunctionProps(declaration: Node): FunctionParameter[] {
  const [parameter] = findDescendants(declaration, ['formal_parameters']).map(
    (list) => getNamedChildren(list)[0],
  );
  const [variable] = findDescendants(declaration, ['variable_declarator']);
  const pattern = getField(parameter, 'pattern') ?? parameter;
  const ownType =
    variable && parameter && variable.startIndex < parameter.startIndex
      ? getField(variable, 'type')
      : undefined;
  const typed = readTypedProps(getField(parameter, 'type') ?? ownType);
  if (typed ?? pattern?.type !== 'identifier') return typed ?? readUntypedProps(pattern, declaration);
  const props = inferValue(declaration, [pattern.text]);
  return (props.kind === 'map' ? props.entries : []).flatMap(([key, value]) =>
    key.kind === 'text' ? { name: key.value, kind: 'keyword' as const, default: value } : [],
  );
}

const isChainedCall = ({ parent }: Node): boolean => getField(parent, 'property')?.text === 'then';
const isAwaitedCall = (call: Node): boolean =>
  call.parent?.type === 'await_expression' || isChainedCall(call);

/** What the promise of `call` must resolve to. */
function inferResult(call: Node, scope: Node): Value {
  const outer = call.parent?.parent ?? undefined;
  const callback = outer && isChainedCall(call) ? getArgumentNodes(outer)[0] : undefined;
  const parameter = getField(callback, 'parameter') ?? getNamedChildren(getField(callback, 'parameters'))[0];
  const variable =
    call.parent?.type === 'await_expression'
      ? getField(outer, 'name')
      : (getField(parameter, 'pattern') ?? parameter);
  return inferBoundValue(scope, variable);
}

function readAwaitedCall(call: Node, scope: Node, sourceFile: string, testFile: string): AwaitedCall[] {
  const callee = getField(call, 'function');
  if (!isAwaitedCall(call) && !/^(return_statement|arrow_function)$/.test(call.parent?.type ?? '')) return [];
  const result = inferResult(call, scope);
  if (callee?.text === 'fetch') return [{ owner: undefined, method: 'fetch', result }];
  const object = getField(callee, 'object');
  const owner = object?.type === 'identifier' ? findImport(object, sourceFile, testFile) : undefined;
  const method = getField(callee, 'property')?.text ?? '';
  const isRequest = isAwaitedCall(call) || HTTP_METHODS.includes(method);
  return owner && isRequest ? [{ owner, method, result }] : [];
}

/** The routes may be declared apart from the router. */
function readRoutePaths(declaration: Node): string[] {
  if (!/\bcreateRouter\(/.test(declaration.text)) return [];
  return findDescendants(declaration.tree.rootNode, ['object'])
    .flatMap((route) => getStringContent(readProperty(route, 'path')) ?? [])
    .filter((path) => /^\/[\w/:-]*$/.test(path));
}

export function readSubjectInputs(
  root: Node,
  subject: TestSubject,
  sourceFile: string,
  testFile: string,
): SubjectInputs {
  const nothing = { props: [], awaitedCalls: [], callbacks: [] };
  if (findComponent(root)) return { ...nothing, props: readComponentFileProps(root) };
  const name = subject.member ?? subject.name;
  const declaration = findNamedDeclarations(root).findLast((each) => each.name === name)?.node;
  if (!declaration) return nothing;
  const props = subject.isRendered ? readFunctionProps(declaration) : [];
  const given = [...subject.parameters, ...props].map((parameter) => parameter.name);
  const getCallee = (call: Node): string => getField(call, 'function')?.text ?? '';
  const calls = findDescendants(declaration, ['call_expression']);
  const callbacks = calls
    .filter((call) => given.includes(getCallee(call)))
    .map((call) => ({
      name: getCallee(call),
      result: isAwaitedCall(call) ? inferResult(call, declaration) : undefined,
    }));
  const others = subject.isRendered ? [] : calls.filter((call) => !given.includes(getCallee(call)));
  return {
    props,
    callbacks,
    routePaths: subject.use === 'read' ? readRoutePaths(declaration) : [],
    awaitedCalls: others.flatMap((call) => readAwaitedCall(call, declaration, sourceFile, testFile)),
  };
}
