// Collects the numbers, strings, property names and comparisons in a function's source, from which the input
// search builds likely inputs. It reads both the Python and the JavaScript grammar.
import type { Node } from 'web-tree-sitter';
import { containsSpan, type Span } from '../../../model/positions';
import type { Value } from '../../../model/runtime/value';
import { isErrorMessage, isLogCall } from '../syntax/call-kinds';
import { includeMinusSign } from '../syntax/signed-literal';
import { inferParameterValues } from './infer-value';
import { unescapeString, parseValue } from './parse-value';
import { getAncestors, findDescendants, getField, getNamedChildren, getNodeSpan } from '../syntax/nodes';

export interface InputHints {
  numbers: number[];
  texts: string[];
  /** The names of the properties that the function reads. */
  keys: string[];
  /** For a parameter, an object with the properties that the function reads. */
  objects: Map<string, Value>;
  /** The operands of each comparison. */
  comparisons: Span[][];
  /** The variables that are used as numbers, unless the function looks for booleans. */
  numericNames: string[];
  /** The function asks what type its values have, or whether they are there, so one of another type may matter. */
  checksTypes: boolean;
  checksForNull: boolean;
}

export const NO_INPUT_HINTS: InputHints = {
  numbers: [],
  texts: [],
  keys: [],
  objects: new Map(),
  comparisons: [],
  numericNames: [],
  checksTypes: false,
  checksForNull: false,
};

const MAX_HINT_LENGTH = 40;
const COMPARISON_OPERATOR = /^([<>]=?|[=!]==?|in)$/;

const NUMERIC_OPERATOR = /^([<>]=?|[-*/%]|\*\*|\/\/)$/;
const TYPE_CHECK =
  /\b(isinstance|issubclass|callable|hasattr|typeof|instanceof|is[A-Z_]\w*\(|TypeError|AttributeError|type\()/;
const BOOLEAN_CHECK = /\bis (not )?(True|False)\b|\bisinstance\([^)]*\bbool\b/;
const NULL_CHECK = /\b(None|null|undefined|not|or)\b|!\w|\?[?.]|\|\||\bif \(?[\w$.]+[:)]/;

const isMessageString = (node: Node): boolean =>
  node.parent?.type === 'expression_statement' ||
  [node, ...getAncestors(node).slice(0, 3)].some(
    (ancestor) => isErrorMessage(ancestor) || isLogCall(ancestor),
  );

/** Returns the literal text in a regular expression, which an input may need in order to match. */
function extractRegexLiterals(pattern: string): string[] {
  const literalText = pattern
    .replace(/\\[A-Za-z]|\(\?<?[:=!]|\{[\d,]*\}|\w-\w/g, ' ')
    .replace(/\\(.)|[\^$*+?.|()[\]]/g, (_, kept?: string) => kept ?? ' ');
  return literalText.split(' ').filter(Boolean);
}

/** Returns a string's value, or its fixed pieces if it is interpolated. */
function readStringPieces(literal: Node): string[] {
  const pieces = findDescendants(literal, ['string_content', 'string_fragment']);
  const value = parseValue(literal);
  return value.kind === 'text' && pieces.length <= 1
    ? [value.value]
    : pieces.map(({ text }) => unescapeString(text));
}

/** Reads the code in `spans`, and the module's constants that this code uses. */
export function findInputHints(root: Node, spans: Span[]): InputHints {
  const enclosing = spans.flatMap(({ start, end }) => root.namedDescendantForIndex(start, end) ?? []);
  const findInSpans = (types: string[]): Node[] =>
    enclosing
      .flatMap((node) => findDescendants(node, types))
      .filter((node) => spans.some((span) => containsSpan(span, getNodeSpan(node))));
  const names = new Set(findInSpans(['identifier']).map(({ text }) => text));
  const constants = getNamedChildren(root)
    .flatMap((statement) => getNamedChildren(getField(statement, 'declaration') ?? statement))
    .filter(
      (declaration) =>
        /^(assignment|variable_declarator)$/.test(declaration.type) && !declaration.text.includes('=>'),
    )
    .filter((declaration) =>
      names.has((getField(declaration, 'left') ?? getField(declaration, 'name'))?.text ?? ''),
    );
  const findWithConstants = (types: string[]): Node[] => [
    ...findInSpans(types),
    ...constants.flatMap((declaration) => findDescendants(declaration, types)),
  ];

  const numbers = findWithConstants(['integer', 'float', 'number']).flatMap((node) => {
    const value = parseValue(includeMinusSign(node));
    return value.kind === 'number' ? value.value : [];
  });
  const texts = findWithConstants(['string', 'template_string'])
    .filter((node) => !isMessageString(node))
    .flatMap(readStringPieces);
  const patterns = findWithConstants(['regex_pattern']).flatMap(({ text }) => extractRegexLiterals(text));
  const keys = findInSpans(['property_identifier', 'shorthand_property_identifier_pattern'])
    .filter(
      (node) => getField(node.parent?.parent, 'function')?.id !== node.parent?.id && node.text !== 'length',
    )
    .map(({ text }) => text);
  const comparisons = findInSpans(['comparison_operator', 'binary_expression'])
    .filter(
      (node) =>
        node.type === 'comparison_operator' ||
        COMPARISON_OPERATOR.test(getField(node, 'operator')?.type ?? ''),
    )
    .map((node) => getNamedChildren(node).map(getNodeSpan));
  const numericNames = findInSpans(['identifier'])
    .filter(({ parent }) => NUMERIC_OPERATOR.test(parent?.child(1)?.type ?? ''))
    .map(({ text }) => text);
  const code = enclosing.map(({ text }) => text).join('\n');
  return {
    numericNames: BOOLEAN_CHECK.test(code) ? [] : numericNames,
    checksTypes: TYPE_CHECK.test(code),
    checksForNull: NULL_CHECK.test(code),
    numbers: [...new Set(numbers)],
    texts: [...new Set([...texts, ...patterns])].filter(
      ({ length }) => length > 0 && length <= MAX_HINT_LENGTH,
    ),
    keys: [...new Set(keys)],
    objects: new Map(enclosing.flatMap(inferParameterValues)),
    comparisons,
  };
}
