// Assembles the `RemovalSupport` for JavaScript, and reads its tables and decorators.
import type { Node } from 'web-tree-sitter';
import type { Decorator, RemovalSupport, TableValue } from '../../shared/removals/removal-support';
import { listTableValues, type TableSyntax } from '../../shared/removals/table-values';
import { findDescendants, getField, getNamedChildren, getNodeSpan } from '../../shared/syntax/nodes';
import { probeValueCalled } from '../analysis/probe-placement';
import { findFreeNamesWithMarkup } from '../components/component-names';
import { getDottedName } from '../syntax/dotted-names';
import { FUNCTION_TYPES } from '../syntax/function-nodes';
import { normalizeSyntax, unwrapTypeAssertions } from '../syntax/normalize-syntax';
import { findClasses } from './classes';
import { findMarkupParts } from './markup-parts';
import { findNameUsage } from './name-usage';
import { getStaticName } from './receivers';

function describeCode(value: Node): TableValue['code'] {
  if (FUNCTION_TYPES.has(value.type)) return { kind: 'function' };
  const callee = getField(value, 'function') ?? getField(value, 'constructor');
  const name = getStaticName(callee ?? value);
  if (!name) return undefined;
  return callee ? { kind: 'call', name } : { kind: 'reference', name, called: probeValueCalled(value) };
}

/** Normalized syntax leaves out a function's block, which is what tells one handler from another. */
function normalizeValue(value: Node): string {
  const body = FUNCTION_TYPES.has(value.type) ? getField(value, 'body') : undefined;
  if (body?.type !== 'statement_block') return normalizeSyntax(value);
  return [getField(value, 'parameters'), ...getNamedChildren(body)].map(normalizeSyntax).join(' ');
}

const TABLE_SYNTAX: TableSyntax = {
  tableTypes: ['object', 'array'],
  normalize: normalizeValue,
  unwrap: unwrapTypeAssertions,
  splitEntry: (entry) => {
    if (entry.type === 'pair') return { key: getField(entry, 'key'), value: getField(entry, 'value') };
    if (entry.type === 'method_definition') return { key: getField(entry, 'name'), value: entry };
    return { key: entry.type === 'shorthand_property_identifier' ? entry : undefined, value: entry };
  },
  splitItemAssignment: (node) => {
    const key = node.type === 'assignment_expression' ? getField(node, 'left') : undefined;
    const value = getField(node, 'right');
    // `cart.owner = new Owner()` sets a field, while `handlers.refund = refund` adds an entry.
    const isItem =
      key?.type === 'subscript_expression' ||
      (key?.type === 'member_expression' && value !== undefined && !getField(value, 'arguments'));
    return isItem ? { key, value } : undefined;
  },
  describeCode,
};

function findDecorators(root: Node): Decorator[] {
  return findDescendants(root, ['decorator']).map((decorator) => {
    const [expression] = getNamedChildren(decorator);
    const callee = getField(expression, 'function');
    return {
      name: getDottedName(callee ?? expression) ?? [],
      span: getNodeSpan(decorator),
      normalizedSyntax: normalizeSyntax(decorator),
      hasArguments: callee !== undefined,
      effect: 'unknown',
    };
  });
}

export const javascriptRemovalSupport: RemovalSupport = {
  findFreeNames: findFreeNamesWithMarkup,
  findClasses,
  findNameUsage,
  findTableValues: (root, spans) => listTableValues(root, spans, TABLE_SYNTAX),
  findDecorators,
  findMarkupParts,
  constructorNames: ['constructor'],
};
