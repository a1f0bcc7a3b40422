// Says where probes go in JavaScript, as text to put before and after a span without moving any line.
import type { Node } from 'web-tree-sitter';
import type { TextProbePlacement, TextWrap } from '../../../model/statement';
import type { Span } from '../../../model/positions';
import {
  getAncestors,
  findDescendants,
  getField,
  getNamedChildren,
  getNodeSpan,
} from '../../shared/syntax/nodes';
import { isReactiveStatement } from '../syntax/macros';

/** Stands for the call that reports a probe. `instrumentSource` fills it in. */
export const HIT_PLACEHOLDER = '\0hit';
/** Stands for a call that cancels the next hit of the same probe. */
export const SKIP_PLACEHOLDER = '\0skip';

/** The nesting order of wraps around the same node. A lower depth goes outside. */
export const WRAP_DEPTH = {
  implicitElse: 0,
  branch: 1,
  statement: 2,
  loopEnd: 3,
  statementSwitch: 4,
  guard: 5,
  expression: 6,
  operand: 7,
  switch: 8,
};

const createTextPlacement = (...wraps: TextWrap[]): TextProbePlacement => ({ kind: 'text', wraps });

/** The node of a statement without a semicolon includes a trailing comment, in which a closing brace must not land. */
function findCodeEnd(node: Node): number {
  let last = node.lastChild;
  while (last?.isExtra) last = last.previousSibling;
  return last ? findCodeEnd(last) : node.endIndex;
}

const wrapNode = (node: Node, before: string, after: string, depth: number): TextWrap => ({
  span: { start: node.startIndex, end: findCodeEnd(node) },
  before,
  after,
  depth,
});

/** Inserts `text` at `offset`, before any probe of the statement that starts there. */
const createInsertionWrap = (offset: number, text: string): TextWrap => ({
  span: { start: offset, end: Infinity },
  before: text,
  after: '',
  depth: 0,
});

const BLOCK_TYPES = new Set(['program', 'statement_block', 'switch_case', 'switch_default']);
const LOOP_TYPES = ['for_statement', 'for_in_statement', 'while_statement', 'do_statement'];

/** A label must stay next to its loop. */
function includeLabels(statement: Node): Node {
  return statement.parent?.type === 'labeled_statement' ? includeLabels(statement.parent) : statement;
}

export function probeStatement(statement: Node): TextProbePlacement {
  const node = includeLabels(statement);
  const isInBlock = BLOCK_TYPES.has(node.parent?.type ?? '');
  return createTextPlacement(
    isInBlock
      ? wrapNode(node, `${HIT_PLACEHOLDER};`, '', WRAP_DEPTH.statement)
      : wrapNode(node, `{${HIT_PLACEHOLDER};`, '}', WRAP_DEPTH.statement),
  );
}

export function probeBlockEntry(body: Node): TextProbePlacement {
  return createTextPlacement(wrapNode(body, `{${HIT_PLACEHOLDER};`, '}', WRAP_DEPTH.branch));
}

/** Whether the node is a string such as `'use strict'` at the start of a file or function. */
export function isDirective(node: Node): boolean {
  if (node.type !== 'expression_statement' || node.firstNamedChild?.type !== 'string') return false;
  let previous = node.previousNamedSibling;
  while (previous && (previous.isExtra || previous.type === 'hash_bang_line')) {
    previous = previous.previousNamedSibling;
  }
  return !previous || isDirective(previous);
}

export function probeFunctionEntry(body: Node): TextProbePlacement {
  const directive = getNamedChildren(body).findLast(isDirective);
  return createTextPlacement(
    createInsertionWrap(directive ? findCodeEnd(directive) : body.startIndex + 1, `;${HIT_PLACEHOLDER};`),
  );
}

/** Directives must stay first, so the probe of a directive goes after the last one. */
export function probeAfterDirectives(directive: Node): TextProbePlacement {
  const last = getNamedChildren(directive.parent).findLast(isDirective) ?? directive;
  return createTextPlacement(createInsertionWrap(findCodeEnd(last), `;${HIT_PLACEHOLDER};`));
}

export function probeExpression(expression: Node): TextProbePlacement {
  return probeExpressionSpan(getNodeSpan(expression));
}

export function probeExpressionSpan(span: Span): TextProbePlacement {
  return createTextPlacement({
    span,
    before: `(${HIT_PLACEHOLDER},`,
    after: ')',
    depth: WRAP_DEPTH.expression,
  });
}

export function probeNonNullish(object: Node): TextProbePlacement {
  return createTextPlacement(
    wrapNode(object, `((value)=>(value!=null&&${HIT_PLACEHOLDER},value))(`, ')', WRAP_DEPTH.operand),
  );
}

/** Reports that the value, if it is a function, was called. Any other value counts as used at once. */
export function probeValueCalled(value: Node): TextProbePlacement {
  const key = value.type === 'shorthand_property_identifier' ? `${value.text}:` : '';
  const traps = ['apply', 'construct'].map(
    (trap) => `${trap}:(...args)=>(hit(),Reflect[${JSON.stringify(trap)}].apply(null,args))`,
  );
  const watch = `((value,hit)=>typeof value==="function"?new Proxy(value,{${traps.join()}}):(hit(),value))`;
  return createTextPlacement(
    wrapNode(value, `${key}${watch}(`, `,()=>${HIT_PLACEHOLDER})`, WRAP_DEPTH.operand),
  );
}

const appendStaticBlock = (field: Node, code: string): TextProbePlacement =>
  createTextPlacement(wrapNode(field, '', `;static{${code}}`, WRAP_DEPTH.statement));

export function probeStaticFieldRead(field: Node, name: string): TextProbePlacement {
  const accessors = `get(){${HIT_PLACEHOLDER};return value},set(next){value=next}`;
  return appendStaticBlock(
    field,
    `let value=this.${name};Object.defineProperty(this,"${name}",{${accessors},enumerable:true,configurable:true})`,
  );
}

export function probeStaticFieldNotInherited(field: Node, name: string): TextProbePlacement {
  return appendStaticBlock(field, `"${name}" in Object.getPrototypeOf(this)||${HIT_PLACEHOLDER}`);
}

export function probeImplicitElse(consequence: Node): TextProbePlacement {
  return createTextPlacement(
    wrapNode(consequence, '{', `}else{${HIT_PLACEHOLDER}}`, WRAP_DEPTH.implicitElse),
  );
}

/** Reports that the loop's condition ended it. A `break` out of the loop is given a label that jumps past the probe. */
export function probeLoopEnd(loop: Node): TextProbePlacement {
  const name =
    loop.parent?.type === 'labeled_statement' && !isReactiveStatement(loop)
      ? getField(loop.parent, 'label')?.text
      : undefined;
  const suffix = `_ended${loop.startIndex}`;
  const label = `${name ?? ''}${suffix}`;
  const redirects = findDescendants(loop, ['break_statement']).flatMap((jump) => {
    const target = getField(jump, 'label');
    if (target) return target.text === name ? [wrapNode(target, '', suffix, WRAP_DEPTH.expression)] : [];
    const exited = getAncestors(jump).find(
      ({ type }) => type === 'switch_statement' || LOOP_TYPES.includes(type),
    );
    return exited?.id === loop.id && jump.firstChild
      ? [wrapNode(jump.firstChild, '', ` ${label}`, WRAP_DEPTH.expression)]
      : [];
  });
  return createTextPlacement(
    wrapNode(
      isReactiveStatement(loop) ? loop : includeLabels(loop),
      `${label}:{`,
      `;${HIT_PLACEHOLDER}}`,
      WRAP_DEPTH.loopEnd,
    ),
    ...redirects,
  );
}

/** Falling through from the case above cancels the hit, since this case did not match. */
export function probeSwitchCase(clause: Node): TextProbePlacement {
  const colon = clause.children.find((child) => child?.type === ':') ?? clause;
  const isFirst = getNamedChildren(clause.parent)[0]?.id === clause.id;
  return createTextPlacement(
    ...(isFirst ? [] : [wrapNode(clause, `;${SKIP_PLACEHOLDER};`, '', WRAP_DEPTH.branch)]),
    createInsertionWrap(colon.endIndex, `${HIT_PLACEHOLDER};`),
  );
}

export function probeImplicitDefault(switchBody: Node): TextProbePlacement {
  return createTextPlacement(
    createInsertionWrap(switchBody.startIndex + 1, `default:${HIT_PLACEHOLDER};break;`),
  );
}
