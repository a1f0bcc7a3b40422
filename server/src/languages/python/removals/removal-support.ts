// Assembles the `RemovalSupport` for Python, and reads its tables and decorators.
import type { Node } from 'web-tree-sitter';
import type { Decorator, RemovalSupport, TableValue } from '../../shared/removals/removal-support';
import { listTableValues, type TableSyntax } from '../../shared/removals/table-values';
import { findDescendants, getField, getNodeSpan, unwrapParentheses } from '../../shared/syntax/nodes';
import { createNodePlacement } from '../analysis/probe-placement';
import { findFreeNames } from '../syntax/bindings';
import { getDecoratorCallee, getDecoratorEffect } from '../syntax/decorators';
import { normalizeSyntax } from '../syntax/normalize-syntax';
import { getDottedName } from '../syntax/qualified-names';
import { CONSTRUCTORS, findClasses } from './classes';
import { findNameUsage } from './name-usage';
import { getStaticName } from './receivers';

function describeCode(value: Node): TableValue['code'] {
  if (value.type === 'lambda') return { kind: 'function' };
  const callee = getField(value, 'function');
  const name = getStaticName(callee ?? value);
  if (!name) return undefined;
  return callee
    ? { kind: 'call', name }
    : { kind: 'reference', name, called: createNodePlacement('value-called', value) };
}

const TABLE_SYNTAX: TableSyntax = {
  tableTypes: ['dictionary', 'list', 'tuple', 'set', 'expression_list'],
  normalize: normalizeSyntax,
  unwrap: unwrapParentheses,
  splitEntry: (entry) =>
    entry.type === 'pair' || entry.type === 'keyword_argument'
      ? { key: getField(entry, 'key') ?? getField(entry, 'name'), value: getField(entry, 'value') }
      : { value: entry },
  splitItemAssignment: (node) => {
    const key = node.type === 'assignment' ? getField(node, 'left') : undefined;
    return key?.type === 'subscript' ? { key, value: getField(node, 'right') } : undefined;
  },
  describeCode,
};

function findDecorators(root: Node): Decorator[] {
  return findDescendants(root, ['decorator']).map((decorator) => ({
    name: getDottedName(getDecoratorCallee(decorator)) ?? [],
    span: getNodeSpan(decorator),
    normalizedSyntax: normalizeSyntax(decorator),
    hasArguments: decorator.firstNamedChild?.type === 'call',
    effect: getDecoratorEffect(decorator),
  }));
}

export const pythonRemovalSupport: RemovalSupport = {
  findFreeNames,
  findClasses,
  findNameUsage,
  findTableValues: (root, spans) => listTableValues(root, spans, TABLE_SYNTAX),
  findDecorators,
  constructorNames: CONSTRUCTORS,
  moduleLookupHook: '__getattr__',
};
