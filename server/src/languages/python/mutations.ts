import type { Node } from 'web-tree-sitter';
import type { Mutation } from '../../model/mutant';
import type { Span } from '../../model/text';
import { calleeOf, isErrorText, isLogCall, onlyLogs } from '../calls';
import { collectMutations, type Mutators, replace } from '../mutations';
import { field, partsOf } from '../nodes';
import { isField } from '../scopes';
import { binary, bothWays, compared, isEquality, sign } from '../operators';
import {
  becomes,
  droppedCall,
  droppedResult,
  nothing,
  number,
  placeOf,
  quoted,
  swappedArguments,
} from '../values';

/** Their arguments describe types, name a module or size a cache: no result depends on them. */
const DECLARING_CALL =
  /(^|\.)(TypeVar|TypeVarTuple|ParamSpec|NewType|TypedDict|import_module|__import__|lru_cache)$/;
const GENERIC =
  /(^|\.)(Literal|Optional|Union|Annotated|Callable|Generic|Type|List|Dict|Set|Tuple|list|dict|set|tuple)$/;
const DIRECTIVE = /^(__name__\s*==|(\w+\.)?TYPE_CHECKING$)/;

const MUTATORS: Mutators = {
  byType: {
    comparison_operator: comparisons,
    binary_operator: binary,
    boolean_operator: binary,
    augmented_assignment: binary,
    unary_operator: sign,
    not_operator: withoutNot,
    integer: number,
    float: number,
    true: becomes('False'),
    false: becomes('True'),
    none: nothing,
    string: (node) => (node.parent?.type === 'concatenated_string' ? [] : text(node, node)),
    concatenated_string: (node) => text(node, partsOf(node)[0]),
    call: swappedArguments,
  },
  byRole,
  leftAlone: (node) => isDeclaration(node) || isMessage(node) || isLogCall(node) || onlyLogs(node),
};

export function mutations(root: Node, spans: Span[], skipCalls: string[]): Mutation[] {
  return collectMutations(root, spans, skipCalls, MUTATORS);
}

function comparisons(node: Node): Mutation[] {
  const operands = partsOf(node);
  const tokens = node.children.filter((child): child is Node => child?.isNamed === false && !child.isExtra);
  return operands.flatMap((right, index) => {
    const left = operands[index - 1];
    if (!left) return [];
    const operator = tokens.filter(
      ({ startIndex }) => left.endIndex <= startIndex && startIndex < right.startIndex,
    );
    return compared(node, { left, operator, right }, '==');
  });
}

function withoutNot(node: Node): Mutation[] {
  const operand = field(node, 'argument');
  if (!operand || isEquality(operand) || node.parent?.type === 'not_operator') return [];
  return [replace(node, operand.text, bothWays(operand))];
}

function text(node: Node, firstPiece: Node | undefined): Mutation[] {
  if (isField(node, 'key')) return [];
  return quoted(node, firstPiece?.firstChild?.text ?? '"', firstPiece?.lastChild?.text ?? '"');
}

function byRole(node: Node): Mutation[] {
  const { whole, holder } = placeOf(node);
  if (!holder || node.type === 'await' || isEquality(field(node, 'argument') ?? node)) return [];
  if (holder.type === 'expression_statement' && node.type === 'call' && partsOf(holder).length === 1) {
    return droppedCall(whole, 'pass');
  }
  if (holder.type === 'return_statement' || (holder.type === 'lambda' && isField(whole, 'body'))) {
    return droppedResult(whole, 'None');
  }
  const isCondition =
    holder.type === 'if_clause' ||
    (holder.type === 'conditional_expression' ? partsOf(holder)[1] : field(holder, 'condition'))?.id ===
      whole.id;
  if (!isCondition) return [];
  const bindsTighter = whole.id !== node.id || /^(identifier|attribute|call|subscript)$/.test(node.type);
  return [replace(whole, bindsTighter ? `not ${whole.text}` : `not (${whole.text})`, bothWays(node))];
}

/** Types, docstrings and what speaks to the interpreter or to tools. */
function isDeclaration(node: Node): boolean {
  switch (node.type) {
    case 'type':
    case 'type_alias_statement':
      return true;
    case 'expression_statement':
      return partsOf(node).every(({ type }) => type.endsWith('string'));
    case 'assignment':
    case 'augmented_assignment':
      return (
        /^__(all|slots)__$/.test(field(node, 'left')?.text ?? '') ||
        /\bTypeAlias\b/.test(field(node, 'type')?.text ?? '')
      );
    case 'subscript':
      return (
        GENERIC.test(field(node, 'value')?.text ?? '') ||
        node.parent?.parent?.type === 'class_definition' ||
        isCastType(node)
      );
    case 'call':
      return DECLARING_CALL.test(calleeOf(node) ?? '');
    case 'comparison_operator':
    case 'identifier':
    case 'attribute':
      return DIRECTIVE.test(node.text);
    default:
      return isCastType(node);
  }
}

function isCastType(node: Node): boolean {
  const call = node.parent?.parent;
  return (
    !!call && /(^|\.)cast$/.test(calleeOf(call) ?? '') && partsOf(field(call, 'arguments'))[0]?.id === node.id
  );
}

function isMessage(node: Node): boolean {
  return (
    isErrorText(node) || (node.parent?.type === 'assert_statement' && partsOf(node.parent)[1]?.id === node.id)
  );
}
