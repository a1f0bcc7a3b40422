// Lists the event handlers and elements in JSX, and the event handlers in the markup of a component.
import type { Node } from 'web-tree-sitter';
import { flattenStatements, type Statement } from '../../../model/statement';
import type { MarkupPart } from '../../shared/removals/removal-support';
import { findDescendants, getAncestors, getNamedChildren, getNodeSpan } from '../../shared/syntax/nodes';
import { findHandledEvent } from '../analysis/expression-branches';
import { probeExpression, probeValueCalled } from '../analysis/probe-placement';
import { findComponent } from '../components/component';
import { sliceSpan } from '../components/markup';
import { FUNCTION_TYPES } from '../syntax/function-nodes';
import { normalizeSyntax } from '../syntax/normalize-syntax';

const CONDITIONAL_PARENT = /^(ternary_expression|binary_expression|arrow_function)$/;

function readElement(element: Node): MarkupPart {
  const parent = getAncestors(element).find(({ type }) => type !== 'parenthesized_expression');
  return {
    span: getNodeSpan(element),
    code: normalizeSyntax(element),
    placement: CONDITIONAL_PARENT.test(parent?.type ?? '') ? probeExpression(element) : undefined,
    isBranch: true,
  };
}

function readHandler(braces: Node): MarkupPart[] {
  const [value] = getNamedChildren(braces);
  const event = value && findHandledEvent(value);
  if (!event) return [];
  return [
    {
      event,
      span: getNodeSpan(value),
      code: normalizeSyntax(value),
      placement: probeValueCalled(value),
      isBranch: FUNCTION_TYPES.has(value.type),
    },
  ];
}

export function findMarkupParts(root: Node, statements: Statement[]): MarkupPart[] {
  const text = findComponent(root)?.text ?? '';
  const inComponent = flattenStatements(statements)
    .flatMap(({ category, branches }) => (category === 'handler' ? branches : []))
    .flatMap(({ event, span, placement }) =>
      event ? { event, span, placement, code: sliceSpan(text, span).replace(/\s/g, ''), isBranch: true } : [],
    );
  return [
    ...inComponent,
    ...findDescendants(root, ['jsx_expression']).flatMap(readHandler),
    ...findDescendants(root, ['jsx_element', 'jsx_self_closing_element']).map(readElement),
  ];
}
