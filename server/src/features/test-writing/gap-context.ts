// Works out how a test can reach a gap, and describes that in a title and comments for the new test.
import { getTestWriting } from '../function-analysis/get-test-writing';
import { querySyntax } from '../../languages/registry';
import { describePathConditions, findThrownError } from '../../languages/shared/analysis/path-conditions';
import type { TestSubject } from '../../languages/shared/test-writing/test-subject';
import { getAncestors, findDescendants, abbreviateCode } from '../../languages/shared/syntax/nodes';
import type { TestGap } from '../function-analysis/test-gap';
import { LineIndex } from '../../model/positions';
import { isNullishValue, type Value } from '../../model/runtime/value';
import { formatList, toSingleLine } from '../../model/strings';

/** Only the conditions nearest to the gap are listed. */
const MAX_CONDITIONS = 8;
const MAX_CONDITIONS_IN_QUESTION = 3;
const MAX_PHRASE_LENGTH = 50;
const MAX_RESULT_LENGTH = 24;
const ANNOTATED_ASSIGNMENT_PATTERN = /^(\w+)\??\s*:[^=]+=(?!>)/;
const IDENTIFIER_NODE_TYPES = ['identifier', 'property_identifier'];

export interface GapContext {
  /** The public function, class or constant that a test must use. */
  subject: TestSubject;
  /** The conditions that must hold on the way to the gap, outermost first. */
  conditions: string[];
  /** The error that the code throws at the gap. */
  throws: string | undefined;
  /** The smallest piece of code around the gap that contains a name, for use in a title. */
  phrase: string;
}

/** `text` is the text of the gap's file. */
export function analyzeGap({ file, range }: TestGap, text: string): Promise<GapContext> {
  const lines = new LineIndex(text);
  return querySyntax(file, text, (_language, root) => {
    const node = root.namedDescendantForIndex(lines.toOffset(range.start), lines.toOffset(range.end)) ?? root;
    const named = [node, ...getAncestors(node)].find(
      (ancestor) => findDescendants(ancestor, IDENTIFIER_NODE_TYPES).length > 0,
    );
    const phrase = (named ?? node).text.replace(ANNOTATED_ASSIGNMENT_PATTERN, '$1 =');
    return {
      subject: getTestWriting(file).findTestSubject(node),
      conditions: describePathConditions(node),
      throws: findThrownError(node),
      phrase: toSingleLine(phrase, MAX_PHRASE_LENGTH),
    };
  });
}

/** The conditions on the way to the gap, then the gap's own condition. */
export function listGapConditions(gap: TestGap, pathConditions: string[]): string[] {
  const gapCondition = getGapCondition(gap);
  if (gapCondition === undefined) return [...new Set(pathConditions)];
  // The gap's condition may repeat the last condition on the way, in other words.
  const isRepeated = extractConditionCode(gapCondition) === extractConditionCode(pathConditions.at(-1) ?? '');
  const earlier = isRepeated ? pathConditions.slice(0, -1) : pathConditions;
  return [...new Set(gapCondition ? [...earlier, gapCondition] : earlier)];
}

/** The gap's place, and the last conditions on the way to it. */
export function describeWayToGap(gap: TestGap, context: GapContext): string {
  const conditions = listGapConditions(gap, context.conditions).slice(-MAX_CONDITIONS_IN_QUESTION);
  return `${gap.file}:${gap.range.start.line}${conditions.length > 0 ? `, where ${formatList(conditions)}` : ''}`;
}

/** The last condition that holds in any test which closes the gap, as part of a title. */
export function describeCondition(gap: TestGap, { conditions }: GapContext): string | undefined {
  const condition = listGapConditions(gap, conditions).at(-1);
  if (!condition) return undefined;
  const conjunction = condition.endsWith('` is false') ? 'unless' : 'when';
  return collapseToOneLine(
    `${conjunction} ${condition.replace(/` is (true|false)$/, '')}`.replaceAll('`', ''),
  );
}

/** A value as part of a title. Undefined if it is too long for that. */
export function describeResult(value: Value): string | undefined {
  if (value.kind === 'text')
    return /^([ .+-]*\w[\w .+-]*)?$/.test(value.value) && value.value.length <= MAX_RESULT_LENGTH
      ? value.value.trim() || 'an empty string'
      : undefined;
  if ('items' in value && value.items.length === 0) return `an empty ${value.kind}`;
  if (value.kind === 'map' && value.entries.length === 0) return 'no entries';
  if (value.kind === 'code') return isNullishValue(value) ? value.text : undefined;
  return 'value' in value ? String(value.value) : undefined;
}

/** Recognizes the first comment of `describeTestGoal`, with which a skeleton starts. */
export const hasGoalComment = (code: string): boolean => /(#|\/\/) Reach \S+:\d+/.test(code);

export function describeTestGoal(gap: TestGap, context: GapContext): { title: string; comments: string[] } {
  const { subject, conditions: pathConditions, phrase } = context;
  const conditions = listGapConditions(gap, pathConditions);
  const shown = conditions.slice(-MAX_CONDITIONS);

  const place = `${gap.file}:${gap.range.start.line}${subject.inner ? `, in \`${subject.inner}\`` : ''}`;
  const comments = [
    `Reach ${place}${shown.length > 0 ? ', where:' : '.'}`,
    ...(shown.length < conditions.length ? ['- the earlier guards let it pass'] : []),
    ...shown.map((condition) => `- ${condition}`),
  ];
  if (gap.code === 'surviving-mutant') {
    const { original, replacement, condition, hint } = gap.mutant;
    comments.push(
      `It must fail when \`${abbreviateCode(original)}\` becomes \`${abbreviateCode(replacement)}\`.`,
      ...(condition ? [] : [hint]),
    );
  }

  const fileStem = gap.file.replace(/^.*\/|\.\w+$/g, '');
  const name = [subject.name ?? fileStem, subject.member].filter(Boolean).join('.');
  return {
    title: collapseToOneLine(
      `${name} ${gap.code === 'surviving-mutant' && !gap.mutant.condition ? `depends on ${phrase}` : (describeCondition(gap, context) ?? 'gives the expected result')}`.replaceAll(
        '`',
        '',
      ),
    ),
    comments: comments.map(collapseToOneLine),
  };
}

function getGapCondition(gap: TestGap): string | undefined {
  if (gap.code === 'untaken-branch') return gap.condition;
  return gap.code === 'surviving-mutant' && gap.mutant.condition ? `\`${gap.mutant.condition}\`` : undefined;
}

function extractConditionCode(condition: string): string {
  return /`(?:not |!)?(.*)`/.exec(condition)?.[1] ?? condition;
}

/** A line break from the user's code would end a comment or a string, and run as code. */
function collapseToOneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ');
}
