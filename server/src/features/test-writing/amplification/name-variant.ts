// Names the test of a variant: its subject, what it checks, and what it was given.
import type {
  Assertion,
  VariantExpectation,
} from '../../../languages/shared/test-writing/amplification/test-variant';
import { HTTP_METHODS } from '../../../languages/shared/test-writing/amplification/vary-request';
import { mentionsName } from '../../../languages/shared/test-writing/amplification/seed-syntax';
import type { TestSubject } from '../../../languages/shared/test-writing/test-subject';
import type { TrialRecord } from '../../../model/runtime/trial-protocol';
import { isNullishValue, type Value } from '../../../model/runtime/value';
import { formatList, pluralize } from '../../../model/strings';
import type { ProbedRegion } from '../../function-analysis/probed-region';
import type { TestGap } from '../../function-analysis/test-gap';
import { analyzeGap, describeCondition, describeResult } from '../gap-context';
import type { Candidate } from './choose-seeds';
import type { AmplificationGoal } from './plan-amplification';
import { getLastName } from './edit-steps';

const MAX_CONDITION_LENGTH = 40;
const MAX_NAMED_KEYS = 2;
const CLIENT_ERROR = 400;
const ANY_OUTCOME = 'gives the expected result';
const REQUEST_METHOD = new RegExp(`(?<=method: .)\\w+|(?<=\\.)(${HTTP_METHODS.join('|')})(?=\\()`, 'g');
/** The `user.` of `user.name`. The name of a class stays, as in `User.DoesNotExist`. */
const OBJECT_NAMES = /\b[a-z_]\w*\??\.(?=[A-Za-z_])/g;
const SHORT_TARGET = /^[/#?][a-z][\w/.=-]{0,24}$/i;
const HEADER_READING = /^\w+(?:\.headers(?:\.get)?)?[[(]['"]([\w-]+)['"][\])]$/;
/** Up to five words that a sentence or a label consists of. Anything else would be garbled in a name. */
const SHORT_PHRASE = /^\W*((?:\d+ )?[A-Za-z][A-Za-z\d]+(?: [A-Za-z\d]+){0,4})\s*(?:$|[.:!?,"(])/;

function describeText(text: string, isNegated: boolean): string | undefined {
  const phrase = SHORT_PHRASE.exec(text)?.[1];
  return phrase && `${isNegated ? 'does not show' : 'shows'} ${phrase}`;
}

const nameMock = (variable: string): string =>
  variable
    .replace(/(Spy|Mock)$|^mock(ed)?_?(?=\w)/, '')
    .replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase());

const toText = (value: Value): string => (value.kind === 'text' ? value.value : '');

function describeContents(value: Value): string | undefined {
  if ('items' in value) return pluralize(value.items.length, 'item');
  const keys = value.kind === 'map' ? value.entries.flatMap(([key]) => describeResult(key) ?? []) : [];
  return keys.length > 0 && keys.length <= MAX_NAMED_KEYS ? formatList(keys) : undefined;
}

/** Undefined if nothing short and true can be said. `response` is the variable that holds one. */
function describeAssertion(assertion: Assertion, response: string | undefined): string | undefined {
  const { expression } = assertion;
  const name = getLastName(expression.replace(/\(\)$/, ''));
  if (assertion.kind === 'called')
    return `${assertion.count === 0 ? 'does not call' : 'calls'} ${nameMock(name)}`;
  const [, callee] = /([\w$]+)\.(call_args|mock\.calls)\b/.exec(expression) ?? [];
  if (callee) {
    const isPositional = /^\d*$/.test(name);
    const argument = isPositional ? assertion.kind === 'equals' && describeResult(assertion.value) : name;
    return argument ? `passes ${argument} to ${nameMock(callee)}` : `calls ${nameMock(callee)}`;
  }
  if (/^location$/i.test(name)) {
    const target =
      assertion.kind === 'equals' ? toText(assertion.value) : assertion.isNegated ? '' : assertion.text;
    if (!SHORT_TARGET.test(target)) return 'redirects';
    return target.startsWith('/')
      ? `redirects to ${target}`
      : `redirects with ${target.startsWith('#') ? 'anchor' : 'query'} ${target.slice(1)}`;
  }
  const isOfResponse = response !== undefined && expression.replace('await ', '').startsWith(response);
  const header = isOfResponse ? HEADER_READING.exec(expression)?.[1] : undefined;
  if (header) return `sends ${header}`;
  if (assertion.kind !== 'equals') return describeText(assertion.text, assertion.isNegated);
  const value = describeResult(assertion.value);
  if (/^status_?(code)?$/i.test(name) && isOfResponse) return undefined;
  if (expression.includes('emitted('))
    return `${isNullishValue(assertion.value) ? 'does not emit' : 'emits'} ${name}`;
  if (/error\W*message$/i.test(expression)) return 'throws';
  if (expression.includes('.currentRoute.') && assertion.value.kind === 'text')
    return `leads to ${assertion.value.value}`;
  if (assertion.prepare) return `sets ${name}${value === undefined ? '' : ` to ${value}`}`;
  const contents = value ?? describeContents(assertion.value);
  if (isOfResponse && /^(json|body|data|content|decode|text)$/.test(name))
    return contents && `responds with ${contents}`;
  if (/^(textContent|text)$/.test(name)) return value && `shows ${value}`;
  if (/^(result|actual|value)\d*$/.test(expression)) return contents && `returns ${contents}`;
  if (/^len\(|\.length$|\.count\(\)$/.test(expression))
    return assertion.value.kind === 'number'
      ? `gives ${pluralize(assertion.value.value, 'item')}`
      : undefined;
  return value === undefined ? `gives the expected ${name}` : `gives ${name} ${value}`;
}

/** The response that the test asserts on. */
function findResponse(expectation: VariantExpectation, record: TrialRecord | undefined) {
  const responses = (record?.observations ?? []).flatMap((each) =>
    each.type === 'value' && each.isStatusCode && each.value.kind === 'number'
      ? { name: each.expression.replace(/\.\w+$/, ''), code: each.value.value, path: each.path }
      : [],
  );
  const assertions = expectation.kind === 'asserts' ? expectation.assertions : [];
  return responses.findLast(({ name }) => assertions.some(({ expression }) => expression.includes(name)));
}

function describeOutcome(
  expectation: VariantExpectation,
  response: ReturnType<typeof findResponse>,
): string | undefined {
  if (expectation.kind === 'raises') return 'fails';
  if (response && response.code >= CLIENT_ERROR) return `responds with ${response.code}`;
  const isOfAttribute = ({ expression }: Assertion): number =>
    Number(/\.(getAttribute|attributes)\(/.test(expression));
  const described = expectation.assertions
    .toSorted((a, b) => isOfAttribute(a) - isOfAttribute(b))
    .map((each) => describeAssertion(each, response?.name))
    .find(Boolean);
  if (described !== undefined || !response) return described;
  return response.code >= 300 ? 'redirects' : 'succeeds';
}

/** A method says little without its class, unless the test file is about that class. */
function nameSubject({ name = '', member, inner, isRendered }: TestSubject, testText: string): string {
  if (inner && !isRendered) return inner;
  if (!member || member.startsWith('__')) return name;
  return HTTP_METHODS.includes(member) || !mentionsName(testText, name) ? `${name} ${member}` : member;
}

function nameRequest({ steps }: Candidate, path: string): string {
  const calls = steps.flatMap(({ code }) => code.match(REQUEST_METHOD) ?? []);
  return `${calls.at(-1)?.toUpperCase() ?? 'GET'} ${path}`;
}

/** Leaves out the labels that start with "without", unless all do. */
function joinLabels(labels: string[]): string {
  const given = labels.filter((label) => !label.startsWith('without '));
  return [...new Set(given.length > 0 ? given : labels)]
    .join(' and ')
    .replace(/ and (?=when )/g, ' ')
    .replace(/ and with /g, ' and ');
}

/** The condition on the way to the last statement that the test ran, which is where the code refused its input. */
async function describeRefusal(
  { sites, source }: ProbedRegion,
  record: TrialRecord | undefined,
): Promise<string | undefined> {
  const last = sites.findLast(
    ({ gap, probe }) => gap.code === 'uncovered-statement' && record?.hits.includes(probe.id),
  );
  const statement = last && source.lines.text.slice(source.lines.toOffset(last.gap.range.start));
  return last && /^(return|raise|throw|abort)\b/.test(statement ?? '')
    ? describeShortCondition(last.gap, source.lines.text)
    : undefined;
}

async function describeShortCondition(gap: TestGap, sourceText: string): Promise<string | undefined> {
  const condition = describeCondition(gap, await analyzeGap(gap, sourceText))
    ?.replace(/^when the try body fails with /, 'when ')
    .replace(/\.value\b/g, '')
    .replace(OBJECT_NAMES, '')
    .replaceAll('()', '')
    .replace(/^unless (\S+) ===? (\S+)$/, 'when $1 is not $2')
    .replace(/^(?:unless |when !|when not )(?!(?:is|has|can)[A-Z_])(\w+)$/, 'without $1');
  return condition &&
    condition.length <= MAX_CONDITION_LENGTH &&
    !/[([]|&&|\|\||function is called/.test(condition)
    ? condition.replace(/ !==? /, ' is not ').replace(/ ===? /, ' is ')
    : undefined;
}

/** `isLikeOriginal` says that the edits changed nothing of what the test asserts. */
export async function createTitle(
  candidate: Candidate,
  expectation: VariantExpectation,
  goals: AmplificationGoal[],
  record: TrialRecord | undefined,
  region: ProbedRegion,
  isLikeOriginal = false,
): Promise<string> {
  const goal = goals.findLast(({ mutant }) => !mutant || mutant.mutant.condition) ?? goals[0];
  if (!goal) return '';
  const { subject } = goal.target;
  const { base, seed, file } = candidate;
  const labels = candidate.edits.map(({ label }) => label);
  const response = findResponse(expectation, record);
  const outcome = describeOutcome(expectation, response);
  // An unedited copy is about what its original is about.
  const original = base || !goal.enclosingFunction ? undefined : /\btest_(?:it_)?(\w+)$/.exec(seed.name)?.[1];
  if (original && original !== subject.name) return `${original} ${outcome ?? ANY_OUTCOME}`;

  // A request's name shows its query and its method.
  const request = response?.path && nameRequest(candidate, response.path);
  const isInRequest = (label = ''): boolean =>
    label.startsWith('on ') || label.split(' ').some((word) => response?.path?.includes(`${word}=`));
  const otherLabels = request ? labels.filter((label) => !isInRequest(label)) : labels;
  const [parameter, otherEdit] = labels.map((label) => /^with (?:\w+ )?(\w+)$/.exec(label ?? '')?.[1]);
  if (request && isLikeOriginal && parameter && !otherEdit && request.includes(`${parameter}=`))
    return `${request} responds as it does without ${parameter}`;
  const isUneditedFirstTest = seed.isGenerated === true && labels.length === 0;
  const edits =
    !isUneditedFirstTest && otherLabels.every((label) => label !== undefined)
      ? joinLabels(otherLabels)
      : undefined;
  // A label that ends in a number, such as "with seats 0", says more than the condition.
  const refusal =
    response && response.code >= CLIENT_ERROR && !/\d$/.test(edits ?? '')
      ? await describeRefusal(region, record)
      : undefined;
  const scenario = refusal ?? edits ?? (await describeShortCondition(goal.gap, region.source.lines.text));
  return [request || nameSubject(subject, file.text), outcome ?? (scenario ? '' : ANY_OUTCOME), scenario]
    .filter(Boolean)
    .join(' ')
    .replace(/[\s\p{Cc}]+/gu, ' ');
}
