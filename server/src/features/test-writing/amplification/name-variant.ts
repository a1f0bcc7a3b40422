// Names the test of a variant: its subject, what it checks, and what it was given.
import type {
  Assertion,
  VariantExpectation,
} from '../../../languages/shared/test-writing/amplification/test-variant';
import { HTTP_METHODS } from '../../../languages/shared/test-writing/amplification/vary-request';
import type { TestSubject } from '../../../languages/shared/test-writing/test-subject';
import type { TrialRecord } from '../../../model/runtime/trial-protocol';
import { isNullishValue } from '../../../model/runtime/value';
import { analyzeGap, describeCondition, describeResult } from '../gap-context';
import type { Candidate } from './choose-seeds';
import type { AmplificationGoal } from './plan-amplification';
import { getLastName } from './edit-steps';

const MAX_CONDITION_LENGTH = 40;
const HEADER_READING = /^\w+(?:\.headers(?:\.get)?)?[[(]['"]([\w-]+)['"][\])]$/;
/** Up to five words that a sentence or a label consists of. Anything else would be garbled in a name. */
const SHORT_PHRASE = /^\W*((?:\d+ )?[A-Za-z][A-Za-z\d]+(?: [A-Za-z\d]+){0,4})\s*(?:$|[.:!?,"(])/;

function describeText(text: string, isNegated: boolean): string | undefined {
  const phrase = SHORT_PHRASE.exec(text)?.[1];
  return phrase && `${isNegated ? 'does not show' : 'shows'} ${phrase}`;
}

/** Undefined if nothing short and true can be said. `responses` are the variables that hold one. */
function describeAssertion(assertion: Assertion, responses: string[]): string | undefined {
  const { expression } = assertion;
  const name = getLastName(expression.replace(/\(\)$/, ''));
  if (assertion.kind === 'called')
    return `${assertion.count === 0 ? 'does not call' : 'calls'} ${name.replace(/Spy$/, '')}`;
  if (/^location$/i.test(name)) return 'redirects';
  const isOfResponse = responses.some((response) => expression.replace('await ', '').startsWith(response));
  const header = isOfResponse ? HEADER_READING.exec(expression)?.[1] : undefined;
  if (header) return `sends ${header}`;
  if (assertion.kind !== 'equals') return describeText(assertion.text, assertion.isNegated);
  const value = describeResult(assertion.value);
  if (/^status_?(code)?$/i.test(name) && isOfResponse) return undefined;
  if (expression.includes('emitted('))
    return `${isNullishValue(assertion.value) ? 'does not emit' : 'emits'} ${name}`;
  if (/error\W*message$/i.test(expression)) return 'throws';
  if (assertion.prepare) return `sets ${name}${value === undefined ? '' : ` to ${value}`}`;
  if (isOfResponse && /^(json|body|data|content|decode|text)$/.test(name))
    return value && `responds with ${value}`;
  if (/^(textContent|text)$/.test(name)) return value && `shows ${value}`;
  if (/^(result|actual|value)\d*$/.test(expression)) return value && `returns ${value}`;
  if (/^len\(|\.length$|\.count\(\)$/.test(expression)) return `gives ${value ?? ''} items`;
  return value === undefined ? `sets ${name}` : `gives ${name} ${value}`;
}

function describeOutcome(expectation: VariantExpectation, record: TrialRecord | undefined): string {
  if (expectation.kind === 'raises') return 'fails';
  const statuses = (record?.observations ?? []).flatMap((each) =>
    each.type === 'value' && each.isStatusCode && each.value.kind === 'number'
      ? { response: each.expression.replace(/\.\w+$/, ''), code: each.value.value }
      : [],
  );
  const responses = statuses.map(({ response }) => response);
  const { code } =
    statuses.findLast(({ response }) =>
      expectation.assertions.some(({ expression }) => expression.includes(response)),
    ) ?? {};
  if (code !== undefined && code >= 400) return `responds with ${code}`;
  const described = expectation.assertions.map((each) => describeAssertion(each, responses)).find(Boolean);
  if (described !== undefined || code === undefined) return described ?? 'gives the expected result';
  return code >= 300 ? 'redirects' : 'succeeds';
}

/** A method such as `post` or `__call__` says nothing without its class. */
function nameSubject({ name, member, inner, isRendered }: TestSubject): string | undefined {
  if (inner && !isRendered) return inner;
  if (member?.startsWith('__')) return name;
  return member && HTTP_METHODS.includes(member) ? `${name ?? ''} ${member}` : (member ?? name);
}

/** What the variant's edits gave the test, or else the condition that it meets. */
async function describeScenario(
  { labels }: Candidate,
  { gap }: AmplificationGoal,
  sourceText: string,
): Promise<string | undefined> {
  if (labels.length === 0) return undefined;
  if (labels.every(Boolean))
    return [...new Set(labels)]
      .join(' and ')
      .replace(/ and (?=when )/g, ' ')
      .replace(/ and with /g, ' and ');
  const condition = describeCondition(gap, await analyzeGap(gap, sourceText));
  return condition && condition.length <= MAX_CONDITION_LENGTH ? condition : undefined;
}

export async function createTitle(
  candidate: Candidate,
  expectation: VariantExpectation,
  goals: AmplificationGoal[],
  record: TrialRecord | undefined,
  sourceText: string,
): Promise<string> {
  const goal = goals.findLast(({ mutant }) => !mutant || mutant.mutant.condition) ?? goals[0];
  if (!goal) return '';
  const outcome = describeOutcome(expectation, record);
  // An unedited copy is about what its original is about.
  const original =
    candidate.base || !goal.enclosingFunction
      ? undefined
      : /\btest_(?:it_)?(\w+)$/.exec(candidate.seed.name)?.[1];
  if (original && original !== goal.target.subject.name) return `${original} ${outcome}`;
  return [nameSubject(goal.target.subject), outcome, await describeScenario(candidate, goal, sourceText)]
    .filter(Boolean)
    .join(' ')
    .replace(/[\s\p{Cc}]+/gu, ' ');
}
