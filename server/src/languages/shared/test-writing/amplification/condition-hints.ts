// Reads the conditions of a function, to find out which of a test's values are worth changing, and to what.
// It reads both the Python and the JavaScript grammar.
import type { Node } from 'web-tree-sitter';
import { containsSpan, type Span } from '../../../../model/positions';
import {
  codeValue,
  isNullishValue,
  numberValue,
  textValue,
  type Value,
} from '../../../../model/runtime/value';
import { findAssignments, findOnlyValue } from '../../analysis/test-table';
import { getArgumentNodes, getNameChain, getStringContent } from '../../syntax/call-parts';
import {
  findDescendants,
  getAncestors,
  getField,
  getNamedChildren,
  getNodeSpan,
  unwrapParentheses,
} from '../../syntax/nodes';
import { createExampleText, findExampleText, UNKNOWN_TEXT } from '../example-text';
import { parseLiteralValue } from '../parse-value';
import { mentionsName } from './seed-syntax';

export interface ConditionHint {
  /** The name of a parameter, an attribute or a function, or the key of an entry. */
  key: string;
  /** The name before it, as `user` is in `user.name`. */
  owner?: string;
  /** Whether the key is read as a string, as that of a request's parameter is. */
  isEntry?: boolean;
  /** It names a class, or a variable that the code sets itself, and so is no key of its input. */
  isLocal?: boolean;
  /** It is one of a form's fields, which must all be given. */
  isFormField?: boolean;
  /** For a call: the names that it is made by, such as `user`, `is_admin`. */
  callee?: string[];
  /** The values that may change the condition's result. */
  values: Value[];
  /** The lengths that may, if the condition is about the value's length. */
  lengths?: number[];
  /** 0 for the condition nearest to the gap, 1 for the others on the way, and 2 for the rest of the function. */
  distance: number;
}

type HintKey = Pick<ConditionHint, 'key' | 'owner' | 'isEntry' | 'isLocal' | 'callee'> & {
  isLength?: boolean;
};

/** A hint has an example that fits its key in this one's place. */
const ANY_TEXT = textValue('text');
const UNKNOWN = textValue(UNKNOWN_TEXT);
const TRUTH_VALUES: Value[] = [
  { kind: 'boolean', value: true },
  { kind: 'boolean', value: false },
  ANY_TEXT,
  textValue(''),
  numberValue(1),
  numberValue(0),
  { kind: 'list', items: [] },
];
const ANY_AMOUNT = [0, 1, 1000].map(numberValue);
const COMPARISON_OPERATOR = /^([<>]=?|[=!]==?|in|not in|is|is not|not)$/;
const CONDITIONAL = [
  'if_statement',
  'elif_clause',
  'while_statement',
  'ternary_expression',
  'conditional_expression',
  'boolean_operator',
  'binary_expression',
  'for_statement',
  'for_in_statement',
  'switch_statement',
  'match_statement',
  'if_clause',
];
const MAX_DEPTH = 3;
const VUE_IMPORT = /\bfrom ['"]vue['"]/;

/** A member of an enum, or a constant of a class: `Status.PAID`, `Order.Status.PAID`, and in TypeScript `Status.Paid`. */
export const isNamedConstant = ({ type, text }: Node): boolean =>
  /^(attribute|member_expression)$/.test(type) && /^([A-Z][a-z]\w*\.)+[A-Z]\w*$/.test(text);

const isLogic = (node: Node): boolean =>
  /^(and|or|&&|\|\||\?\?)$/.test(getField(node, 'operator')?.type ?? '');

/** The expression that decides which way `node` goes. */
function getCondition(node: Node): Node | undefined {
  if (node.type === 'conditional_expression') return getNamedChildren(node)[1];
  if (node.type === 'if_clause') return getNamedChildren(node)[0];
  if (/_(operator|expression)$/.test(node.type) && node.type !== 'ternary_expression')
    return isLogic(node) ? getField(node, 'left') : undefined;
  return ['condition', 'right', 'value', 'subject'].map((name) => getField(node, name)).find(Boolean);
}

/** The value that a variable is given in its function, or else in its module. */
function findDefinition(variable: Node): Node | undefined {
  const scopes = getAncestors(variable).filter(({ type, parent }) => !parent || /function|method/.test(type));
  return scopes.map((scope) => findOnlyValue(variable.text, scope)).find(Boolean);
}

const isReassigned = (variable: Node): boolean =>
  getAncestors(variable).some(
    (scope) => /function|method/.test(scope.type) && findAssignments(variable.text, scope).length > 1,
  );

const isLoopVariable = (variable: Node): boolean =>
  getAncestors(variable).some((loop) => {
    const pattern = /^for(_in)?_statement$/.test(loop.type) ? getField(loop, 'left')?.text : undefined;
    return pattern !== undefined && !pattern.includes('{') && mentionsName(pattern, variable.text);
  });

/** The names under which a test could give `expression` a value. */
function listKeys(expression: Node | undefined, depth = 0): HintKey[] {
  const node = expression && unwrapParentheses(expression);
  if (!node || depth > MAX_DEPTH) return [];
  const follow = (inner: Node | undefined): HintKey[] => listKeys(inner, depth + 1);
  if (node.type === 'identifier') {
    const definition = findDefinition(node);
    return [
      {
        key: node.text,
        isLocal:
          definition !== undefined ||
          isReassigned(node) ||
          isLoopVariable(node) ||
          /^[A-Z][a-z]/.test(node.text),
      },
      ...follow(definition),
    ];
  }
  const [key = '', owner] = getNameChain(node).reverse();
  if (/^(attribute|member_expression)$/.test(node.type)) {
    const inObject = follow(getField(node, 'object'));
    if (/^(length|size)$/.test(key)) return inObject.map((each) => ({ ...each, isLength: true }));
    if (key !== 'value') return [{ key, owner }];
    const isRef = getField(node, 'object')?.type === 'identifier' && VUE_IMPORT.test(node.tree.rootNode.text);
    return isRef ? inObject : [...inObject, { key, owner }];
  }
  const index = getField(node, 'subscript') ?? getField(node, 'index');
  const [first] = getArgumentNodes(node);
  const entry = getStringContent(index ?? (/^(get|getlist|pop|has|header)$/.test(key) ? first : undefined));
  if (entry) return /^[\w .-]+$/.test(entry) ? [{ key: entry, isEntry: true }] : [];
  if (!/^call(_expression)?$/.test(node.type)) return getNamedChildren(node).flatMap(follow);
  if (/^(ref|computed|useState|useRef)$/.test(key)) return follow(first);
  if (key === 'len') return follow(first).map((each) => ({ ...each, isLength: true }));
  return [
    { key, owner, callee: getNameChain(node) },
    ...follow(getField(getField(node, 'function'), 'object')),
    ...getArgumentNodes(node).flatMap(follow),
  ];
}

function readConstant(node: Node): Value | undefined {
  if (isNamedConstant(node)) return codeValue(node.text);
  const definition = node.type === 'identifier' ? findDefinition(node) : node;
  const value = definition && parseLiteralValue(definition);
  return value && (value.kind !== 'code' || isNullishValue(value)) ? value : undefined;
}

/** A constant, and a value on each side of it. */
function listValuesAround(constant: Value): Value[] {
  if (constant.kind === 'number') return [0, 1, -1].map((offset) => numberValue(constant.value + offset));
  if (constant.kind === 'text') return [constant, UNKNOWN];
  if (constant.kind === 'map') return [...constant.entries.map(([key]) => key), UNKNOWN];
  if ('items' in constant && constant.items.length > 0) return [...constant.items, UNKNOWN];
  return [constant, ...TRUTH_VALUES];
}

function createHints(operand: Node | undefined, values: Value[]): Omit<ConditionHint, 'distance'>[] {
  // What `typeof` is compared with is no value of its operand.
  if (operand?.firstChild?.type === 'typeof') return createHints(getField(operand, 'argument'), TRUTH_VALUES);
  const amounts = values.flatMap((value) => (value.kind === 'number' && value.value >= 0 ? value.value : []));
  return listKeys(operand).map(({ isLength, ...key }) =>
    isLength
      ? { ...key, values: [], lengths: amounts }
      : {
          ...key,
          values: values.map((value) => (value === ANY_TEXT ? textValue(createExampleText(key.key)) : value)),
        },
  );
}

function readCondition(condition: Node | undefined, depth = 0): Omit<ConditionHint, 'distance'>[] {
  const node = condition && unwrapParentheses(condition);
  if (!node || depth > MAX_DEPTH) return [];
  const parts = getNamedChildren(node);
  const isNegation = node.type === 'not_operator' || node.firstChild?.type === '!';
  if (isLogic(node) || isNegation || node.type === 'expression_statement')
    return parts.flatMap((part) => readCondition(part, depth));

  const operator = node.child(1)?.type ?? '';
  if (parts.length > 1 && COMPARISON_OPERATOR.test(operator)) {
    const member = /in$|^not$/.test(operator) ? getStringContent(parts[0]) : undefined;
    const asEntry = member
      ? [{ key: member, isEntry: true, values: [textValue(findExampleText(member) ?? '1')] }]
      : [];
    const values = parts.flatMap((part) => readConstant(part) ?? []).flatMap(listValuesAround);
    const variables = parts.filter((part) => !readConstant(part));
    // Two variables can be given the same text.
    const shared = /=/.test(operator)
      ? [textValue(createExampleText(listKeys(variables.at(-1))[0]?.key ?? 'value'))]
      : [];
    const guesses = [...(/[<>]/.test(operator) ? [] : [...shared, UNKNOWN]), ...ANY_AMOUNT];
    return [
      ...asEntry,
      ...variables.flatMap((part) => createHints(part, values.length > 0 ? values : guesses)),
    ];
  }
  // The cases of a `switch` are its values, and so is what a string is searched for.
  const holder = /^(switch|match)_statement$/.test(condition.parent?.type ?? '')
    ? getField(condition.parent, 'body')
    : undefined;
  const cases = getNamedChildren(holder).flatMap((each) => getNamedChildren(each).slice(0, 1));
  const searched = /^(starts[wW]ith|ends[wW]ith|includes)$/.test(getNameChain(node).at(-1) ?? '')
    ? [...getArgumentNodes(node), ...getNamedChildren(getField(node, 'function')).slice(0, 1)]
    : [];
  const constants = [...cases, ...searched].flatMap(
    (each) => readConstant(each.type === 'case_pattern' ? (each.firstNamedChild ?? each) : each) ?? [],
  );
  // A prefix such as `image/` is no value by itself.
  const completed = constants.flatMap((constant) =>
    searched.length > 0 && constant.kind === 'text' && /\w[/:-]$/.test(constant.value)
      ? textValue(`${constant.value}test`)
      : constant,
  );
  const defined = node.type === 'identifier' ? readCondition(findDefinition(node), depth + 1) : [];
  return [
    ...createHints(node, constants.length > 0 ? completed.flatMap(listValuesAround) : TRUTH_VALUES),
    ...defined,
  ];
}

/** The hints of the code in `scope`, nearest to `gap` first. */
export function findConditionHints(root: Node, scope: Span, gap: Span): ConditionHint[] {
  const isInScope = (node: Node): boolean => containsSpan(scope, getNodeSpan(node));
  const own = root.namedDescendantForIndex(gap.start, gap.end) ?? root;
  const enclosing = [own, ...getAncestors(own)].filter(isInScope);
  const onTheWay = enclosing
    .filter(({ type }) => CONDITIONAL.includes(type))
    .flatMap((node) => getCondition(node) ?? []);
  // A comparison that decides no branch can still be a mutant's place, and markup has no node around its conditions.
  const ownExpression = enclosing
    .filter(({ type }) => /comparison|binary|boolean|^not_|unary/.test(type))
    .at(-1);
  const isInMarkup =
    enclosing.at(-1)?.type !== 'function_definition' &&
    own.endIndex - own.startIndex <= gap.end - gap.start &&
    !own.type.endsWith('_statement');
  const nearest = [ownExpression ?? (isInMarkup ? own : undefined), onTheWay[0]];
  const all = findDescendants(root, CONDITIONAL).filter(isInScope);
  const guards = all
    .filter(({ type, endIndex }) => type === 'if_statement' && endIndex <= gap.start)
    .reverse();
  const entries = findDescendants(root, ['subscript', 'subscript_expression', 'call', 'call_expression'])
    .filter(isInScope)
    .flatMap((node) => createHints(node, [ANY_TEXT]).filter(({ isEntry }) => isEntry));

  const groups = [nearest, [...onTheWay.slice(1), ...guards.map(getCondition)], all.map(getCondition)];
  const hints = [
    ...groups.flatMap((conditions, distance) =>
      conditions.flatMap((each) => readCondition(each)).map((hint) => ({ ...hint, distance })),
    ),
    ...entries.map((hint) => ({ ...hint, distance: 2 })),
  ];
  const seen = new Set<string>();
  return hints.filter((hint) => {
    const key = JSON.stringify({ ...hint, distance: 0 });
    return hint.key !== '' && !seen.has(key) && seen.add(key);
  });
}

/** The errors, as the source names them, that the handlers around `gap` catch. Empty names stand for any error. */
export function findHandledErrors(root: Node, gap: Span): string[] {
  const own = root.namedDescendantForIndex(gap.start, gap.end) ?? root;
  return [own, ...getAncestors(own)]
    .filter(({ type }) => /^(except|catch)_clause$/.test(type))
    .map((handler) =>
      handler.type === 'except_clause' ? (/^except\*?\s*\(?\s*([\w.]*)/.exec(handler.text)?.[1] ?? '') : '',
    );
}

/** The calls whose errors the nearest handler around `gap` catches, each as its chain of names. */
export function findGuardedCalls(root: Node, gap: Span): string[][] {
  const own = root.namedDescendantForIndex(gap.start, gap.end) ?? root;
  const body = getField(
    [own, ...getAncestors(own)].find(({ type }) => type === 'except_clause')?.parent,
    'body',
  );
  return body ? findDescendants(body, ['call']).map(getNameChain) : [];
}
