// Lists the named functions of a Python file, each with the probe that records its calls and the way in which
// a test can use it.
import type { Node } from 'web-tree-sitter';
import {
  findNamedFunctionNodes,
  isNestedFunction,
  toNamedFunction,
} from '../../shared/syntax/named-functions';
import type { TraceableFunction } from '../../shared/test-writing/traceable-function';
import { getAncestors, getField, getNodeSpan } from '../../shared/syntax/nodes';
import { getBaseClassNames, getDecoratorNames } from '../syntax/bindings';
import { findTestSubject } from './test-subject';

const REGISTERING_DECORATOR = /^(route|get|post|put|patch|delete|websocket|api_view|command|receiver)$/;

const isViewClass = (node: Node): boolean =>
  node.type === 'class_definition' &&
  getBaseClassNames(node).some((name) => /(View|ViewSet|Admin)$/.test(name));

export function findTraceableFunctions(root: Node): TraceableFunction[] {
  return findNamedFunctionNodes(root)
    .filter(({ type }) => type === 'function_definition')
    .map((node) => {
      const subject = isNestedFunction(node) ? undefined : findTestSubject(getField(node, 'name') ?? node);
      const isRegistered =
        getDecoratorNames(node).some((name) => REGISTERING_DECORATOR.test(name)) ||
        subject?.parameters[0]?.name === 'request' ||
        getAncestors(node).some(isViewClass);
      return {
        ...toNamedFunction(node),
        placement: { kind: 'call', span: getNodeSpan(node) },
        subject: subject && { ...subject, isRegistered },
      };
    });
}
